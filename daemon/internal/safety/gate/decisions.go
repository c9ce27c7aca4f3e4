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

// decision is what the user said yes to, by an answer or a grant. It covers what that input sends, and one confirmation.
type decision struct {
	at    time.Time
	site  string
	kinds []risk.Kind
	// approval is the id of the user's answer, and prices are those that the question depended on.
	approval string
	prices   []string
	// document holds the approved element, and answeredWith is its name if it was a dialog's button.
	document, answeredWith string
	// chosen are the options that the input picked in a list. Sending their form is the same decision.
	chosen []string
	// isConfirmed is true when the input was itself covered as a confirmation, so that it covers no further one.
	isConfirmed bool
	requests    int
}

// lastInput is what the gate keeps of a caller's latest input in a tab, to judge what follows from it.
type lastInput struct {
	at time.Time
	// element describes what got the input.
	element string
	// pressed has the facts of that element, if the input was a click.
	pressed *protocol.Facts
	changed []protocol.ChangedField
	// line is what has been typed into a terminal since its last command.
	line string
	// decided covers the requests that this input causes. unconfirmed covers a confirmation, and may be an earlier input's.
	decided, unconfirmed *decision
}

type callerTab struct {
	caller string
	tab    int
}

type lastInputs struct {
	mu    sync.Mutex
	byTab map[callerTab]lastInput
}

func keyOf(request Request) callerTab { return callerTab{request.Call.Caller.ID, request.Tab.ID} }

func (l *lastInputs) latest(request Request) lastInput {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byTab[keyOf(request)]
}

// decisionOn returns what a yes to the concerns decides, or nil if they are only about where the action is done.
func decisionOn(request Request, concerns []approvals.Concern) *decision {
	decided := decision{site: sites.Of(request.Tab.URL)}
	if facts := request.Element; facts != nil {
		if decided.document, decided.chosen = facts.Document, facts.Chosen; facts.Dialog != "" {
			decided.answeredWith = facts.Name
		}
	}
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
	key := keyOf(request)
	last := l.byTab[key]
	input := lastInput{at: time.Now().Round(0), changed: changedFields(request), decided: decided}
	if request.Action != nil {
		input.element, input.line = last.element, lineAfter(last.line, request)
		if request.Element != nil && givesInput(request) {
			input.element = describeElement(request.Element)
		} else {
			input.changed = last.changed
		}
		if request.Action.Kind == protocol.ActClick {
			input.pressed = request.Element
		}
	}
	if request.EndsPress {
		input.decided = last.decided
	}
	switch {
	case decided != nil && !decided.isConfirmed:
		decided.at, input.unconfirmed = input.at, decided
	case decided == nil && last.unconfirmed != nil && last.unconfirmed.outlasts(request):
		input.unconfirmed = last.unconfirmed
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
