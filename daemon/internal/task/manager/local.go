package manager

import (
	"context"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// Local is the daemon's own dispatcher as a runner.Server, for a task that runs inside the daemon.
type Local struct {
	Dispatcher *dispatch.Dispatcher
	// Caller carries the toolsets and the limits of the client that started the task.
	Caller dispatch.Caller
}

// Tools lists the caller's tools.
func (l Local) Tools(context.Context) ([]dispatch.Tool, error) {
	return l.Dispatcher.Registry.Tools(l.Caller.Toolsets), nil
}

// Call calls a tool, under both the caller's limits and the task's.
func (l Local) Call(ctx context.Context, name string, arguments map[string]any, limits dispatch.Limits) (dispatch.Result, error) {
	caller := l.Caller
	caller.Checkpoints, caller.DryRun = slices.Concat(caller.Checkpoints, limits.Checkpoints), caller.DryRun || limits.DryRun
	if err := ctx.Err(); err != nil {
		return dispatch.Result{}, err
	}
	result := l.Dispatcher.Call(ctx, dispatch.Call{Tool: name, Arguments: arguments, Caller: caller, WantsTree: true})
	return result, ctx.Err()
}
