package clientcmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func routineCommand() *cobra.Command {
	return command.Group("routine", "Save a job once, and run it again with other values",
		listRoutines(), showRoutine(), runRoutine(), saveRoutine(), removeRoutine())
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
		return saveGenerated(c, c.Args[0], generated)
	})
	cmd.Flags().StringVar(&from, "from", "", "a record's folder or id")
	_ = cmd.MarkFlagRequired("from")
	return cmd
}

func saveGenerated(c *command.Context, name string, generated routine.Generated) error {
	store := storeOf(c)
	parsed, err := store.Parse(c, name, generated.Code)
	if err == nil {
		err = store.Save(c, parsed)
	}
	if err != nil {
		return err
	}
	command.PrintLine("Saved %s at %s.", parsed.Signature(), parsed.Path)
	for _, secret := range generated.Secrets {
		command.PrintLine("It types a password, which was not recorded. Store it with: pillion secret set %s --site %s", secret.Name, secret.Site)
	}
	command.PrintLine("Run it with: pillion routine run %s", parsed.Name)
	return nil
}
