package main

import (
	"context"
	"log/slog"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/control"
	"github.com/pillion-mcp/pillion/daemon/internal/task"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/tool"
	"github.com/pillion-mcp/pillion/daemon/internal/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

func (d *daemon) startTasks(ctx context.Context) error {
	life, stop := context.WithCancel(ctx)
	manager := &task.Manager{Life: life, Prepare: d.prepareTask, Pending: d.gate.Pending}
	recorder := &task.ClientRecorder{
		Dir: d.home.Path(trajectory.Folder), Registry: d.dispatcher.Registry, Picture: d.pictureOf, Saved: d.announceRecord,
		Enabled: func() bool { return d.settings().Tasks.Record && !d.isolated },
		Limit:   func() int64 { return int64(d.settings().Tasks.RecordMB) * 1e6 },
	}
	d.bus.On(tool.EventSessionDestroyed, func(event tool.Event) { go recorder.End(event.Caller.ID) })
	d.bus.On(tool.EventServerStop, func(tool.Event) {
		stop()
		manager.Wait()
		recorder.EndAll()
	})
	control.TrajectorySaved.Serve(d.control, func(_ context.Context, dir string) (control.None, error) {
		return control.None{}, trajectory.Announce(d.bus, dir)
	})
	return d.dispatcher.Registry.Set("Pillion's tasks", tool.Group{Tools: manager.Tools(), Middleware: []tool.Middleware{recorder.Middleware()}})
}

func (d *daemon) announceRecord(dir string) {
	if err := trajectory.Announce(d.bus, dir); err != nil {
		slog.Warn("cannot announce a record", "error", err)
	}
}

// prepareTask makes a task with tabs of its own, which may do no more than the client that starts it.
func (d *daemon) prepareTask(ctx context.Context, client tool.Caller, request task.Request) (task.Task, func(), error) {
	plan, err := recipeFor(request, func(name string) (recipe.Entry, error) { return recipe.Find(d.home.Recipes(), name) })
	if err != nil {
		return task.Task{}, nil, err
	}
	request.DryRun = request.DryRun || client.DryRun
	job, err := equip(ctx, task.Task{Recipe: plan}, request, d.home, d.settings())
	if err != nil {
		return job, nil, err
	}
	caller := client
	caller.ID, caller.Name = job.ID, job.ClientName()
	caller.Toolsets = slices.DeleteFunc(slices.Clone(client.Toolsets), func(set string) bool { return set == tool.SetTasks })
	leave, err := d.sessions.Join(caller, control.ViaCLI)
	job.Ask = task.AskThrough(control.NewClient(d.home), job.ClientName())
	job.Connect = func(context.Context) (task.Server, error) {
		return task.Local{Dispatcher: d.dispatcher, Caller: caller}, nil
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
func (d *daemon) pictureOf(ctx context.Context, call tool.Call) []byte {
	tab, err := d.kit.Browser.Open(ctx, call, protocol.TabRequest{})
	if err != nil {
		return nil
	}
	defer tab.Release()
	picture, _ := tab.Screenshot(ctx, protocol.ScreenshotRequest{Type: "png"})
	return picture.Bytes
}
