package server

import (
	"context"
	"log/slog"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/manager"
	"github.com/pillion-mcp/pillion/daemon/internal/task/prepare"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// startTasks returns the manager of tasks, and a group with its tools and the middleware that records the work of MCP clients.
func startTasks(ctx context.Context, cfg Config, settings func() *config.Config, deps *tools.Deps, sessions *control.Sessions) (*manager.Manager, dispatch.Group) {
	bus := deps.Dispatcher.Bus
	announce := func(dir string) {
		if err := trajectory.Announce(bus, dir); err != nil {
			slog.Warn("cannot announce a record", "error", err)
		}
	}
	ctx, stop := context.WithCancel(ctx)
	preparer := prepare.InDaemon{Home: cfg.Home, Settings: settings, Dispatcher: deps.Dispatcher, Sessions: sessions, Saved: announce}
	tasks := manager.New(ctx, preparer.Prepare, deps.Gate, bus)
	recorder := &runner.ClientRecorder{
		Dir: cfg.Home.Path(trajectory.Folder), Registry: deps.Dispatcher.Registry, Picture: screenshotter(deps.Browser), Saved: announce,
		Enabled: func() bool { return settings().Tasks.Record && !cfg.Isolated },
		Limit:   func() int64 { return int64(settings().Tasks.RecordMB) * 1e6 },
	}
	bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { go recorder.End(event.Caller.ID) })
	bus.On(dispatch.EventServerStop, func(dispatch.Event) {
		stop()
		tasks.Wait()
		recorder.EndAll()
	})
	return tasks, dispatch.Group{Tools: tasks.Tools(), Middleware: []dispatch.Middleware{recorder.Middleware()}}
}

// screenshotter bypasses the dispatcher, so that recording adds nothing to the history or the rate limit.
func screenshotter(tabs *browser.Service) func(context.Context, dispatch.Call) []byte {
	return func(ctx context.Context, call dispatch.Call) []byte {
		tab, err := tabs.Open(ctx, call, protocol.TabRequest{})
		if err != nil {
			return nil
		}
		defer tab.Release()
		picture, _ := tab.Screenshot(ctx, protocol.ScreenshotRequest{Type: "png"})
		return picture.Bytes
	}
}
