package gate

import (
	"fmt"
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
	all = concernsOf(request, judgements(request)...)
	action, how := request.Action, gestureOf(request)
	switch {
	case action == nil:
	case action.Kind == protocol.ActEvaluate:
		add(approvals.KindScript, "A script can do anything that you can do on this site, and can read all that the page can, including passwords and cookies.")
	case action.Tool != nil && action.Tool.Consequential:
		add(approvals.KindPageTool, "The page itself says that this tool is hard to undo.")
	case len(action.Files) > 0:
		add(approvals.KindUpload, "The site gets a copy of these files from your computer.")
	case how.command && how.key == "v", how.shift && how.key == "insert":
		add(approvals.KindPaste, "The page and the agent get whatever is on your clipboard.")
	case how.alt && utf8.RuneCountInString(how.key) == 1:
		add(approvals.KindShortcut, "An access key can press any button on the page, and Pillion cannot tell which.")
	}
	return all
}

// concernsOf turns the judgements that name an effect into concerns, with their evidence in words.
func concernsOf(request Request, judged ...risk.Judgement) (all []approvals.Concern) {
	for _, judgement := range judged {
		if judgement.Kind == risk.None {
			continue
		}
		c := approvals.Concern{Kind: judgement.Kind, Site: sites.Of(request.address()), Reason: "This looks like " + judgement.Kind.Description() + ", which is hard to undo."}
		for _, finding := range judgement.Evidence {
			line := finding.Says
			if finding.Quote != "" {
				line += ": " + quote(finding.Quote)
			}
			c.Evidence = append(c.Evidence, fmt.Sprintf("%s (%+d)", line, finding.Weight))
		}
		all = append(all, c)
	}
	return all
}

// judgements asks the risk package about each control that a request would activate.
func judgements(request Request) (all []risk.Judgement) {
	action, facts, how := request.Action, request.Element, gestureOf(request)
	if action == nil {
		return []risk.Judgement{risk.OfNavigation(request.Navigate)}
	}
	if dialog := request.Tab.Dialog; action.Kind == protocol.ActDialog && action.Accept && dialog != nil {
		return []risk.Judgement{risk.OfDialog(*dialog, request.opener)}
	}
	if facts == nil || request.EndsPress {
		return nil
	}
	if how.presses {
		all = append(all, risk.OfPress(facts))
	}
	for i := range facts.SetsOff {
		all = append(all, risk.OfPress(&facts.SetsOff[i]))
	}
	// Shift+Enter is how a message box takes a new line without sending.
	if how.enters && (!facts.Multiline || !how.shift || how.command) {
		all = append(all, risk.OfEnter(afterTyping(request), how.command))
	}
	movesInList := action.Kind == protocol.ActType || how.key != "" && how.key != "tab" && how.key != "escape"
	switch {
	case action.Kind == protocol.ActSelect, facts.Tag == "select" && movesInList:
		// For keys, Chosen holds every option: arrows and letters can reach any of them.
		all = append(all, risk.OfChoice(facts))
	case action.Kind == protocol.ActDrop, action.Kind == protocol.ActMouse && action.Phase == protocol.PhaseUp && how.presses:
		all = append(all, risk.OfDropOn(facts))
	case request.Destination != nil:
		all = append(all, risk.OfDropOn(request.Destination))
	case how.key == "delete" || how.key == "backspace":
		all = append(all, risk.OfDeleteKey(facts, how.command || how.shift && how.key == "delete"))
	}
	return all
}
