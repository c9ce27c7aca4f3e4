package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

const maskedReason = "Its words match a password, so they are masked and Pillion cannot tell what it does."

// Judge is asked before every click, key, navigation and other effect. It refuses what the site rules forbid,
// and asks the user about any concern that no grant covers, so it may wait.
func (g *Gate) Judge(ctx context.Context, request Request) (Verdict, error) {
	if err := g.halted(request.Call.Caller); err != nil {
		return Verdict{}, err
	}
	action := g.describe(request)
	g.noteForHistory(request.Call, historyNote{action: action, url: g.visibleAddress(request)})
	concerns, err := g.concerns(ctx, request)
	if err != nil {
		return Verdict{}, err
	}
	verdict, err := g.fillSecrets(ctx, request)
	if err != nil {
		return Verdict{}, err
	}
	verdict.Adopt = !request.Tab.Owned
	if len(concerns) == 0 {
		g.inputs.note(request, g.inputs.plainConfirmation(request))
		return verdict, nil
	}
	g.links.hold(request, concerns)
	concerns = distinct(concerns)
	decided := decisionOn(request, concerns)
	verdict.Decided = decided != nil
	if !request.Call.Caller.DryRun {
		concerns = slices.DeleteFunc(concerns, func(c approvals.Concern) bool { return g.grants.Cover(request.Call.Caller, c) })
	}
	if len(concerns) == 0 {
		g.noteForHistory(request.Call, historyNote{action: action, url: g.visibleAddress(request), by: approvals.ByGrant})
		g.inputs.note(request, decided)
		return verdict, nil
	}
	verdict.Approval, err = g.askAbout(ctx, request, concerns, decided)
	if err != nil {
		return Verdict{}, err
	}
	g.inputs.note(request, decided)
	return verdict, nil
}

// concerns lists every reason to ask about a request, or refuses it outright.
func (g *Gate) concerns(ctx context.Context, request Request) ([]approvals.Concern, error) {
	caller := request.Call.Caller
	var all []approvals.Concern
	if !request.Tab.Owned && !isBlank(request.Tab.URL) && request.Action == nil {
		// The browser layer admits a tab before an action, but not before leaving or closing it.
		if _, err := g.permitted(caller, request.Tab.URL); err != nil {
			return nil, err
		}
	}
	for _, address := range addressesReached(request) {
		p, err := g.permitted(caller, address)
		if err != nil {
			return nil, err
		}
		all = append(all, g.newSite(caller, p)...)
	}
	strict, err := g.strictConcerns(request)
	if err != nil {
		return nil, err
	}
	all = append(all, strict...)
	asking := g.mode() != config.ApprovalsOff
	if asking && !request.Tab.Owned {
		all = append(all, approvals.Concern{
			Kind: approvals.KindTab, Site: sites.Of(request.Tab.URL), Incidental: true,
			Reason: "This is one of your own tabs. If you approve, the agent can go on working in it.",
		})
	}
	if asking || caller.DryRun {
		request.opener = g.inputs.latest(request).pressed
		all = append(all, riskConcerns(request)...)
		all = append(all, g.terminalConcerns(request)...)
	}
	all = append(all, g.leakConcerns(ctx, request)...)
	g.holdLinksTo(ctx, request, asking || caller.DryRun)
	all = append(all, g.links.concerns(request, asking || caller.DryRun)...)
	all = append(all, g.checkpoints(ctx, request)...)
	if isObscured(request) && (asking || caller.DryRun || len(caller.Checkpoints)+len(g.Settings().Policy.Checkpoints) > 0) {
		all = append(all, approvals.Concern{Kind: approvals.KindCheckpoint, Reason: maskedReason})
	}
	return all, nil
}

// isObscured is true when a request would accept a dialog whose words are masked. An element's words are judged before masking.
func isObscured(request Request) bool {
	dialog := request.Tab.Dialog
	return dialog != nil && dialog.Type != "alert" && strings.Contains(dialog.Message, protocol.Mask) && givesInput(request)
}

func distinct(concerns []approvals.Concern) (kept []approvals.Concern) {
	for _, c := range concerns {
		if !slices.ContainsFunc(kept, func(k approvals.Concern) bool { return k.Kind == c.Kind && k.Site == c.Site }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func isBlank(address string) bool { return address == "about:blank" || address == "" }

// visibleAddress is the request's address, if the caller may know it.
func (g *Gate) visibleAddress(request Request) string {
	if address := request.address(); g.Visible(request.Call.Caller, address) {
		return address
	}
	return ""
}
