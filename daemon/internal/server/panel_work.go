package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/desktop/panel"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/script"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/manager"
	"github.com/pillion-mcp/pillion/daemon/internal/task/prepare"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

const resumeInterval = time.Second

// panelWork runs the routines and tasks that the user starts in the side panel, under the same rules as a client's.
type panelWork struct {
	dispatcher *dispatch.Dispatcher
	sessions   *control.Sessions
	routines   *routine.Store
	tasks      *manager.Manager
}

func (w panelWork) Routines(ctx context.Context) (all []protocol.PanelRoutine) {
	for _, each := range w.routines.List(ctx) {
		all = append(all, protocol.PanelRoutine{Name: each.Name, Description: each.Description, Parameters: each.Parameters, Problem: each.Problem})
	}
	return all
}

func (w panelWork) RunRoutine(ctx context.Context, caller dispatch.Caller, order protocol.RoutineOrder) dispatch.Result {
	// The tool would go on to look for a page's own tool of that name.
	if w.routines.Find(ctx, order.Name) == nil {
		return dispatch.Failure(routine.Missing(order.Name))
	}
	leave, err := w.sessions.Join(caller, control.ViaCLI)
	if err != nil {
		return dispatch.Failure(err)
	}
	defer leave()
	result := w.dispatcher.Call(ctx, dispatch.Call{Tool: routine.RunTool, Arguments: map[string]any{"name": order.Name, "arguments": order.Arguments}, Caller: caller})
	for result.Outcome.Script != "" {
		// With policy.wait = 0, a call returns at once for as long as its step waits for approval.
		time.Sleep(resumeInterval)
		result = w.dispatcher.Call(ctx, dispatch.Call{Tool: script.ToolName, Arguments: map[string]any{"resume": result.Outcome.Script}, Caller: caller})
	}
	return result
}

func (w panelWork) StartTask(ctx context.Context, caller dispatch.Caller, order protocol.TaskOrder) error {
	err := w.tasks.Start(ctx, caller, manager.Request{Goal: order.Goal, URL: order.URL})
	if cause, isAboutModel := errors.AsType[prepare.ModelError](err); isAboutModel {
		return fmt.Errorf("%w: %w", panel.ErrNoModel, cause)
	}
	return err
}
