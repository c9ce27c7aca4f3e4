package script

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// A script's limits. Time that is spent waiting for the user does not count.
const (
	maxDuration  = 10 * time.Minute
	maxComputing = 5 * time.Second
	maxMemory    = 256 << 20
	maxSteps     = 10_000
	// closingTime bounds the last look at the page, which only adds to a reply.
	closingTime = 2 * time.Second
)

// run is one script, from its start until its result has been fetched.
type run struct {
	job
	id   string
	call dispatch.Call
	deps *tools.Deps
	// ctx ends when the script must stop, for a cause that it cannot catch.
	ctx   context.Context
	stop  context.CancelCauseFunc
	clock *clock
	log   *stepLog
	// requests is held for reading by each request of the script that is being served.
	requests sync.RWMutex

	ended chan struct{}
	// These are set when ended is closed.
	ending  ending
	failure error
	nearest []protocol.Element
	lastTab protocol.Tab
}

// ending is the guest's answer: the script's value, or what it threw.
type ending struct {
	// Value is JSON, or empty for undefined.
	Value string
	// Tab is the tab of the page that the script used last.
	Tab   int
	Error *struct {
		protocol.Error
		Line int
		// Locator is the one that matched nothing.
		Locator string
	}
}

func newRun(ctx context.Context, deps *tools.Deps, id string, call dispatch.Call, wanted job) *run {
	r := &run{job: wanted, id: id, call: call, deps: deps, log: newStepLog(), ended: make(chan struct{})}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	r.clock = startClock(maxDuration, func() {
		r.stop(protocol.Errorf(protocol.CodeTimeout, "It ran for %g minutes, which is the limit. Split the job.", maxDuration.Minutes()))
	})
	return r
}

func (r *run) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

func (r *run) execute(processes *pool) {
	defer close(r.ended)
	defer r.clock.timer.Stop()
	r.failure = r.interpret(processes)
	if cause := context.Cause(r.ctx); cause != nil {
		r.failure = cause
	}
	if r.failure != nil && r.deps.Gate.Paused() {
		r.failure = protocol.Errorf(protocol.CodePaused, "The user paused Pillion.")
	}
	r.stop(errCancelled)
	// A step that is still on its way belongs in the reply.
	r.requests.Lock()
	defer r.requests.Unlock()
	r.lookAtPage()
}

func (r *run) interpret(processes *pool) error {
	untilPause, release, err := r.deps.Gate.Before(r.ctx, r.call)
	if err != nil {
		return err
	}
	defer release()
	defer context.AfterFunc(untilPause, func() { r.stop(errCancelled) })()

	pinned := make(chan protocol.Tab, 1)
	go func() { pinned <- r.pinTab() }()
	child, err := processes.take()
	if err != nil {
		return protocol.Errorf(protocol.CodeInternal, "Its sandbox failed: %v. See `pillion logs`.", err)
	}
	child.serving.Store(r)
	err = r.runIn(child, pinned)
	child.serving.Store(nil)
	if err != nil {
		child.Kill(err)
		return protocol.Errorf(protocol.CodeScript, "%s", strings.ReplaceAll(err.Error(), sourceName+":", "line "))
	}
	processes.putBack(child)
	if thrown := r.ending.Error; thrown != nil {
		return &thrown.Error
	}
	return nil
}

func (r *run) runIn(child *process, pinned <-chan protocol.Tab) error {
	bundle, err := child.Build(r.ctx, sourceOf(r.code))
	if err == nil {
		err = child.Load(r.ctx, bundle)
	}
	if err != nil {
		return err
	}
	answer, err := child.Run(r.ctx, map[string]any{"tab": <-pinned, "arguments": r.arguments})
	if err != nil {
		return err
	}
	if json.Unmarshal(answer, &r.ending) != nil {
		return errors.New("its result cannot be read")
	}
	return nil
}

// pinTab finds the tab that the script stays in. With none, the script's first navigation opens one.
func (r *run) pinTab() protocol.Tab {
	ctx, cancel := context.WithTimeout(r.ctx, dispatch.CallTimeout)
	defer cancel()
	tab, err := r.deps.Browser.Open(ctx, r.nested("", r.tab, nil), protocol.TabRequest{})
	if err != nil {
		return protocol.Tab{ID: r.tab, URL: browser.Blank}
	}
	tab.Release()
	return r.describe(tab)
}

// lookAtPage finds where the script has left its tab and, if an element was missing, what comes nearest.
func (r *run) lookAtPage() {
	id, hasActed := r.log.lastTab()
	thrown := r.ending.Error
	wantsNearest := thrown != nil && thrown.Locator != ""
	if r.ending.Tab != 0 {
		id = r.ending.Tab
	}
	if id == 0 || !hasActed && !wantsNearest {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.ctx), closingTime)
	defer cancel()
	tab, err := r.deps.Browser.Open(ctx, r.nested("", id, nil), protocol.TabRequest{})
	if err != nil {
		return
	}
	defer tab.Release()
	if r.lastTab = r.describe(tab); r.lastTab.URL == "" || tab.Dialog != nil || protocol.CodeOf(r.failure) == protocol.CodeHeld {
		return
	}
	_, _ = browser.Ask(ctx, tab, protocol.AskDropDiff.With(protocol.NoArgs{}))
	if wantsNearest && r.may(dispatch.SetRead) == nil {
		answer, _ := tab.Locate(ctx, protocol.LocatorRequest{Locator: thrown.Locator, Read: protocol.ReadNearest})
		r.nearest = answer.Nearest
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
