package job

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxRunning, maxRunningPerCaller = 16, 4
	// resultLifetime is how long the result of a job that ended between calls waits to be fetched.
	resultLifetime = 10 * time.Minute
	// replyMargin is the part of a call's time that is kept for saying that its job still runs.
	replyMargin = 2 * time.Second
)

// Kind describes one kind of job.
type Kind struct {
	// Noun names it in replies, and gives its ids their first letter. Tool resumes and cancels it.
	Noun, Tool string
	// Limit does not count the time that is spent waiting for the user.
	Limit time.Duration
}

// Keeper holds the jobs of one kind that are running, or whose results nobody has fetched yet.
type Keeper struct {
	ctx  context.Context
	deps *tools.Deps
	kind Kind

	mu   sync.Mutex
	jobs []*Job
}

// NewKeeper makes a keeper whose jobs end with ctx, or with their caller's session.
func NewKeeper(ctx context.Context, deps *tools.Deps, kind Kind) *Keeper {
	k := &Keeper{ctx: ctx, deps: deps, kind: kind}
	deps.Dispatcher.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		for _, left := range k.remove(func(each *Job) bool { return each.Call.Caller.ID == event.Caller.ID }) {
			left.Stop(errCancelled)
		}
	})
	return k
}

// Run starts a job and waits on it for one call. The key, a comparable value, is what the caller asked for: asking for
// the same again rejoins the job, so that no step is done twice.
func (k *Keeper) Run(ctx context.Context, call dispatch.Call, key any, newWork func(*Job) Work) dispatch.Result {
	job, err := k.startOrRejoin(call, key, newWork)
	if err != nil {
		return dispatch.Failure(err)
	}
	return k.attend(ctx, job)
}

// Resume waits on a job for one more call.
func (k *Keeper) Resume(ctx context.Context, caller dispatch.Caller, id string) dispatch.Result {
	job, err := k.byID(caller, id)
	if err != nil {
		return dispatch.Failure(err)
	}
	return k.attend(ctx, job)
}

// Cancel stops a job, and returns what it has done.
func (k *Keeper) Cancel(ctx context.Context, caller dispatch.Caller, id string) dispatch.Result {
	if job, err := k.byID(caller, id); err == nil {
		job.Stop(errCancelled)
		<-job.ended
	}
	return k.Resume(ctx, caller, id)
}

func (k *Keeper) startOrRejoin(call dispatch.Call, key any, newWork func(*Job) Work) (*Job, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var running, own []string
	for _, each := range k.jobs {
		isOwn := each.Call.Caller.ID == call.Caller.ID
		if isOwn && each.key == key {
			return each, nil
		}
		if !each.hasEnded() {
			if running = append(running, each.ID); isOwn {
				own = append(own, each.ID)
			}
		}
	}
	if len(own) >= maxRunningPerCaller {
		return nil, protocol.Errorf(protocol.CodeRefused, "Nothing was done, because your %ss %s still run. Resume or cancel one first.", k.kind.Noun, strings.Join(own, ", "))
	}
	if len(running) >= maxRunning {
		return nil, protocol.Errorf(protocol.CodeRefused, "Nothing was done, because %d %ss run already. Try again when one has ended.", maxRunning, k.kind.Noun)
	}
	id := k.kind.Noun[:1] + strings.ToLower(rand.Text()[:6])
	job := &Job{ID: id, Call: call, key: key, gate: k.deps.Gate, bus: k.deps.Dispatcher.Bus, kind: k.kind, ended: make(chan struct{}), holdChanged: make(chan struct{}), listeners: map[*context.Context]bool{}}
	job.Ctx, job.Stop = context.WithCancelCause(k.ctx)
	job.clock = startClock(k.kind.Limit, func() {
		job.Stop(protocol.Errorf(protocol.CodeTimeout, "It ran for %g minutes, which is the limit. Split the job.", k.kind.Limit.Minutes()))
	})
	job.work = newWork(job)
	k.jobs = append(k.jobs, job)
	go func() {
		job.execute()
		time.AfterFunc(resultLifetime, func() { k.remove(func(each *Job) bool { return each.ID == id }) })
	}()
	return job, nil
}

func (k *Keeper) byID(caller dispatch.Caller, id string) (*Job, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, each := range k.jobs {
		if each.ID == strings.TrimSpace(id) && each.Call.Caller.ID == caller.ID {
			return each, nil
		}
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "You have no %s %.40q. Its result was given already or is over ten minutes old, or Pillion has restarted. Check the page before you repeat any step; `pillion history` lists those that were done.", k.kind.Noun, id)
}

func (k *Keeper) remove(matches func(*Job) bool) (removed []*Job) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.jobs = slices.DeleteFunc(k.jobs, func(each *Job) bool {
		if matches(each) {
			removed = append(removed, each)
		}
		return matches(each)
	})
	return removed
}

// attend waits on a job for one call: until it ends, has been held for policy.wait, or the call's time is nearly up.
func (k *Keeper) attend(ctx context.Context, job *Job) dispatch.Result {
	defer job.listen(ctx)()
	deadline, _ := ctx.Deadline()
	timeUp := time.After(time.Until(deadline) - replyMargin)
	for {
		held, holdChanged := job.hold()
		var waitedEnough <-chan time.Time
		if held != nil {
			waitedEnough = time.After(k.deps.Settings().Policy.Wait.Duration)
		}
		select {
		case <-holdChanged:
			continue
		case <-job.ended:
		case <-waitedEnough:
		case <-timeUp:
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				job.Stop(errCancelled)
				<-job.ended
			}
		}
		if !job.hasEnded() {
			held, _ = job.hold()
			reply := k.kind.Unfinished(job.ID, held)
			job.work.Progress(&reply)
			return reply
		}
		k.remove(func(each *Job) bool { return each == job })
		return job.work.Reply()
	}
}

// Unfinished starts the reply for a job that outlives its call. Held is the approval that it waits for, if any.
func (k Kind) Unfinished(id string, held *protocol.ApprovalState) dispatch.Result {
	outcome := &protocol.Outcome{Script: id, Code: protocol.CodeRunning, Approval: held}
	lead := fmt.Sprintf("Still running: %s %s. Call %s with resume %[2]q to wait for its result, or with cancel.", k.Noun, id, k.Tool)
	if held != nil {
		outcome.Code = protocol.CodeHeld
		lead = fmt.Sprintf("Approval pending: %s.\nIt has not been done, and the %s waits there. Tell the user that Pillion's window in the browser has request %s for them, then call %s with resume %q.",
			held.Action, k.Noun, held.ID, k.Tool, id)
		outcome.Errors = []string{lead}
	}
	return dispatch.Result{Text: lead, IsError: held != nil, Outcome: outcome}
}
