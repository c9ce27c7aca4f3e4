// Package gate decides what a caller may see and do, and asks the user when it must. Start at Judge.
package gate

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/uploads"
)

// Options is what a Gate works with.
type Options struct {
	Home     config.Home
	Settings func() *config.Config
	Bus      *dispatch.Bus
	Secrets  *secrets.Store
	// Redactor must be told of each value that is read from Secrets, so that replies hide it.
	Redactor *redact.Redactor
	History  *history.Log
	// Port is the daemon's own, which no page may be opened on.
	Port int
	// Isolated switches approvals off, for a throwaway browser. Checkpoints still hold.
	Isolated bool
}

// Gate is asked by the browser layer before each read and effect, below all middleware. It is also the
// dispatch.Guard around each call, above all middleware. Its refusals are *protocol.Error values.
type Gate struct {
	Options
	queue  *approvals.Queue
	grants *approvals.Grants
	links  heldLinks
	files  reportedFiles
	inputs lastInputs
	// read maps a caller's id to its *leaks.Memory.
	read sync.Map
	// notes maps the id of a running call to its historyNote.
	notes sync.Map

	stops   stops
	pauseMu sync.Mutex
	run     atomic.Pointer[runContext]
}

// New makes the gate, with the grants, the pause and the stops that an earlier daemon left.
func New(options Options) (*Gate, error) {
	grants, err := approvals.LoadGrants(options.Home.Path("grants.json"))
	if err != nil {
		return nil, err
	}
	g := &Gate{Options: options, grants: grants}
	g.queue = approvals.NewQueue(g.Home.Path("approvals"), grants, g.changed)
	if err := errors.Join(g.loadPause(), g.loadStops()); err != nil {
		return nil, err
	}
	for _, finished := range []string{dispatch.EventToolAfter, dispatch.EventToolError} {
		g.Bus.On(finished, g.recordCall)
		g.Bus.On(finished, func(event dispatch.Event) { g.queue.WithdrawStale(event.Caller.ID, event.Result.Outcome) })
	}
	g.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		g.queue.ForgetCaller(event.Caller.ID)
		g.inputs.forget(event.Caller.ID)
		g.read.Delete(event.Caller.ID)
	})
	g.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { g.files.forget(event.Caller.ID) })
	return g, nil
}

// After takes secrets out of a result's text and every part of its outcome.
func (g *Gate) After(call dispatch.Call, result dispatch.Result) dispatch.Result {
	g.noteReply(call, result)
	result.Text, result.Outcome = g.Scrub(result.Text), redact.ScrubAll(g.Redactor, result.Outcome)
	result.Tree, result.Summary = redact.ScrubAll(g.Redactor, result.Tree), redact.ScrubAll(g.Redactor, result.Summary)
	return g.explainHalt(call.Caller, result)
}

// ScrubLog takes credentials out of a message that a page logged or threw.
func (g *Gate) ScrubLog(message string) string { return redact.Log(message) }

// Scrub takes secrets out of text that goes anywhere but into a reply, such as a file.
func (g *Gate) Scrub(text string) string { return g.Redactor.Scrub(text) }

// Upload resolves a path that a caller wants to send to a page, or refuses it.
func (g *Gate) Upload(path string) (string, error) {
	return uploads.Resolve(path, g.Settings().Policy.UploadDirs, g.Home)
}

// UploadAll is Upload for a file or a folder.
func (g *Gate) UploadAll(path string) ([]uploads.File, error) {
	return uploads.Expand(path, g.Settings().Policy.UploadDirs, g.Home)
}

func (g *Gate) mode() string {
	if g.Isolated {
		return config.ApprovalsOff
	}
	return g.Settings().Policy.Approvals
}

func (g *Gate) changed() { g.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged}) }
