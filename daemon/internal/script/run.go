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
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// A script's limits.
const (
	maxComputing = 5 * time.Second
	maxMemory    = 256 << 20
	maxSteps     = 10_000
	// closingTime bounds the last look at the page, which only adds to a reply.
	closingTime = 2 * time.Second
)

// run is one script, from its start until its result has been fetched.
type run struct {
	*job.Job
	order
	deps      *tools.Deps
	processes *pool
	log       *stepLog
	// requests is held for reading by each request of the script that is being served.
	requests sync.RWMutex

	// These are set when the script has finished.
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

// Finish takes a last look at the page.
func (r *run) Finish(failure error) {
	r.failure = failure
	// A step that is still on its way belongs in the reply.
	r.requests.Lock()
	defer r.requests.Unlock()
	r.lookAtPage()
}

// Do runs the script in a sandbox.
func (r *run) Do() error {
	pinned := make(chan protocol.Tab, 1)
	go func() { pinned <- r.pinTab() }()
	child, err := r.processes.take()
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
	r.processes.putBack(child)
	if thrown := r.ending.Error; thrown != nil {
		return &thrown.Error
	}
	return nil
}

func (r *run) runIn(child *process, pinned <-chan protocol.Tab) error {
	bundle, err := child.Build(r.Ctx, sourceOf(r.code))
	if err == nil {
		err = child.Load(r.Ctx, bundle)
	}
	if err != nil {
		return err
	}
	answer, err := child.Run(r.Ctx, map[string]any{"tab": <-pinned, "arguments": r.arguments})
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
	ctx, cancel := context.WithTimeout(r.Ctx, dispatch.CallTimeout)
	defer cancel()
	tab, err := r.deps.Browser.Open(ctx, r.Nested("", r.tab, nil), protocol.TabRequest{})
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Ctx), closingTime)
	defer cancel()
	tab, err := r.deps.Browser.Open(ctx, r.Nested("", id, nil), protocol.TabRequest{})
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
