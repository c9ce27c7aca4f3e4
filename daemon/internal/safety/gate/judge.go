package gate

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// Judge is asked before every click, key, navigation and other effect. It refuses what the site rules forbid,
// and asks the user about any concern that no grant covers, so it may wait.
func (g *Gate) Judge(ctx context.Context, request Request) (Verdict, error) {
	if g.Paused() {
		return Verdict{}, errPaused()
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
		g.inputs.note(request, nil)
		return verdict, nil
	}
	g.links.hold(request, concerns)
	concerns = distinct(concerns)
	decided := decisionOn(request, concerns)
	if !request.Call.Caller.DryRun {
		concerns = slices.DeleteFunc(concerns, func(c approvals.Concern) bool { return g.grants.Cover(request.Call.Caller.ID, c) })
	}
	if len(concerns) == 0 {
		g.noteForHistory(request.Call, historyNote{action: action, url: g.visibleAddress(request), by: approvals.ByGrant})
		g.inputs.note(request, decided)
		return verdict, nil
	}
	question := approvals.Question{Action: action, Detail: detail(request), URL: g.visibleAddress(request)}
	question.Key, question.State = approvalKey(request, concerns)
	if request.Navigate == "" {
		question.Screenshot, question.Tab = request.Screenshot, request.Tab.ID
	}
	verdict.Approval, err = g.requireApproval(ctx, request.Call, concerns, question)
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
	asking := g.mode() != config.ApprovalsOff
	if asking && !request.Tab.Owned {
		all = append(all, approvals.Concern{
			Kind: approvals.KindTab, Site: sites.Of(request.Tab.URL), Incidental: true,
			Reason: "This is one of your own tabs. If you approve, the agent can go on working in it.",
		})
	}
	if asking || caller.DryRun {
		all = append(all, riskConcerns(request)...)
	}
	g.holdLinksTo(ctx, request, asking || caller.DryRun)
	all = append(all, g.links.concerns(request, asking || caller.DryRun)...)
	all = append(all, g.checkpoints(ctx, request)...)
	if isObscured(request) && (asking || caller.DryRun || len(caller.Checkpoints)+len(g.Settings().Policy.Checkpoints) > 0) {
		all = append(all, approvals.Concern{Kind: approvals.KindCheckpoint, Reason: "The words on this control match a password, so they are masked and Pillion cannot tell what it does."})
	}
	return all, nil
}

// isObscured is true when a request would activate a control whose words are masked.
func isObscured(request Request) bool {
	how := gestureOf(request)
	onlyTypes := request.Element != nil && request.Element.Editable && !how.enters
	hidden := func(facts *protocol.Facts) bool { return facts != nil && facts.Obscured }
	dialog := request.Tab.Dialog
	if dialog != nil && dialog.Type != "alert" && strings.Contains(dialog.Message, protocol.Mask) {
		return givesInput(request)
	}
	return givesInput(request) && (hidden(request.Element) && !onlyTypes || hidden(request.Destination))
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

// elementKey is the element's ref, but for a file input: many pages make a new one each time the chooser opens.
func elementKey(facts *protocol.Facts) string {
	if facts.Type == "file" {
		return facts.Name + " " + facts.Hints
	}
	return facts.Ref
}

// approvalKey returns what an approval covers: the key is one kind of action on one element in one
// document, and the state is all that must stay the same. Typing with submit is held before the
// first key, so its repeat meets the same values and must bring the same text.
func approvalKey(request Request, concerns []approvals.Concern) (key, state string) {
	key = fmt.Sprint(request.Tab.ID, request.Close, " ", request.Navigate)
	var parts []any
	if request.Action != nil {
		action := *request.Action
		key += string(action.Kind)
		// A ref, a selector and a point name the same element, and how much is reported changes nothing.
		action.Target, action.Destination, action.Reporting = "", "", protocol.Reporting{}
		parts = append(parts, action, request.Tab.URL)
	}
	for _, facts := range []*protocol.Facts{request.Element, request.Destination} {
		if facts != nil {
			key += " " + facts.Document + " " + elementKey(facts)
			parts = append(parts, facts.Digest)
		}
	}
	if request.usesHistory() || request.Close {
		parts = append(parts, request.Tab.URL)
	}
	for _, c := range concerns {
		// Approving a site or a tab removes that concern, so the repeated call will not have it.
		if c.Kind != approvals.KindSite && c.Kind != approvals.KindTab {
			parts = append(parts, c.Kind)
		}
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts)
	return key, string(hash.Sum(nil))
}
