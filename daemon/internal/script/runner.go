package script

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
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
	// resultLifetime is how long the result of a script that ended between calls waits to be fetched.
	resultLifetime = 10 * time.Minute
	// replyMargin is the part of a call's time that is kept for saying that its script still runs.
	replyMargin = 2 * time.Second
)

var errCancelled = protocol.Errorf(protocol.CodeTimeout, "It was cancelled.")

// Runner keeps the scripts that are running, or whose results nobody has fetched yet.
type Runner struct {
	ctx  context.Context
	deps *tools.Deps
	pool pool

	mu   sync.Mutex
	runs []*run
}

// New makes a runner whose scripts end with ctx.
func New(ctx context.Context, deps *tools.Deps) *Runner {
	r := &Runner{ctx: ctx, deps: deps}
	deps.Dispatcher.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		for _, left := range r.remove(func(each *run) bool { return each.call.Caller.ID == event.Caller.ID }) {
			left.stop(errCancelled)
		}
	})
	context.AfterFunc(ctx, r.pool.dropSpare)
	return r
}

// job is what a caller asks for. Asking for the same again rejoins the script, so that no step is done twice.
type job struct {
	code string
	tab  int
	// arguments is the JSON of a routine's arguments.
	arguments string
}

// RunModule runs a routine's code with its arguments, as the tool runs a script.
func (r *Runner) RunModule(ctx context.Context, call dispatch.Call, code string, tab int, arguments json.RawMessage) dispatch.Result {
	found, err := r.startOrRejoin(call, job{code: code, tab: tab, arguments: string(arguments)})
	if err != nil {
		return dispatch.Failure(err)
	}
	return r.attend(ctx, found)
}

func (r *Runner) startOrRejoin(call dispatch.Call, wanted job) (*run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var running, own []string
	for _, each := range r.runs {
		isOwn := each.call.Caller.ID == call.Caller.ID
		if isOwn && each.tab == wanted.tab && each.arguments == wanted.arguments && strings.TrimSpace(each.code) == strings.TrimSpace(wanted.code) {
			return each, nil
		}
		if !each.hasEnded() {
			if running = append(running, each.id); isOwn {
				own = append(own, each.id)
			}
		}
	}
	if len(own) >= maxRunningPerCaller {
		return nil, protocol.Errorf(protocol.CodeRefused, "Nothing was done, because your scripts %s still run. Resume or cancel one first.", strings.Join(own, ", "))
	}
	if len(running) >= maxRunning {
		return nil, protocol.Errorf(protocol.CodeRefused, "Nothing was done, because %d scripts run already. Try again when one has ended.", maxRunning)
	}
	started := newRun(r.ctx, r.deps, "s"+strings.ToLower(rand.Text()[:6]), call, wanted)
	r.runs = append(r.runs, started)
	go func() {
		started.execute(&r.pool)
		id := started.id
		time.AfterFunc(resultLifetime, func() { r.remove(func(each *run) bool { return each.id == id }) })
	}()
	return started, nil
}

func (r *Runner) byID(caller dispatch.Caller, id string) (*run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range r.runs {
		if each.id == strings.TrimSpace(id) && each.call.Caller.ID == caller.ID {
			return each, nil
		}
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "You have no script %.40q. Its result was given already or is over ten minutes old, or Pillion has restarted. Check the page before you repeat any step; `pillion history` lists those that were done.", id)
}

func (r *Runner) remove(matches func(*run) bool) (removed []*run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.runs = slices.DeleteFunc(r.runs, func(each *run) bool {
		if matches(each) {
			removed = append(removed, each)
		}
		return matches(each)
	})
	return removed
}

// attend waits on a script for one call: until it ends, has been held for policy.wait, or the call's time is nearly up.
func (r *Runner) attend(ctx context.Context, script *run) dispatch.Result {
	defer script.log.listen(func(progress dispatch.Progress) { dispatch.ReportProgress(ctx, progress) })()
	deadline, _ := ctx.Deadline()
	timeUp := time.After(time.Until(deadline) - replyMargin)
	for {
		held, holdChanged := script.log.hold()
		var waitedEnough <-chan time.Time
		if held != nil {
			waitedEnough = time.After(r.deps.Settings().Policy.Wait.Duration)
		}
		select {
		case <-holdChanged:
			continue
		case <-script.ended:
		case <-waitedEnough:
		case <-timeUp:
		case <-ctx.Done():
			if errors.Is(ctx.Err(), context.Canceled) {
				script.stop(errCancelled)
				<-script.ended
			}
		}
		if !script.hasEnded() {
			return script.unfinishedReply()
		}
		r.remove(func(each *run) bool { return each == script })
		return script.finalReply()
	}
}
