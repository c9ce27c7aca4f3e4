package clientcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func routineCommand() *cobra.Command {
	return command.Group("routine", "Save a job once, and run it again with other values",
		listRoutines(), showRoutine(), runRoutine(), saveRoutine(), recordRoutine(), removeRoutine())
}

func storeOf(c *command.Context) *routine.Store { return routine.NewStore(c.Home.Routines()) }

// onRoutine makes a command that works on the routine that its argument names.
func onRoutine(use, short string, run func(*command.Context, *routine.Store, *routine.Routine) error) *cobra.Command {
	return command.New(use+" NAME", short, cobra.ExactArgs(1), func(c *command.Context) error {
		store := storeOf(c)
		found := store.Find(c, c.Args[0])
		if found == nil {
			return routine.Missing(c.Args[0])
		}
		return run(c, store, found)
	})
}

func listRoutines() *cobra.Command {
	return command.List("list", "List the routines, and say what is wrong with any that is broken", "There are no routines. `pillion routine --help` shows how to make one.",
		func(c *command.Context) ([]*routine.Routine, error) { return storeOf(c).List(c), nil },
		func(table command.Table, each *routine.Routine) {
			if each.Problem != "" {
				table.Row(each.Name, "BROKEN", each.Path+": "+each.Problem)
			} else {
				table.Row(each.Signature(), strings.Join(each.Sites, ", "), each.Description)
			}
		})
}

func showRoutine() *cobra.Command {
	return onRoutine("show", "Print a routine's code", func(_ *command.Context, _ *routine.Store, found *routine.Routine) error {
		command.PrintLine("// %s", found.Path)
		fmt.Println(printable.Text(strings.TrimSpace(found.Code)))
		if found.Problem != "" {
			return errors.New("it is broken: " + found.Problem)
		}
		return nil
	})
}

func removeRoutine() *cobra.Command {
	return onRoutine("remove", "Remove a routine", func(_ *command.Context, store *routine.Store, found *routine.Routine) error {
		kept, err := store.Remove(found)
		if err == nil {
			command.PrintLine("Removed %s. Its last version is kept at %s.", found.Name, kept)
		}
		return err
	})
}

func runRoutine() *cobra.Command {
	var flags callFlags
	var settings []string
	cmd := command.New("run NAME", "Run a routine to its end; it exits with 0 only if the routine did", cobra.ExactArgs(1), func(c *command.Context) error {
		values, err := command.ParseSettings(settings)
		if err != nil {
			return command.ExitError{Code: 2, Err: err}
		}
		// A tab of its own keeps two routines that run at once apart.
		flags.name = cmp.Or(flags.name, "routine "+c.Args[0])
		return flags.run(c, routine.RunTool, map[string]any{"name": c.Args[0], "arguments": values}, followScript)
	})
	cmd.Example = "  pillion routine run add-entry --set subject=Monday"
	flags.add(cmd)
	flags.name, cmd.Flags().Lookup("as").DefValue = "", ""
	cmd.Flags().StringArrayVar(&settings, "set", nil, "NAME=VALUE for a parameter; may be repeated")
	return cmd
}

func saveRoutine() *cobra.Command {
	var from string
	cmd := command.New("save NAME --from RECORD", "Write a routine from the record of a task or of a client's work", cobra.ExactArgs(1), func(c *command.Context) error {
		record, err := command.LoadRecord(c, from)
		if err != nil {
			return err
		}
		if err := runner.Replayable(record); err != nil {
			return err
		}
		generated, err := routine.Generate(record.Task, record.Actions())
		if err != nil {
			return err
		}
		saved, err := storeOf(c).SaveGenerated(c, c.Args[0], generated)
		if err == nil {
			fmt.Println(printable.Text(saved))
		}
		return err
	})
	cmd.Flags().StringVar(&from, "from", "", "a record's folder or id")
	_ = cmd.MarkFlagRequired("from")
	return cmd
}

func recordRoutine() *cobra.Command {
	var profile string
	cmd := command.New("record NAME", "Make a routine of what you do next in the browser's front tab", cobra.ExactArgs(1), func(c *command.Context) error {
		if _, err := command.Call(c, control.StartRecording, control.RecordingRequest{Name: c.Args[0], Profile: profile}); err != nil {
			return err
		}
		fmt.Println("Recording the tab with the red frame. Do the job there, and then press Enter here, or Stop in Pillion's popup.")
		// Ctrl+C stops the recording too, and its result is still printed.
		lasting := context.WithoutCancel(c)
		go func() {
			if command.Interactive() {
				command.ReadLine(c)
			} else {
				<-c.Done()
			}
			_, _ = control.StopRecording.Call(lasting, c.Daemon, control.None{})
		}()
		ended, err := control.AwaitRecording.Call(lasting, c.Daemon, control.None{})
		if err != nil {
			return err
		}
		if fmt.Println(printable.Text(ended.Result)); ended.Failed {
			return command.ExitError{Code: 1}
		}
		return nil
	})
	cmd.Flags().StringVar(&profile, "profile", "", "the browser profile, when several are connected")
	return cmd
}
