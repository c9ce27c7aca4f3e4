package browser

import (
	"context"
	"fmt"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

// press is a key or a mouse button that the gate let go down on an element. Its coming up there is the
// rest of the same gesture, and is not asked about again. A caller has at most one.
type press struct {
	tab  queueKey
	what string
}

func (t *Tab) pressOf(request gate.Request) press {
	action, facts := request.Action, request.Element
	return press{queueKey{t.link.ID(), t.ID}, fmt.Sprintf("%q", []string{action.Key, action.Button, facts.Document, facts.Ref, facts.Digest})}
}

func (t *Tab) endsPress(request gate.Request) bool {
	if request.Action.Phase != protocol.PhaseUp || request.Element == nil {
		return false
	}
	last, _ := t.service.presses.Load(t.call.Caller.ID)
	return last == t.pressOf(request)
}

func (t *Tab) notePress(request gate.Request) {
	if request.Action.Phase == protocol.PhaseDown && request.Element != nil {
		t.service.presses.Store(t.call.Caller.ID, t.pressOf(request))
	} else if request.Action.Phase == protocol.PhaseUp {
		t.service.presses.Delete(t.call.Caller.ID)
	}
}

// pressAgain finishes a double click whose first press put another control under the pointer, if the gate lets that control be pressed.
func (t *Tab) pressAgain(ctx context.Context, action protocol.Action, first *render.Report) *render.Report {
	if first.Point == nil || first.Navigated || first.Dialog != nil {
		first.Warnings = append(first.Warnings, "only the first press of the double click was sent, because the page changed under the pointer.")
		return first
	}
	second, err := t.Act(ctx, protocol.Action{
		Reporting: action.Reporting, Kind: protocol.ActClick, Target: fmt.Sprintf("point:%g,%g", first.Point.X, first.Point.Y),
		Button: action.Button, Modifiers: action.Modifiers, Clicks: 2,
	})
	if err != nil {
		first.Warnings = append(first.Warnings, "only the first press of the double click was sent. "+err.Error())
		return first
	}
	both := t.Sequence()
	both.Add(first)
	both.Add(second)
	both.Report.Element, both.Report.Diff = first.Element, slices.Concat(first.Diff, second.Diff)
	return &both.Report
}
