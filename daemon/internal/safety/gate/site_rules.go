package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// Rules returns the site rules that travel with the caller's requests.
func (g *Gate) Rules(caller dispatch.Caller) protocol.SiteRules {
	settings := g.Settings().Policy
	rules := protocol.SiteRules{Allow: caller.Sites, Deny: settings.Deny, OwnPort: g.Port}
	if len(settings.Allow) > 0 {
		rules.Allow = slices.Concat([][]string{settings.Allow}, caller.Sites)
	}
	return rules
}

// Visible reports, without asking anybody, whether the caller may know of an address and its title.
func (g *Gate) Visible(caller dispatch.Caller, address string) bool {
	_, err := g.permitted(caller, address)
	return err == nil
}

// permitted applies the rules that no approval can override. A refusal never names the address, which
// may be that of a tab or a redirect that the caller must not learn.
func (g *Gate) permitted(caller dispatch.Caller, address string) (sites.Address, error) {
	settings := g.Settings().Policy
	p, ok := sites.ParsePage(address)
	var why string
	switch {
	case !ok:
		why = "Pillion works only on http and https pages, not on file:, data: or javascript: addresses or the browser's own pages. Use browser_navigate with a full web address."
	case p.Port != 0 && p.Port == g.Port && p.IsLoopback():
		why = "this is Pillion's own port, which no agent may open."
	case p.Under(settings.Deny...):
		why = "the site is denied by policy.deny in config.toml. Only the user can change that, so go elsewhere or tell them."
	case len(settings.Allow) > 0 && !p.Under(settings.Allow...):
		why = "the site is not allowed by policy.allow in config.toml. Only the user can change that, so go elsewhere or tell them."
	case slices.ContainsFunc(caller.Sites, func(hosts []string) bool { return !p.Under(hosts...) }):
		why = "the site is not among the sites that this caller is limited to."
	default:
		return p, nil
	}
	return p, protocol.Errorf(protocol.CodeRefused, "Refused: %s", why)
}

// Admit is asked before a page is read or opened, and again about where an action ended up.
func (g *Gate) Admit(ctx context.Context, call dispatch.Call, address string) error {
	if err := g.halted(call.Caller); err != nil {
		return err
	}
	p, err := g.permitted(call.Caller, address)
	if err != nil {
		return err
	}
	concerns := g.newSite(call.Caller, p)
	if len(concerns) == 0 {
		return nil
	}
	_, err = g.requireApproval(ctx, call, concerns, approvals.Question{Key: "site " + p.Site(), Action: "Open and read " + p.Site(), URL: address})
	return err
}

// newSite returns the concern, in "sites" mode, about a site that the user has not yet let the caller use.
func (g *Gate) newSite(caller dispatch.Caller, p sites.Address) []approvals.Concern {
	unvisited := approvals.Concern{Kind: approvals.KindSite, Site: p.Site(), Incidental: true, Lasting: true, Reason: "The agent has not used " + p.Site() + " before."}
	if g.mode() != config.ApprovalsSites || p.Under(g.Settings().Policy.Allow...) || g.grants.Cover(caller, unvisited) {
		return nil
	}
	return []approvals.Concern{unvisited}
}

// addressesReached lists the web addresses, other than the tab's own, that an action works in or leads to.
func addressesReached(request Request) (addresses []string) {
	for _, facts := range append([]*protocol.Facts{request.Element, request.Destination}, request.Through...) {
		if facts != nil {
			addresses = append(addresses, facts.URL)
		}
	}
	if facts := request.Element; facts != nil {
		how := gestureOf(request)
		if how.presses {
			addresses = append(addresses, facts.Href)
		}
		if facts.Form != nil && (how.enters || how.presses && facts.Submits) {
			addresses = append(addresses, facts.Form.Action)
		}
	}
	// Frames such as about:srcdoc count as the page around them, and javascript: links as buttons.
	return slices.DeleteFunc(addresses, func(address string) bool {
		return !strings.HasPrefix(strings.TrimPrefix(address, "blob:"), "http")
	})
}
