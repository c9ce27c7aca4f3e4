package script

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxWait leaves a step time to act after its target has come.
const maxWait = 40 * time.Second

// request is what the guest sends. Each method uses its own fields.
type request struct {
	Tab int
	// Line is where in the script the request was made.
	Line int

	Tool      string
	Arguments map[string]any
	WaitMs    int
	// Whole asks for the tool's usual reply, with its diff or snapshot.
	Whole bool

	Data    json.RawMessage
	Message string
}

// serve answers one request of the script. An error that the script must not catch stops it instead.
func (r *run) serve(method string, data json.RawMessage) (any, error) {
	r.requests.RLock()
	defer r.requests.RUnlock()
	var asked request
	if method == sandbox.MethodFault {
		var message string
		_ = json.Unmarshal(data, &message)
		r.log.warn(message)
		return nil, nil
	}
	if err := json.Unmarshal(data, &asked); err != nil {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "An argument has the wrong type: %v", err)
	}
	if method == sandbox.MethodLog {
		r.log.print(asked.Message)
		return nil, nil
	}
	if method == "dialog" {
		r.log.noteDialog(asked.Message)
		return nil, nil
	}
	var answer any
	err := r.UntilAnswered(func() (err error) {
		if method == "call" {
			answer, err = r.step(asked)
		} else {
			answer, err = r.read(method, asked)
		}
		return err
	})
	if isFatal(err) {
		r.log.stoppedAt(asked.Line)
		r.Stop(err)
	}
	if r.Ctx.Err() != nil {
		// The process is being killed, and until then the script only meets this error.
		return nil, context.Cause(r.Ctx)
	}
	return answer, err
}

// isFatal is true for what the user decided, and for a step that may have been done: a retry would do it twice.
func isFatal(err error) bool {
	return slices.Contains([]protocol.Code{protocol.CodeHeld, protocol.CodePaused, protocol.CodeUnknown, protocol.CodeNoBrowser}, protocol.CodeOf(err))
}

// step makes one call through the dispatcher.
func (r *run) step(asked request) (any, error) {
	all := r.deps.Dispatcher.Registry.Current().Tools
	var tool dispatch.Tool
	if index := slices.IndexFunc(all, func(t dispatch.Tool) bool { return t.Name == asked.Tool }); index >= 0 {
		tool = all[index]
	}
	if tool.Toolset == dispatch.SetAct && tool.Gating == dispatch.GateNested {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "A script cannot call %s. Write its steps in this script.", tool.Name)
	}
	if !r.log.admit() {
		r.Stop(protocol.Errorf(protocol.CodeRefused, "It made %d steps, which is the limit. Split the job.", maxSteps))
		return nil, context.Cause(r.Ctx)
	}
	var schema struct{ Properties map[string]any }
	if json.Unmarshal(tool.InputSchema, &schema) != nil || schema.Properties["tab"] == nil || asked.Arguments["action"] == "new" {
		asked.Tab = 0
	}
	call := r.Nested(asked.Tool, asked.Tab, asked.Arguments)
	call.Step.Quiet, call.Step.Wait = !asked.Whole, min(time.Duration(asked.WaitMs)*time.Millisecond, maxWait)
	result := r.deps.Dispatcher.Call(r.Ctx, call)
	outcome := result.Outcome
	isPending := outcome.Approval != nil && outcome.Approval.Status == protocol.ApprovalPending
	if !isPending {
		step := *outcome
		if step.Tool, step.Line = tool.Name, asked.Line; r.Call.WantsTree {
			step.Arguments = call.Arguments
		}
		r.log.add(step, tool.ReadOnly, result.Images)
	} else {
		r.log.noteEffects(&protocol.Outcome{Sent: outcome.Sent}, asked.Line)
	}
	if !result.IsError {
		return dispatch.Result{Text: result.Text, Outcome: outcome}, nil
	}
	failure := &protocol.Error{Code: outcome.Code, Message: result.Text, Approval: outcome.Approval}
	if isPending && tool.Gating == dispatch.GateNested {
		// A plugin's tool may have done some of its own steps, so it is not repeated unasked.
		failure.Approval = nil
	}
	return nil, failure
}
