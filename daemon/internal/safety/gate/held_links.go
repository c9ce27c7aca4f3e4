package gate

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxHeldLinks = 256

// heldLinks remembers the addresses behind held controls, so that opening one directly is held too.
type heldLinks struct {
	mu    sync.Mutex
	links []heldLink
}

type heldLink struct {
	linkTarget
	cause approvals.Concern
	// caller is set for a checkpoint, which may be that caller's alone.
	caller string
}

// linkTarget is an address without the differences that a server is likely to ignore.
type linkTarget struct {
	site, path, fragment string
	query                url.Values
}

func linkTargetOf(address string) (linkTarget, bool) {
	p, ok := sites.Parse(address)
	rest, fragment, _ := strings.Cut(p.Rest, "#")
	route, query, _ := strings.Cut(rest, "?")
	if decoded, err := url.PathUnescape(route); err == nil {
		route = decoded
	}
	values, _ := url.ParseQuery(query)
	route = path.Clean("/" + strings.ToLower(strings.ReplaceAll(route, `\`, "/")))
	return linkTarget{site: p.Site(), path: route, fragment: fragment, query: values}, ok
}

// within reports whether other is this target, perhaps with more parameters or a fragment added.
func (t linkTarget) within(other linkTarget) bool {
	for name, values := range t.query {
		if !slices.Contains(other.query[name], values[0]) {
			return false
		}
	}
	return t.site == other.site && t.path == other.path && (t.fragment == "" || t.fragment == other.fragment)
}

// destination is the address that a request would load by GET, or "".
func destination(request Request) string {
	facts, how := request.Element, gestureOf(request)
	switch {
	case facts == nil:
		return request.Navigate
	case how.presses && facts.Href != "":
		return facts.Href
	case facts.Form != nil && !facts.Form.Implied && !strings.EqualFold(facts.Form.Method, "post") && (how.enters || how.presses && facts.Submits):
		return facts.Form.Action
	}
	return ""
}

// holdLinksTo judges the links on the current page that lead where a navigation goes, as if they had been
// clicked. Otherwise a model could read a link's address from the page and never click it at all.
func (g *Gate) holdLinksTo(ctx context.Context, request Request, asking bool) {
	caller, site := request.Call.Caller, sites.Of(request.Navigate)
	guarded := asking || len(caller.Checkpoints)+len(g.Settings().Policy.Checkpoints) > 0
	if !guarded || request.LinksTo == nil || site == "" || site != sites.Of(request.Tab.URL) || request.Tab.Dialog != nil {
		return
	}
	for _, link := range request.LinksTo(ctx, request.Navigate) {
		click := request
		click.Navigate, click.Action, click.Element = "", &protocol.Action{Kind: protocol.ActClick}, &link
		concerns := slices.Concat(riskConcerns(click), g.checkpoints(ctx, click))
		if strings.Contains(link.Name, protocol.Mask) {
			concerns = append(concerns, approvals.Concern{Kind: approvals.KindCheckpoint, Reason: maskedReason})
		}
		g.links.hold(click, concerns)
	}
}

func (h *heldLinks) hold(request Request, concerns []approvals.Concern) {
	if request.Element == nil {
		return
	}
	held, ok := linkTargetOf(destination(request))
	// A link to "#", or a form without an action, says nothing about the page's own address.
	if page, _ := linkTargetOf(request.Element.URL); !ok || held.within(page) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range concerns {
		if c.Incidental {
			continue
		}
		link := heldLink{linkTarget: held, cause: c}
		link.cause.Reason = "This is the address behind " + describeElement(request.Element) + ", which needs your approval."
		if c.Kind == approvals.KindCheckpoint {
			link.caller = request.Call.Caller.ID
		}
		h.links = slices.DeleteFunc(h.links, func(old heldLink) bool {
			return old.cause.Kind == c.Kind && old.caller == link.caller && held.within(old.linkTarget)
		})
		h.links = append(h.links, link)
	}
	h.links = h.links[max(0, len(h.links)-maxHeldLinks):]
}

// concerns returns those of the held links that the request leads to. Unless asking, only checkpoints count.
func (h *heldLinks) concerns(request Request, asking bool) (all []approvals.Concern) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.links) == 0 {
		return nil
	}
	wanted, ok := linkTargetOf(destination(request))
	for _, link := range h.links {
		applies := link.caller == request.Call.Caller.ID || link.caller == "" && asking
		if ok && applies && link.within(wanted) {
			all = append(all, link.cause)
		}
	}
	return all
}
