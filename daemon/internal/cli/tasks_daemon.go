package cli

import (
	"context"
	"log/slog"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

func (d *daemon) startTasks(ctx context.Context) error {
	life, stop := context.WithCancel(ctx)
	manager := &runner.Manager{Life: life, Prepare: d.prepareTask, Pending: d.gate.Pending}
	recorder := &runner.ClientRecorder{
		Dir: d.home.Path(trajectory.Folder), Registry: d.dispatcher.Registry, Picture: d.pictureOf, Saved: d.announceRecord,
		Enabled: func() bool { return d.settings().Tasks.Record && !d.isolated },
		Limit:   func() int64 { return int64(d.settings().Tasks.RecordMB) * 1e6 },
	}
	d.bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { go recorder.End(event.Caller.ID) })
	d.bus.On(dispatch.EventServerStop, func(dispatch.Event) {
		stop()
		manager.Wait()
		recorder.EndAll()
	})
	control.TrajectorySaved.Serve(d.control, func(_ context.Context, dir string) (control.None, error) {
		return control.None{}, trajectory.Announce(d.bus, dir)
	})
	return d.dispatcher.Registry.Set("Pillion's tasks", dispatch.Group{Tools: manager.Tools(), Middleware: []dispatch.Middleware{recorder.Middleware()}})
}

func (d *daemon) announceRecord(dir string) {
	if err := trajectory.Announce(d.bus, dir); err != nil {
		slog.Warn("cannot announce a record", "error", err)
	}
}

// prepareTask makes a task with tabs of its own, which may do no more than the client that starts it.
func (d *daemon) prepareTask(ctx context.Context, client dispatch.Caller, request runner.Request) (runner.Task, func(), error) {
	plan, err := recipeFor(request, func(name string) (recipe.Entry, error) { return recipe.Find(d.home.Recipes(), name) })
	if err != nil {
		return runner.Task{}, nil, err
	}
	request.DryRun = request.DryRun || client.DryRun
	job, err := equip(ctx, runner.Task{Recipe: plan}, request, d.home, d.settings())
	if err != nil {
		return job, nil, err
	}
	caller := client
	caller.ID, caller.Name = job.ID, job.ClientName()
	caller.Toolsets = slices.DeleteFunc(slices.Clone(client.Toolsets), func(set string) bool { return set == dispatch.SetTasks })
	leave, err := d.sessions.Join(caller, control.ViaCLI)
	job.Ask = runner.AskThrough(control.NewClient(d.home), job.ClientName())
	job.Connect = func(context.Context) (runner.Server, error) {
		return runner.Local{Dispatcher: d.dispatcher, Caller: caller}, nil
	}
	return job, func() {
		leave()
		d.sessions.End(caller.ID)
		if _, err := trajectory.Load(job.Dir); err == nil {
			d.announceRecord(job.Dir)
		}
	}, err
}

// pictureOf goes round the dispatcher, so that recording adds nothing to the history or the rate limit.
func (d *daemon) pictureOf(ctx context.Context, call dispatch.Call) []byte {
	tab, err := d.kit.Browser.Open(ctx, call, protocol.TabRequest{})
	if err != nil {
		return nil
	}
	defer tab.Release()
	picture, _ := tab.Screenshot(ctx, protocol.ScreenshotRequest{Type: "png"})
	return picture.Bytes
}
