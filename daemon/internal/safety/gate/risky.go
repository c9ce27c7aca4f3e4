package gate

import (
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// riskConcerns returns the concerns about a request that is hard to undo.
func riskConcerns(request Request) (all []approvals.Concern) {
	site := sites.Of(request.address())
	add := func(kind risk.Kind, reason string) {
		all = append(all, approvals.Concern{Kind: kind, Site: site, Reason: reason})
	}
	for _, kind := range riskKinds(request) {
		if kind != risk.None {
			add(kind, "This looks like "+kind.Description()+", which is hard to undo.")
		}
	}
	action, how := request.Action, gestureOf(request)
	switch {
	case action == nil:
	case action.Kind == protocol.ActEvaluate:
		add(approvals.KindScript, "A script can do anything that you can do on this site, and can read all that the page can, including passwords and cookies.")
	case len(action.Files) > 0:
		add(approvals.KindUpload, "The site gets a copy of these files from your computer.")
	case how.command && how.key == "v", how.shift && how.key == "insert":
		add(approvals.KindPaste, "The page and the agent get whatever is on your clipboard.")
	case how.alt && utf8.RuneCountInString(how.key) == 1:
		add(approvals.KindShortcut, "An access key can press any button on the page, and Pillion cannot tell which.")
	}
	return all
}

// riskKinds asks the risk package about each control that a request would activate.
func riskKinds(request Request) (kinds []risk.Kind) {
	action, facts, how := request.Action, request.Element, gestureOf(request)
	if action == nil {
		return []risk.Kind{risk.OfAddress(request.Navigate)}
	}
	if dialog := request.Tab.Dialog; action.Kind == protocol.ActDialog && action.Accept && dialog != nil {
		return []risk.Kind{risk.OfDialog(*dialog)}
	}
	if facts == nil {
		return nil
	}
	if how.presses {
		kinds = append(kinds, risk.OfPress(facts))
	}
	// Shift+Enter is how a message box takes a new line without sending.
	if how.enters && (!facts.Multiline || !how.shift || how.command) {
		kinds = append(kinds, risk.OfEnter(facts, how.command))
	}
	switch {
	case action.Kind == protocol.ActSelect, facts.Tag == "select" && how.key != "" && how.key != "tab" && how.key != "escape":
		// For a key, Chosen holds every option: arrows and letters can reach any of them.
		kinds = append(kinds, risk.OfChoice(facts))
	case action.Kind == protocol.ActDrop, action.Kind == protocol.ActMouse && action.Phase == protocol.PhaseUp && how.presses:
		kinds = append(kinds, risk.OfDropOn(facts))
	case request.Destination != nil:
		kinds = append(kinds, risk.OfDropOn(request.Destination))
	case how.key == "delete" || how.key == "backspace":
		kinds = append(kinds, risk.OfDeleteKey(facts))
	}
	return kinds
}
