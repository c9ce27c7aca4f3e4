package gate

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// requestWindow is how long after an approved input the requests that it causes are covered.
	requestWindow = 30 * time.Second
	// maxCoveredRequests lets a page send one request for each selected item.
	maxCoveredRequests = 100
	// maxRememberedTabs bounds the memory of callers that never leave.
	maxRememberedTabs = 256
)

// decision is what the user said yes to, by an answer or a grant. It ends with the caller's next input in the tab.
type decision struct {
	site     string
	kinds    []risk.Kind
	requests int
}

// lastInput is what the gate keeps of a caller's latest input in a tab, to judge what follows from it.
type lastInput struct {
	at      time.Time
	changed []protocol.ChangedField
	decided *decision
}

type callerTab struct {
	caller string
	tab    int
}

type lastInputs struct {
	mu    sync.Mutex
	byTab map[callerTab]lastInput
}

// decisionOn returns what a yes to the concerns decides, or nil if they are only about where the action is done.
func decisionOn(request Request, concerns []approvals.Concern) *decision {
	decided := decision{site: sites.Of(request.Tab.URL)}
	for _, c := range concerns {
		if !c.Incidental {
			decided.kinds = append(decided.kinds, c.Kind)
		}
	}
	if len(decided.kinds) == 0 {
		return nil
	}
	return &decided
}

// note records a request that the gate has let through.
func (l *lastInputs) note(request Request, decided *decision) {
	l.mu.Lock()
	defer l.mu.Unlock()
	key := callerTab{request.Call.Caller.ID, request.Tab.ID}
	input := lastInput{at: time.Now().Round(0), changed: changedFields(request), decided: decided}
	switch last := l.byTab[key]; {
	case request.Action == nil:
	case request.EndsPress:
		input.decided = last.decided
	case request.Action.Kind == protocol.ActDialog:
		input.changed = last.changed
	case !givesInput(request) && decided == nil:
		// Hovering and scrolling end the cover too, since a page can send on either.
		input.changed = last.changed
	}
	if l.byTab == nil || len(l.byTab) >= maxRememberedTabs {
		l.dropOlderThan(approvals.Lifetime)
	}
	l.byTab[key] = input
}

func (l *lastInputs) dropOlderThan(age time.Duration) {
	kept := map[callerTab]lastInput{}
	for key, input := range l.byTab {
		if time.Since(input.at) < age {
			kept[key] = input
		}
	}
	l.byTab = kept
}

func (l *lastInputs) forget(caller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.byTab, func(key callerTab, _ lastInput) bool { return key.caller == caller })
}

// CoversRequest reports whether the user has just approved the input that caused a request, so that they need not be
// asked again. The tab's address is the one that it had at the input. Each true answer uses up a part of the cover.
func (g *Gate) CoversRequest(caller dispatch.Caller, tab protocol.Tab) bool {
	g.inputs.mu.Lock()
	defer g.inputs.mu.Unlock()
	last := g.inputs.byTab[callerTab{caller.ID, tab.ID}]
	decided := last.decided
	if decided == nil || decided.site != sites.Of(tab.URL) || time.Since(last.at) > requestWindow || decided.requests >= maxCoveredRequests {
		return false
	}
	decided.requests++
	return true
}

// ChangedFields lists the fields that agents have changed in the document of the caller's latest input in a tab,
// including the one that this input changes.
func (g *Gate) ChangedFields(caller dispatch.Caller, tab int) []protocol.ChangedField {
	g.inputs.mu.Lock()
	defer g.inputs.mu.Unlock()
	return slices.Clone(g.inputs.byTab[callerTab{caller.ID, tab}].changed)
}
