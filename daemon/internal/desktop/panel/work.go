package panel

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxGoalChars, maxResultChars = 20_000, 4000

// ErrNoModel is wrapped by the error of a task that has no model to run it.
var ErrNoModel = errors.New("no model is ready")

// Work runs what the user starts in the side panel.
type Work interface {
	Routines(context.Context) []protocol.PanelRoutine
	// RunRoutine returns when the routine has ended, and StartTask once the task has begun.
	RunRoutine(context.Context, dispatch.Caller, protocol.RoutineOrder) dispatch.Result
	StartTask(context.Context, dispatch.Caller, protocol.TaskOrder) error
}

func isPanelCaller(id string) bool { return strings.HasPrefix(id, protocol.PanelCaller) }

// callerFor returns the caller for a profile's side panel. Starting more work there ends an earlier Stop.
func (p *Panel) callerFor(profile string) (dispatch.Caller, error) {
	caller := dispatch.Caller{ID: protocol.PanelCaller + profile, Name: "Side panel", Profile: profile}
	if p.Gate.Paused() {
		return caller, errors.New("nothing was started, because Pillion is paused. Press Resume first")
	}
	return caller, p.Gate.SetStopped(caller, false)
}

func (p *Panel) startTask(profile string, order protocol.TaskOrder) error {
	if strings.TrimSpace(order.Goal) == "" || utf8.RuneCountInString(order.Goal) > maxGoalChars {
		return fmt.Errorf("say what to do, in up to %d characters", maxGoalChars)
	}
	caller, err := p.callerFor(profile)
	if err != nil {
		return err
	}
	return p.Work.StartTask(p.ctx, caller, order)
}

// runRoutine returns when the routine has ended. The result is kept as a job, so it outlasts the page that asked.
func (p *Panel) runRoutine(profile string, order protocol.RoutineOrder) error {
	caller, err := p.callerFor(profile)
	if err != nil {
		return err
	}
	result := p.Work.RunRoutine(p.ctx, caller, order)
	job := protocol.PanelJob{
		ID: rand.Text(), Kind: protocol.JobRoutine, Owner: caller.ID, Caller: caller.ID, Title: clip(order.Name, maxNameChars), Ended: true, Failed: result.IsError,
	}
	job.Headline, job.Result = routineEnding(result)
	p.noteJob(job)
	return nil
}

// routineEnding words a result for the user. The reply's own text is for a model.
func routineEnding(result dispatch.Result) (headline, text string) {
	outcome := result.Outcome
	const stands = "The steps before that stand."
	switch {
	case !result.IsError && len(outcome.Warnings) > 0:
		return "Done, with warnings", strings.TrimSpace(valueText(outcome.Data) + "\n" + strings.Join(outcome.Warnings, "\n"))
	case !result.IsError:
		return "Done", valueText(outcome.Data)
	case outcome.Code == protocol.CodePaused:
		return "Stopped", stands
	case outcome.Approval != nil:
		return "Stopped", "This was not approved, so it was not done: " + outcome.Approval.Action + ". " + stands
	}
	return "Failed", strings.Join(outcome.Errors, "\n")
}

// valueText shows a string as it is, and any other value as JSON.
func valueText(value any) string {
	raw, err := json.Marshal(value)
	var text string
	if err != nil || json.Unmarshal(raw, &text) == nil {
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, raw, "", "  ") // Marshal has just written it.
	return indented.String()
}

func (p *Panel) noteJob(job protocol.PanelJob) {
	job.Title, job.Result = clip(p.Gate.Scrub(job.Title), maxValueChars), shorten(p.Gate.Scrub(job.Result), maxResultChars)
	p.activity.noteJob(job)
	p.markDirty()
}
