package gate

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/protocol"
)

// Options is what a Gate works with.
type Options struct {
	Home     config.Home
	Settings func() *config.Config
	Bus      *dispatch.Bus
	Secrets  *secrets.Store
	History  *history.Log
	// Port is the daemon's own, which no page may be opened on.
	Port int
	// Isolated switches approvals off, for a throwaway browser. Checkpoints still hold.
	Isolated bool
}

// Gate is the Keeper below all middleware, and the dispatch.Guard above it.
type Gate struct {
	Options
	desk   desk
	grants grants
	links  heldLinks
	known  knownSecrets
	// cleared maps the id of a running call to its clearance, until the history takes it.
	cleared sync.Map

	pauseMu sync.Mutex
	// spell is the time since the last resume. Pausing ends it.
	spell atomic.Pointer[spell]
}

type spell struct {
	ctx context.Context
	end context.CancelFunc
}

// New makes the gate, with the grants and the pause that an earlier daemon left.
func New(options Options) (*Gate, error) {
	g := &Gate{Options: options}
	g.desk.open(g.Home.Path("approvals"), g.changed)
	if err := g.grants.load(g.Home.Path("grants.json")); err != nil {
		return nil, err
	}
	if err := g.loadPause(); err != nil {
		return nil, err
	}
	g.Secrets.OnRead = g.known.add
	for _, finished := range []string{dispatch.EventToolAfter, dispatch.EventToolError} {
		g.Bus.On(finished, g.recordCall)
		g.Bus.On(finished, g.dropOvertaken)
	}
	g.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		g.grants.forget(event.Caller.ID)
		g.desk.withdraw(func(t *ticket) bool { return t.Caller == event.Caller.ID })
	})
	return g, nil
}

// dropOvertaken withdraws what a caller has moved on from: questions about a page that it has left,
// and the answer to a handover that it never came back for, which must not end the next one.
func (g *Gate) dropOvertaken(event dispatch.Event) {
	outcome := event.Result.Outcome
	if outcome.Approval != nil && outcome.Approval.Status != protocol.ApprovalApproved {
		return
	}
	left, acted := outcome.Navigated || outcome.Closed, outcome.Element != nil
	g.desk.withdraw(func(t *ticket) bool {
		if t.Caller != event.Caller.ID || outcome.Tab == 0 {
			return false
		}
		if t.key == HandoverKey(outcome.Tab) {
			return (left || acted) && t.status != protocol.ApprovalPending
		}
		return left && t.tab == outcome.Tab && t.status != protocol.ApprovalDenied
	})
}

func (g *Gate) mode() string {
	if g.Isolated {
		return config.ApprovalsOff
	}
	return g.Settings().Policy.Approvals
}

func (g *Gate) changed() { g.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged}) }
