package runner

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/recipe"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

// A client may stay connected for days, so its record ends after a pause or a number of steps.
const (
	recordIdle  = 5 * time.Minute
	recordSteps = 200
)

// ClientRecorder keeps a trajectory of each MCP client's work.
type ClientRecorder struct {
	Dir      string
	Enabled  func() bool
	Registry *dispatch.Registry
	// Limit is the bytes that the recordings may take in all, or 0 for any number.
	Limit func() int64
	// Picture takes a screenshot of the tab that a call used, or returns nil.
	Picture func(ctx context.Context, call dispatch.Call) []byte
	Saved   func(dir string)

	mu   sync.Mutex
	open map[string]*recording
}

type recording struct {
	*trajectory.Recorder
	idle *time.Timer
}

// Middleware records calls as their tools saw them, so it sits inside all other middleware.
func (c *ClientRecorder) Middleware() dispatch.Middleware {
	return dispatch.Middleware{Name: "trajectory", Priority: -1 << 20, Wrap: func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		if !c.Enabled() || IsClient(call.Caller.Name) {
			return next(ctx, call)
		}
		started, arguments := time.Now(), trajectory.CloneArguments(call.Arguments)
		result := next(ctx, call)
		kind, isStep := c.classify(call, result)
		if !isStep {
			return result
		}
		step, secrets := trajectory.Describe(kind, call.Tool, arguments, result)
		step.DurationMs = time.Since(started).Milliseconds()
		var picture []byte
		if kind != trajectory.KindRead && !result.IsError {
			picture = c.Picture(ctx, call)
		}
		if err := c.add(call.Caller, step, secrets, picture); err != nil {
			slog.Warn("cannot record a step", "error", err)
		}
		return result
	}}
}

// classify leaves out a call that still waits for approval, and tools whose inner calls are recorded in their place.
func (c *ClientRecorder) classify(call dispatch.Call, result dispatch.Result) (kind trajectory.Kind, isStep bool) {
	tools := c.Registry.Current().Tools
	index := slices.IndexFunc(tools, func(t dispatch.Tool) bool { return t.Name == call.Tool })
	pending := result.Outcome != nil && result.Outcome.Approval != nil && result.Outcome.Approval.Status == protocol.ApprovalPending
	if index < 0 || tools[index].Gating == dispatch.GateNested || pending {
		return "", false
	}
	o := newServerTool(tools[index])
	if o.named("handover") {
		return trajectory.KindHandover, true
	}
	return kindOf(o, call.Arguments), true
}

func (c *ClientRecorder) add(caller dispatch.Caller, step trajectory.Step, secrets []string, picture []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	current := c.open[caller.ID]
	if current == nil {
		id, goal := trajectory.NewRecordingID(), "The work of "+caller.Name
		recorder, err := trajectory.Start(filepath.Join(c.Dir, id), trajectory.Result{
			TaskID: id, Task: goal, Recipe: recipe.Recipe{Goal: goal, Checkpoints: caller.Checkpoints},
		})
		if err != nil {
			return err
		}
		if c.open == nil {
			c.open = map[string]*recording{}
		}
		current = &recording{recorder, time.AfterFunc(recordIdle, func() { c.End(caller.ID) })}
		c.open[caller.ID] = current
	}
	current.idle.Reset(recordIdle)
	current.Hide(secrets...)
	_, err := current.Add(step, picture)
	if len(current.Result.Steps) >= recordSteps {
		c.finish(caller.ID)
	}
	return err
}

// End finishes a caller's record, if it has one.
func (c *ClientRecorder) End(callerID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finish(callerID)
}

// EndAll finishes every record.
func (c *ClientRecorder) EndAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range maps.Clone(c.open) {
		c.finish(id)
	}
}

func (c *ClientRecorder) finish(callerID string) {
	current := c.open[callerID]
	if current == nil {
		return
	}
	delete(c.open, callerID)
	current.idle.Stop()
	if _, err := current.Finish(trajectory.Completed, "These are a client's calls. Pillion does not know its goal, or whether it was reached."); err != nil {
		slog.Warn("cannot finish a record", "error", err)
		return
	}
	c.Saved(current.Dir)
	c.prune(current.Result.TaskID)
}

// prune spares the record that has just ended, which a plugin may be reading, and those still open.
func (c *ClientRecorder) prune(ended string) {
	limit, keep := c.Limit(), []string{ended}
	if limit == 0 {
		return
	}
	for _, open := range c.open {
		keep = append(keep, open.Result.TaskID)
	}
	deleted, err := trajectory.Prune(c.Dir, limit, keep)
	if len(deleted) > 0 {
		slog.Info("deleted the oldest recordings of clients, to stay within tasks.record_mb", "ids", deleted)
	}
	if err != nil {
		slog.Warn("cannot delete old recordings", "error", err)
	}
}
