package gate

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

// concern is one reason to ask the user.
type concern struct {
	kind   risk.Kind
	site   string
	reason string
	// incidental is true when the concern is about where the action is done, and not about its element.
	incidental bool
}

func (c concern) grantable() bool { return c.kind != kindCheckpoint && c.site != "" }

// Judge is asked before every effect. It may wait for the user.
func (g *Gate) Judge(ctx context.Context, request Request) (Verdict, error) {
	if g.Paused() {
		return Verdict{}, errPaused()
	}
	action := g.describe(request)
	g.noteClearance(request.Call, clearance{action: action, url: g.where(request)})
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
		return verdict, nil
	}
	g.links.hold(request, concerns)
	concerns = distinct(concerns)
	if !request.Call.Caller.DryRun {
		concerns = slices.DeleteFunc(concerns, func(c concern) bool { return g.covered(request.Call.Caller, c) })
	}
	if len(concerns) == 0 {
		g.noteClearance(request.Call, clearance{action: action, url: g.where(request), by: byGrant})
		return verdict, nil
	}
	question := Question{Action: action, Detail: detail(request), URL: g.where(request)}
	question.Key, question.State = identify(request, concerns)
	if request.Navigate == "" {
		question.Screenshot, question.tab = request.Screenshot, request.Tab.ID
	}
	verdict.Approval, err = g.clear(ctx, request.Call, concerns, question)
	if err != nil {
		return Verdict{}, err
	}
	return verdict, nil
}

// concerns lists every reason to ask about a request, or refuses it outright.
func (g *Gate) concerns(ctx context.Context, request Request) ([]concern, error) {
	caller := request.Call.Caller
	var all []concern
	if !request.Tab.Owned && !isBlank(request.Tab.URL) && request.Action == nil {
		// The browser layer admits a tab before an action, but not before leaving or closing it.
		if _, err := g.permitted(caller, request.Tab.URL); err != nil {
			return nil, err
		}
	}
	for _, address := range reached(request) {
		p, err := g.permitted(caller, address)
		if err != nil {
			return nil, err
		}
		all = append(all, g.newSite(caller, p)...)
	}
	asking := g.mode() != config.ApprovalsOff
	if asking && !request.Tab.Owned {
		all = append(all, concern{
			kind: kindTab, site: siteOf(request.Tab.URL), incidental: true,
			reason: "This is one of your own tabs. If you approve, the agent can go on working in it.",
		})
	}
	if asking || caller.DryRun {
		all = append(all, dangers(request)...)
	}
	g.holdLinksTo(ctx, request, asking || caller.DryRun)
	all = append(all, g.links.concerns(request, asking || caller.DryRun)...)
	all = append(all, g.checkpoints(ctx, request)...)
	if isObscured(request) && (asking || caller.DryRun || len(caller.Checkpoints)+len(g.Settings().Policy.Checkpoints) > 0) {
		all = append(all, concern{kind: kindCheckpoint, reason: "The words on this control match a password, so they are masked and Pillion cannot tell what it does."})
	}
	return all, nil
}

// isObscured is true when a request would set off a control whose words are masked.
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

func distinct(concerns []concern) (kept []concern) {
	for _, c := range concerns {
		if !slices.ContainsFunc(kept, func(k concern) bool { return k.kind == c.kind && k.site == c.site }) {
			kept = append(kept, c)
		}
	}
	return kept
}

func isBlank(address string) bool { return address == "about:blank" || address == "" }

func siteOf(address string) string {
	if p, ok := locatePage(address); ok {
		return p.site()
	}
	return ""
}

// address is where a request has its effect: its destination, its element's frame, or its tab.
func (r Request) address() string {
	switch {
	case r.Navigate != "" && r.Navigate != NavigateBack:
		return r.Navigate
	case r.Element != nil && siteOf(r.Element.URL) != "":
		return r.Element.URL
	}
	return r.Tab.URL
}

// where is the request's address, if the caller may know it.
func (g *Gate) where(request Request) string {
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

// identify returns what an approval covers: the key is one kind of action on one element in one
// document, and the state is all that must stay the same. Typing with submit is held before the
// first key, so its repeat meets the same values and must bring the same text.
func identify(request Request, concerns []concern) (key, state string) {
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
	if request.Navigate == NavigateBack || request.Close {
		parts = append(parts, request.Tab.URL)
	}
	for _, c := range concerns {
		// A yes settles these two by itself, so they are gone when the call is repeated.
		if c.kind != kindSite && c.kind != kindTab {
			parts = append(parts, c.kind)
		}
	}
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts)
	return key, string(hash.Sum(nil))
}
