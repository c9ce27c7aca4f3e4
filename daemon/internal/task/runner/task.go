// Package runner does a whole job in a browser: a model works through an MCP server's tools, the user
// answers at checkpoints, and the page decides whether it succeeded.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// Server is a browser server. An error from Call means that no answer came.
type Server interface {
	Tools(ctx context.Context) ([]dispatch.Tool, error)
	Call(ctx context.Context, name string, arguments map[string]any, limits dispatch.Limits) (dispatch.Result, error)
}

// Ask puts a question to the user, and waits for the answer.
type Ask func(ctx context.Context, question control.Question) (protocol.ApprovalStatus, error)

// Task is one run.
type Task struct {
	ID     string
	Recipe recipe.Recipe
	// Replay holds a recorded run to repeat. Model is then optional, and takes over where it stops matching.
	Replay *trajectory.Result
	// RecordedValues are what that run typed, before any was changed for this one.
	RecordedValues []string
	Model          *llm.Model
	MaxTurns       int
	DryRun         bool
	// Dir is where the record goes.
	Dir string

	// Connect is called once the record has begun. The caller closes what it opens.
	Connect func(ctx context.Context) (Server, error)
	// Foreign names a server other than Pillion. It has no gate, so the runner holds checkpoints
	// itself, and with HoldRisky also what looks hard to undo.
	Foreign   string
	HoldRisky bool
	// Unattended is true when the browser has no window in which the user could take over.
	Unattended bool
	Ask        Ask
	// Progress hears of each step, with its secrets masked.
	Progress func(number int, step trajectory.Step)
}

const clientPrefix = "task "

// ClientName is how the task appears in approvals, the history and `pillion status`.
func (t Task) ClientName() string { return clientPrefix + t.ID }

// IsClient reports whether a client's name is that of a task.
func IsClient(name string) bool { return strings.HasPrefix(name, clientPrefix) }

// ending is how a run stops. It travels as an error.
type ending struct {
	reason  trajectory.Reason
	message string
}

func (e *ending) Error() string { return e.message }

func end(reason trajectory.Reason, format string, args ...any) error {
	return &ending{reason, fmt.Sprintf(format, args...)}
}

type run struct {
	Task
	*driver
	record *trajectory.Recorder
	// thought waits for the step that it led to.
	thought string
	// seen is a foreign server's last snapshot.
	seen pageview.Page
	need need
}

// Run does the task and keeps its record, however it ends. The error is about the record alone.
func (t Task) Run(ctx context.Context) (trajectory.Result, error) {
	begun := trajectory.Result{TaskID: t.ID, Task: t.Recipe.Goal, Recipe: t.Recipe, Metadata: trajectory.Metadata{Server: t.Foreign}}
	if t.Model != nil {
		begun.Metadata.Model = t.Model.Name
	}
	if t.Replay != nil {
		begun.Metadata.ReplayOf = t.Replay.TaskID
	}
	record, err := trajectory.Start(t.Dir, begun)
	if err != nil {
		return trajectory.Result{}, err
	}
	err = (&run{Task: t, record: record}).work(ctx)
	stop, known := errors.AsType[*ending](err)
	switch {
	case ctx.Err() != nil && (!known || stop.reason != trajectory.Completed):
		stop = &ending{trajectory.Cancelled, "The task was cancelled. The steps before that stand."}
	case !known:
		stop = &ending{trajectory.Error, fmt.Sprint(err)}
	}
	return record.Finish(stop.reason, stop.message)
}

// work always returns why it stopped.
func (r *run) work(ctx context.Context) (err error) {
	// A task may run inside the daemon, which has other clients to serve.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a task panicked", "task", r.ID, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("Pillion failed inside the task (%v), and the last step's outcome is unknown", cause)
		}
	}()
	server, err := r.Connect(ctx)
	if err != nil {
		return err
	}
	if r.driver, err = newDriver(ctx, server); err != nil {
		return err
	}
	if r.Foreign == "" {
		r.limits = dispatch.Limits{Checkpoints: r.Recipe.Checkpoints, DryRun: r.DryRun}
	}
	if r.snapshotTool == nil && len(r.Recipe.Checkpoints)+len(r.Recipe.Success)+len(r.Recipe.Failure) > 0 {
		return errors.New("the browser server has no snapshot tool, so the recipe's conditions cannot be tested; use another server")
	}
	page, err := r.openStart(ctx)
	if err != nil {
		return err
	}
	if r.Replay != nil {
		return r.replay(ctx)
	}
	return r.converse(ctx, page)
}

// openStart opens the start page, and returns what the model is told about it.
func (r *run) openStart(ctx context.Context) (string, error) {
	if r.Recipe.URL == "" {
		return "No page is open yet.", nil
	}
	if r.navigateTool == nil {
		return "", errors.New("the browser server has no tool that opens a url; use another server")
	}
	result, err := r.perform(ctx, trajectory.KindStart, r.navigateTool, r.complete(r.navigateTool, map[string]any{"url": r.Recipe.URL}))
	if err == nil && result.IsError {
		err = fmt.Errorf("cannot open the start page: %.600s", result.Text)
	}
	return result.Text, err
}

// addStep records a step and shows it.
func (r *run) addStep(step trajectory.Step, picture []byte) error {
	step.Thought, r.thought = r.thought, ""
	written, err := r.record.Add(step, picture)
	if r.Progress != nil {
		r.Progress(len(r.record.Result.Steps)-1, written)
	}
	return err
}

// note records a turn that reached no browser, and returns its text as the model's answer.
func (r *run) note(action, text string, failed bool) (dispatch.Result, error) {
	step := trajectory.Step{Kind: trajectory.KindNote, Actions: []string{action}, Outcome: text, Failed: failed}
	return dispatch.Result{Text: text, IsError: failed}, r.addStep(step, nil)
}
