// Package job keeps work that may outlast a call, such as a script or a collection. A job has an id by which its caller
// rejoins it, waits for approvals, reports progress, and stops when it is cancelled, its caller is stopped or Pillion is paused.
package job

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

var errCancelled = protocol.Errorf(protocol.CodeTimeout, "It was cancelled.")

// Work is what one kind of job does.
type Work interface {
	// Do returns when the work is done, or the job's context has ended.
	Do() error
	// Finish is called once after Do, with the reason if the job failed or was stopped.
	Finish(failure error)
	// Progress adds what has been done to the reply of a job that outlives its call.
	Progress(reply *dispatch.Result)
	// Reply is called after Finish.
	Reply() dispatch.Result
}

// Job is one run of some work, from its start until its result has been fetched.
type Job struct {
	ID   string
	Call dispatch.Call
	// Ctx ends when the work must stop. Stop ends it with a cause.
	Ctx  context.Context
	Stop context.CancelCauseFunc

	key   any
	work  Work
	gate  *gate.Gate
	bus   *dispatch.Bus
	kind  Kind
	clock *clock
	ended chan struct{}

	mu          sync.Mutex
	held        *protocol.ApprovalState
	holdChanged chan struct{}
	progress    dispatch.Progress
	listeners   map[*context.Context]bool
}

func (j *Job) hasEnded() bool {
	select {
	case <-j.ended:
		return true
	default:
		return false
	}
}

func (j *Job) execute() {
	defer close(j.ended)
	defer j.clock.timer.Stop()
	j.announce(0, false)
	defer j.announce(0, true)
	failure := j.untilPaused()
	if cause := context.Cause(j.Ctx); cause != nil {
		failure = cause
	}
	if failure != nil && j.gate.Paused() {
		failure = protocol.Errorf(protocol.CodePaused, "The user paused Pillion.")
	} else if failure != nil && j.gate.Stopped(j.Call.Caller.ID) {
		failure = protocol.Errorf(protocol.CodePaused, "The user pressed Stop.")
	}
	j.Stop(errCancelled)
	j.work.Finish(failure)
}

// announce tells the side panel how far the job has come.
func (j *Job) announce(done int, ended bool) {
	caller := j.Call.Caller
	state := protocol.PanelJob{ID: j.ID, Kind: protocol.JobKind(j.kind.Noun), Owner: caller.ID, Caller: caller.ID, Done: done, Ended: ended}
	if state.Title = caller.Routine.Name; state.Title != "" && state.Kind == protocol.JobScript {
		state.Kind = protocol.JobRoutine
	}
	j.bus.Emit(dispatch.Event{Name: dispatch.EventJobChanged, Job: &state})
}

func (j *Job) untilPaused() error {
	untilPause, release, err := j.gate.Before(j.Ctx, j.Call)
	if err != nil {
		return err
	}
	defer release()
	defer context.AfterFunc(untilPause, func() { j.Stop(errCancelled) })()
	return j.work.Do()
}

// Nested makes a call for one of the job's steps. If the gate holds it, it returns at once: see UntilAnswered.
func (j *Job) Nested(tool string, tab int, arguments map[string]any) dispatch.Call {
	call := j.Call.Nested(tool, map[string]any{})
	if tab != 0 {
		call.Arguments["tab"] = float64(tab)
	}
	maps.Copy(call.Arguments, arguments)
	call.Step.AwaitsAnswers, call.WantsTree = true, j.Call.WantsTree
	return call
}

// UntilAnswered makes an attempt, and if the gate holds it, waits for the user and makes it again.
func (j *Job) UntilAnswered(attempt func() error) error {
	for j.Ctx.Err() == nil {
		err := attempt()
		held, _ := errors.AsType[*protocol.Error](err)
		if held == nil || held.Approval == nil || held.Approval.Status != protocol.ApprovalPending {
			return err
		}
		resume := j.clock.suspend()
		j.setHold(held.Approval)
		err = j.gate.AwaitAnswer(j.Ctx, *held.Approval)
		j.setHold(nil)
		resume()
		if err != nil {
			return err
		}
	}
	return context.Cause(j.Ctx)
}

func (j *Job) setHold(held *protocol.ApprovalState) {
	j.mu.Lock()
	defer j.mu.Unlock()
	close(j.holdChanged)
	j.held, j.holdChanged = held, make(chan struct{})
}

func (j *Job) hold() (held *protocol.ApprovalState, changed <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.held, j.holdChanged
}

// Report tells the calls that wait on the job how far it has come.
func (j *Job) Report(progress dispatch.Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.progress = progress
	j.announce(progress.Done, false)
	for call := range j.listeners {
		dispatch.ReportProgress(*call, progress)
	}
}

// listen gives a call the latest progress, and then each new one.
func (j *Job) listen(call context.Context) (stop func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.listeners[&call] = true
	if j.progress.Done > 0 {
		dispatch.ReportProgress(call, j.progress)
	}
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.listeners, &call)
	}
}

// clock is a time limit that can be suspended.
type clock struct {
	mu        sync.Mutex
	timer     *time.Timer
	left      time.Duration
	since     time.Time
	suspended int
}

func startClock(limit time.Duration, timeUp func()) *clock {
	return &clock{timer: time.AfterFunc(limit, timeUp), left: limit, since: time.Now()}
}

func (c *clock) suspend() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.suspended++; c.suspended == 1 {
		c.timer.Stop()
		c.left -= time.Since(c.since)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.suspended--; c.suspended == 0 {
			c.since = time.Now()
			c.timer.Reset(c.left)
		}
	}
}
