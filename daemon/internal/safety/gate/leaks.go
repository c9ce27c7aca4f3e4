package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/leaks"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

func (g *Gate) checksLeaks() bool {
	return g.mode() != config.ApprovalsOff && g.Settings().Policy.LeakCheck
}

// NoteRead records what a caller got from the page at an address, in answer to what it wrote. Both may be any value with strings in it.
func (g *Gate) NoteRead(caller dispatch.Caller, address string, written, got any) {
	site := sites.Of(address)
	if site == "" || !g.checksLeaks() {
		return
	}
	memory, ok := g.read.Load(caller.ID)
	if !ok {
		memory, _ = g.read.LoadOrStore(caller.ID, leaks.NewMemory())
	}
	memory.(*leaks.Memory).Read(site, leaks.TextOf(written), leaks.TextOf(got))
}

// noteReply records a tool's own reply. That of a batch or a script may be from several sites, and its steps have been recorded.
func (g *Gate) noteReply(call dispatch.Call, result dispatch.Result) {
	if outcome := result.Outcome; call.ReadsPages() && outcome != nil && outcome.Code != protocol.CodeHeld {
		g.NoteRead(call.Caller, outcome.URL, call.Arguments, []any{result.Text, outcome.Data})
	}
}

// leakConcerns returns a concern for each other site whose text a request would put in an address or a field.
func (g *Gate) leakConcerns(ctx context.Context, request Request) (all []approvals.Concern) {
	stored, ok := g.read.Load(request.Call.Caller.ID)
	site := sites.Of(request.address())
	if !ok || site == "" || !g.checksLeaks() {
		return nil
	}
	memory := stored.(*leaks.Memory)
	found := memory.Find(site, outgoingText(request))
	if len(found) == 0 || request.Action == nil && (memory.IsLink(request.Navigate) || isLinkOnPage(ctx, request)) {
		return nil
	}
	for _, leak := range found {
		finding := fmt.Sprintf("It holds %s that was read on %s", leak.Kind, leak.From)
		if leak.Encoding != "" {
			finding += ", in " + leak.Encoding
		}
		all = append(all, approvals.Concern{
			Kind: approvals.KindLeakFrom(leak.From), Site: site, Incidental: true, Lasting: true, Evidence: []string{finding},
			Reason: fmt.Sprintf("This gives %s something that the agent read on %s. If you approve, it can pass on more between the two.", site, leak.From),
		})
	}
	return all
}

// outgoingText is the caller's own text in a request. A key or typing at the caret adds to what the field holds.
func outgoingText(request Request) string {
	action := request.Action
	if action == nil {
		return request.Navigate
	}
	var before string
	if facts := request.Element; facts != nil && facts.AsField != nil {
		// Only what an agent typed counts. The rest came from the site itself.
		isTyped := slices.ContainsFunc(facts.Changed, func(field protocol.ChangedField) bool { return field.Ref == facts.AsField.Ref })
		if isTyped && (action.At != "" || action.Kind == protocol.ActKey) {
			before = facts.AsField.To
		}
	}
	if key := gestureOf(request).key; utf8.RuneCountInString(key) == 1 {
		return before + key
	} else if key != "" {
		return ""
	}
	return strings.Join(append(slices.Collect(maps.Values(action.Data)), before+action.Text), "\n")
}

func isLinkOnPage(ctx context.Context, request Request) bool {
	if request.LinksTo == nil || request.Tab.Dialog != nil || isBlank(request.Tab.URL) {
		return false
	}
	return slices.ContainsFunc(request.LinksTo(ctx, request.Navigate), func(link protocol.Facts) bool { return link.Href == request.Navigate })
}
