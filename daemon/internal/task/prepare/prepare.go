// Package prepare turns a request, from the command line or from task_start, into a task that is ready to run.
package prepare

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/manager"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// Recipe turns a goal, or a recipe's name, into a recipe that is ready to run.
func Recipe(request manager.Request, find func(name string) (recipe.Entry, error)) (recipe.Recipe, error) {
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
	return StartingAt(plan, request.URL)
}

// StartingAt checks a recipe's start page, after replacing it with address if there is one.
func StartingAt(plan recipe.Recipe, address string) (_ recipe.Recipe, err error) {
	if plan.URL = cmp.Or(address, plan.URL); plan.URL != "" {
		plan.URL, err = browser.ParseAddress(plan.URL)
	}
	return plan, err
}

// Task gives a task its id, its folder, its limits and, unless it needs none or has one, its model.
func Task(ctx context.Context, job runner.Task, request manager.Request, home config.Home, settings *config.Config) (_ runner.Task, err error) {
	job.ID, job.DryRun, job.MaxTurns = trajectory.NewID(), request.DryRun, cmp.Or(request.MaxTurns, settings.Tasks.MaxTurns)
	job.Dir = home.Path(trajectory.Folder, job.ID)
	if job.Model == nil && (job.Replay == nil || request.Model != "") {
		job.Model, err = llm.Open(llm.Choice{
			Flag: request.Model, Configured: settings.Tasks.Model, BaseURL: settings.Tasks.BaseURL, Getenv: os.Getenv,
			StoredKey: func(name string) (string, error) { return secrets.Open(home).Get(ctx, secrets.Model, name) },
		})
	}
	if err != nil {
		return job, ModelError{err}
	}
	return job, nil
}

// ModelError says why no model can be used.
type ModelError struct{ error }

// InDaemon prepares the tasks that MCP clients start.
type InDaemon struct {
	Home       config.Home
	Settings   func() *config.Config
	Dispatcher *dispatch.Dispatcher
	Sessions   *control.Sessions
	// Saved is told the folder of each finished task's record.
	Saved func(dir string)
}

// Prepare makes a task with tabs of its own, which may do no more than the client that starts it.
func (d InDaemon) Prepare(ctx context.Context, client dispatch.Caller, request manager.Request) (runner.Task, func(), error) {
	plan, err := Recipe(request, func(name string) (recipe.Entry, error) { return recipe.Find(d.Home.Recipes(), name) })
	if err != nil {
		return runner.Task{}, nil, err
	}
	request.DryRun = request.DryRun || client.DryRun
	job, err := Task(ctx, runner.Task{Recipe: plan}, request, d.Home, d.Settings())
	if err != nil {
		return job, nil, err
	}
	caller := client
	caller.ID, caller.Name = job.ID, job.ClientName()
	caller.Toolsets = slices.DeleteFunc(slices.Clone(client.Toolsets), func(set string) bool { return set == dispatch.SetTasks })
	leave, err := d.Sessions.Join(caller, control.ViaCLI)
	job.Ask = runner.AskThrough(control.NewClient(d.Home), job.ClientName())
	job.Connect = func(context.Context) (runner.Server, error) {
		return manager.Local{Dispatcher: d.Dispatcher, Caller: caller}, nil
	}
	return job, func() {
		leave()
		d.Sessions.End(caller.ID)
		if _, err := trajectory.Load(job.Dir); err == nil {
			d.Saved(job.Dir)
		}
	}, err
}
