package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
)

func taskCommands() []*cobra.Command {
	return []*cobra.Command{runCommand(), cancelCommand(), replayCommand(), recipesCommand()}
}

// taskFlags are those of every command that runs a task.
type taskFlags struct {
	runner.Request
	set                         []string
	out, server, profile        string
	isolated, headless, verbose bool
	timeout                     time.Duration
}

func (f *taskFlags) addCommon(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Model, "model", "", "claude-…, gpt-…, openai:NAME or ollama:NAME (or set PILLION_MODEL, or tasks.model)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "stop at the first checkpoint or risky action")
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

func (f *taskFlags) add(cmd *cobra.Command) *cobra.Command {
	f.addCommon(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "url", "", "the page to start on")
	flags.StringVar(&f.server, "server", "", `use another MCP browser server, like "npx @playwright/mcp"`)
	flags.BoolVar(&f.isolated, "isolated", false, "use a throwaway browser in place of your own")
	flags.StringVar(&f.profile, "profile", "", "the browser profile, when several are connected")
	cmd.MarkFlagsMutuallyExclusive("server", "isolated", "profile")
	cmd.MarkFlagsMutuallyExclusive("server", "headless")
	return cmd
}

func addSetFlag(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringArrayVar(into, "set", nil, "NAME=VALUE for a recipe's {{NAME}}; may be repeated")
}

func parseVariables(pairs []string) (map[string]string, error) {
	variables := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--set %.80q has no value; write it as NAME=VALUE", pair)
		}
		variables[strings.TrimSpace(name)] = value
	}
	return variables, nil
}

func runCommand() *cobra.Command {
	var flags taskFlags
	cmd := flags.add(&cobra.Command{
		Use:     `run ["GOAL"]`,
		Short:   "Have a model do a job in your browser",
		Example: "  pillion run \"Find when my next invoice is due\" --url https://example.com/account\n  pillion run --recipe netflix --dry-run",
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			flags.Goal = strings.Join(args, " ")
			return flags.runRequest(cmd, home)
		}),
	})
	cmd.Flags().StringVar(&flags.Recipe, "recipe", "", "a recipe's name or file, in place of a goal")
	addSetFlag(cmd, &flags.set)
	return cmd
}

func cancelCommand() *cobra.Command {
	var flags taskFlags
	cmd := flags.add(&cobra.Command{
		Use:     "cancel SERVICE",
		Short:   "Cancel a subscription, with your approval of the last step",
		Example: "  pillion cancel netflix --dry-run",
		Args:    cobra.MaximumNArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			if (len(args) == 1) == (flags.Recipe != "") {
				return errors.New("name one service, as in `pillion cancel netflix`; `pillion recipes` lists them")
			}
			flags.Recipe += strings.Join(args, "")
			return flags.runRequest(cmd, home)
		}),
	})
	cmd.Flags().StringVar(&flags.Recipe, "service", "", "the service's recipe")
	addSetFlag(cmd, &flags.set)
	return cmd
}

func (f *taskFlags) runRequest(cmd *cobra.Command, home config.Home) (err error) {
	if f.Variables, err = parseVariables(f.set); err != nil {
		return err
	}
	plan, err := recipeFor(f.Request, func(name string) (recipe.Entry, error) { return recipe.FindNameOrPath(home.Recipes(), name) })
	if err != nil {
		return err
	}
	return f.launch(cmd, home, runner.Task{Recipe: plan})
}

func replayCommand() *cobra.Command {
	var flags taskFlags
	cmd := flags.add(&cobra.Command{
		Use:   "replay DIR",
		Short: "Repeat a successful task with no model",
		Args:  cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			record, err := trajectory.Load(args[0])
			if err != nil {
				var idErr error
				if record, idErr = trajectory.Load(home.Path(trajectory.Folder, args[0])); idErr != nil {
					return err
				}
			}
			if err := runner.Replayable(record); err != nil {
				return err
			}
			plan, err := startingAt(record.Recipe, flags.URL)
			if err != nil {
				return err
			}
			return flags.launch(cmd, home, runner.Task{Recipe: plan, Replay: &record})
		}),
	})
	cmd.Flags().Lookup("model").Usage = "a model that takes over if a step no longer matches"
	return cmd
}

// recipeFor turns a goal, or a recipe's name, into a recipe that is ready to run.
func recipeFor(request runner.Request, find func(name string) (recipe.Entry, error)) (recipe.Recipe, error) {
	plan := recipe.Recipe{Goal: strings.TrimSpace(request.Goal)}
	if (plan.Goal == "") == (request.Recipe == "") {
		return plan, errors.New("a task needs either a goal in words or a recipe, and not both")
	}
	var err error
	if request.Recipe != "" {
		var entry recipe.Entry
		if entry, err = find(request.Recipe); err == nil {
			plan, err = entry.Load()
		}
	}
	// Braces in a plain goal are only text, unless variables are given.
	if err == nil && (request.Recipe != "" || len(request.Variables) > 0) {
		plan, err = plan.Fill(request.Variables)
	}
	if err != nil {
		return plan, err
	}
	return startingAt(plan, request.URL)
}

func startingAt(plan recipe.Recipe, address string) (_ recipe.Recipe, err error) {
	if plan.URL = cmp.Or(address, plan.URL); plan.URL != "" {
		plan.URL, err = browser.ParseAddress(plan.URL)
	}
	return plan, err
}

// equip gives a task its id, its folder, its limits and, unless it needs none or has one, its model.
func equip(ctx context.Context, job runner.Task, request runner.Request, home config.Home, settings *config.Config) (_ runner.Task, err error) {
	job.ID, job.DryRun, job.MaxTurns = trajectory.NewID(), request.DryRun, cmp.Or(request.MaxTurns, settings.Tasks.MaxTurns)
	job.Dir = home.Path(trajectory.Folder, job.ID)
	if job.Model == nil && (job.Replay == nil || request.Model != "") {
		job.Model, err = llm.Open(llm.Choice{
			Flag: request.Model, Configured: settings.Tasks.Model, BaseURL: settings.Tasks.BaseURL, Getenv: os.Getenv,
			StoredKey: func(name string) (string, error) { return secrets.Open(home).Get(ctx, secrets.Model, name) },
		})
	}
	return job, err
}
