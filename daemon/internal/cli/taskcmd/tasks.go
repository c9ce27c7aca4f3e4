package taskcmd

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/task/manager"
	"github.com/pillion-mcp/pillion/daemon/internal/task/prepare"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
)

// taskFlags are those of every command that runs a task.
type taskFlags struct {
	manager.Request
	set                         []string
	out, server, profile        string
	isolated, headless, verbose bool
	timeout                     time.Duration
}

func (f *taskFlags) addCommon(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Model, "model", "", "claude-…, gpt-…, openai:NAME or ollama:NAME (or set PILLION_MODEL, or tasks.model)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "stop at the first write, checkpoint or risky action")
	flags.IntVar(&f.MaxTurns, "max-turns", 0, "the most turns that the model gets (default 20, or tasks.max_turns)")
	flags.StringVar(&f.out, "out", "", "the folder for the record (default: a new one in Pillion's tasks folder)")
	flags.BoolVar(&f.headless, "headless", false, "show no window, in a throwaway browser")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show each thought and each reply")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "how long one call to the browser server may take")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("max-turns") && f.MaxTurns < 1 {
			return errors.New("--max-turns must be 1 or more")
		}
		if f.timeout <= 0 {
			return errors.New(`--timeout must be a length of time, like "90s"`)
		}
		return nil
	}
}

func (f *taskFlags) add(cmd *cobra.Command) {
	f.addCommon(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "url", "", "the page to start on")
	flags.StringVar(&f.server, "server", "", `use another MCP browser server, like "npx @playwright/mcp"`)
	flags.BoolVar(&f.isolated, "isolated", false, "use a throwaway browser in place of your own")
	flags.StringVar(&f.profile, "profile", "", "the browser profile, when several are connected")
	cmd.MarkFlagsMutuallyExclusive("server", "isolated", "profile")
	cmd.MarkFlagsMutuallyExclusive("server", "headless")
}

func addSetFlag(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringArrayVar(into, "set", nil, "NAME=VALUE for a recipe's {{NAME}}; may be repeated")
}

func runCommand() *cobra.Command {
	var flags taskFlags
	cmd := command.New(`run ["GOAL"]`, "Have a model do a job in your browser", nil, func(c *command.Context) error {
		flags.Goal = strings.Join(c.Args, " ")
		return flags.runRequest(c)
	})
	cmd.Example = "  pillion run \"Find when my next invoice is due\" --url https://example.com/account\n  pillion run --recipe netflix --dry-run"
	flags.add(cmd)
	cmd.Flags().StringVar(&flags.Recipe, "recipe", "", "a recipe's name or file, in place of a goal")
	addSetFlag(cmd, &flags.set)
	return cmd
}

func cancelCommand() *cobra.Command {
	var flags taskFlags
	cmd := command.New("cancel SERVICE", "Cancel a subscription, with your approval of the last step", cobra.MaximumNArgs(1), func(c *command.Context) error {
		if (len(c.Args) == 1) == (flags.Recipe != "") {
			return errors.New("name one service, as in `pillion cancel netflix`; `pillion recipes` lists them")
		}
		flags.Recipe += c.Arg(0)
		return flags.runRequest(c)
	})
	cmd.Example = "  pillion cancel netflix --dry-run"
	flags.add(cmd)
	cmd.Flags().StringVar(&flags.Recipe, "service", "", "the service's recipe")
	addSetFlag(cmd, &flags.set)
	return cmd
}

func (f *taskFlags) runRequest(c *command.Context) (err error) {
	if f.Variables, err = command.ParseSettings(f.set); err != nil {
		return err
	}
	plan, err := prepare.Recipe(f.Request, func(name string) (recipe.Entry, error) { return recipe.FindNameOrPath(c.Home.Recipes(), name) })
	if err != nil {
		return err
	}
	return f.launch(c, runner.Task{Recipe: plan})
}

func replayCommand() *cobra.Command {
	var flags taskFlags
	var settings []string
	cmd := command.New("replay DIR", "Repeat a successful task with no model", cobra.ExactArgs(1), func(c *command.Context) error {
		record, err := command.LoadRecord(c, c.Args[0])
		if err != nil {
			return err
		}
		if err := runner.Replayable(record); err != nil {
			return err
		}
		plan, err := prepare.StartingAt(record.Recipe, flags.URL)
		if err != nil {
			return err
		}
		recorded := record.Values()
		values, err := command.ParseSettings(settings)
		if err == nil {
			err = record.Set(values)
		}
		if err != nil {
			return err
		}
		return flags.launch(c, runner.Task{Recipe: plan, Replay: &record, RecordedValues: recorded})
	})
	cmd.Flags().StringArrayVar(&settings, "set", nil, "NAME=VALUE in place of what was typed into the field with that label; may be repeated")
	flags.add(cmd)
	cmd.Flags().Lookup("model").Usage = "a model that takes over if a step no longer matches"
	return cmd
}
