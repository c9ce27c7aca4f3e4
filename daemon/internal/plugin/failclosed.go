package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/host"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/protocol"
)

// guardedCalls is the calls that a plugin could refuse if it ran.
type guardedCalls struct {
	// Both lists of patterns must match a tool, so that a plugin stops no more than the user let it.
	asked, granted []string
	sites          manifest.Access
}

// guardedCallsOf goes by the grants alone when the manifest cannot be read.
func guardedCallsOf(plugin *manifest.Manifest, granted manifest.Access) guardedCalls {
	w := guardedCalls{asked: []string{"*"}, granted: guardedTools(granted, true), sites: granted}
	if plugin != nil {
		hooks, listed := plugin.Provides[manifest.Hooks]
		w.asked = guardedTools(plugin.Access, !listed || slices.Contains(hooks, dispatch.EventToolBefore))
	}
	return w
}

func guardedTools(access manifest.Access, mayHook bool) []string {
	if mayHook && access.Allows(manifest.Events, dispatch.EventToolBefore) {
		return []string{"*"}
	}
	return access.Values(manifest.Intercept)
}

func (w guardedCalls) empty() bool { return len(w.asked) == 0 || len(w.granted) == 0 }

// failClosed stands in for a plugin that should run and does not. It refuses the calls that the plugin could
// have refused, so that a broken guard does not let everything through.
func (m *Manager) failClosed(s *slot) (group dispatch.Group) {
	w := s.guarded
	if w.empty() {
		return group
	}
	wrap := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		if !manifest.Matches(w.asked, call.Tool) || !manifest.Matches(w.granted, call.Tool) {
			return next(ctx, call)
		}
		sees, err := m.SitesCover(ctx, w.sites, call)
		if err != nil {
			return dispatch.Failure(err)
		}
		if !sees {
			return next(ctx, call)
		}
		return dispatch.Failure(protocol.Errorf(protocol.CodeRefused,
			"The call was refused, because the plugin %s guards it and did not load%s. The user can fix it, or run `pillion plugin disable %[1]s`.", s.name, m.causeOf(s)))
	}
	return dispatch.Group{Middleware: []dispatch.Middleware{{Name: host.FailClosedName(s.name), Priority: host.MaxPriority + 1, Wrap: wrap}}}
}

func (m *Manager) causeOf(s *slot) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s.problem == nil {
		return ""
	}
	return fmt.Sprintf(" (%.500s)", strings.Join(strings.Fields(s.problem.Error()), " "))
}
