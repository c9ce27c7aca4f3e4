package routine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
)

const (
	// offerPriority is inside the plugins' middleware, which then sees the whole reply.
	offerPriority = -1 << 19
	maxOffered    = 20
	maxRemembered = 200
)

// offers remembers what each caller has been told, so that it is told once.
type offers struct {
	mu   sync.Mutex
	told map[string][]string
}

func (o *offers) isNew(caller, offer string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	told := o.told[caller]
	if slices.Contains(told, offer) {
		return false
	}
	if o.told == nil {
		o.told = map[string][]string{}
	}
	o.told[caller] = append(told[max(0, len(told)-maxRemembered+1):], offer)
	return true
}

func (o *offers) forget(caller string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.told, caller)
}

// offer adds a line to the first reply from a site that has tools.
func (s *Service) offer(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
	result := next(ctx, call)
	if call.Depth > 0 || result.Outcome == nil || !(dispatch.Tool{Toolset: dispatch.SetAct}).In(call.Caller.Toolsets) {
		return result
	}
	page, isPage := sites.ParsePage(result.Outcome.URL)
	if !isPage || call.Tool == RunTool {
		return result
	}
	var names []string
	for _, each := range s.store.List(ctx) {
		if each.Problem == "" && page.Under(each.Sites...) {
			names = append(names, each.Signature())
		}
	}
	for _, tool := range result.Outcome.PageTools {
		names = append(names, pageToolSignature(tool))
	}
	line := strings.Join(names[:min(len(names), maxOffered)], ", ")
	if len(names) > maxOffered {
		line += ", and " + render.Count(len(names)-maxOffered, "other")
	}
	if line != "" && s.offers.isNew(call.Caller.ID, page.Site()+" "+line) {
		result.Text += "\nSite tools: " + line
	}
	return result
}
