package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

// perform makes one call and records it. The error ends the run; a call that merely failed is a result.
func (r *run) perform(ctx context.Context, kind trajectory.Kind, o *serverTool, arguments map[string]any) (dispatch.Result, error) {
	started := time.Now()
	call := r.call
	if r.Foreign != "" {
		call = r.callGuarded
	}
	result, err := call(ctx, o, arguments)
	if !result.IsError {
		r.tab = arguments["tab"]
	}
	if result.Outcome.Closed {
		r.tab = nil
	}
	if r.Foreign == "" && (o.takes("resume") && o.named("run") || o.Name == routine.RunTool && len(result.Outcome.Steps) > 0) {
		return result, errors.Join(r.recordScript(ctx, o, result, started), cmp.Or(err, stopsRun(result)))
	}
	step, secrets := trajectory.Describe(kind, o.Name, arguments, result)
	step.DurationMs = time.Since(started).Milliseconds()
	r.record.Hide(secrets...)
	if r.Foreign != "" {
		result.Text = r.record.Scrub(result.Text)
	}
	var picture []byte
	if err == nil && (kind != trajectory.KindRead || o.hasLastingEffect(arguments)) && (!result.IsError || result.Outcome.Approval != nil) {
		picture = r.picture(ctx)
	}
	r.need.observe(o, result)
	return result, errors.Join(r.addStep(step, picture), cmp.Or(err, stopsRun(result)))
}

// recordScript records each of a script's actions as a step of its own, so that a replay finds their elements again
// like any others. The code is left out: it may hold a password that no step has shown to be one.
func (r *run) recordScript(ctx context.Context, o *serverTool, result dispatch.Result, started time.Time) (err error) {
	for _, outcome := range result.Outcome.Steps {
		arguments := trajectory.CloneArguments(outcome.Arguments)
		if outcome.Tab == result.Outcome.Tab && r.tab == nil {
			delete(arguments, "tab")
		}
		done := dispatch.Result{Text: strings.Join(outcome.Errors, "\n"), IsError: !outcome.Success, Outcome: &outcome}
		step, secrets := trajectory.Describe(trajectory.KindAction, outcome.Tool, arguments, done)
		r.record.Hide(secrets...)
		err = errors.Join(err, r.addStep(step, nil))
	}
	whole := *result.Outcome
	whole.Steps, result.Outcome = nil, &whole
	step, _ := trajectory.Describe(trajectory.KindRead, o.Name, nil, result)
	step.DurationMs = time.Since(started).Milliseconds()
	var picture []byte
	if whole.Tab != 0 && ctx.Err() == nil {
		picture = r.picture(ctx)
	}
	return errors.Join(err, r.addStep(step, picture))
}

func kindOf(o *serverTool, arguments map[string]any) trajectory.Kind {
	if o.reads() || arguments["action"] == "list" {
		return trajectory.KindRead
	}
	return trajectory.KindAction
}

// stopsRun returns the ending that a result forces, whatever the model would do next.
func stopsRun(result dispatch.Result) error {
	switch outcome := result.Outcome; {
	case outcome.Code == protocol.CodePaused:
		return end(trajectory.Cancelled, "You paused Pillion or stopped the task. The steps before that stand. After a pause, run `pillion resume` and start it again.")
	case outcome.Code == protocol.CodeNoBrowser:
		return fmt.Errorf("no browser can be used; run `pillion doctor`, or add --isolated for a throwaway one. The daemon says: %s", result.Text)
	case outcome.Approval == nil:
		return nil
	}
	switch action := result.Outcome.Approval.Action; result.Outcome.Approval.Status {
	case protocol.ApprovalDenied:
		return end(trajectory.HumanRejected, "You declined this, so it was not done: %s", action)
	case protocol.ApprovalDryRun:
		return end(trajectory.DryRun, "A real run would now do this, or ask you about it: %s", action)
	case protocol.ApprovalExpired:
		return end(trajectory.Cancelled, "Nobody answered in time, so this was not done: %s", action)
	default:
		return nil
	}
}
