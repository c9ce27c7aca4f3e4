package middleware

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// Versioner names the state of the page that a call would read. An empty version vouches for nothing.
type Versioner func(ctx context.Context, call dispatch.Call) (tab int, version string)

// Cache answers a repeated read of a page that has not changed.
func Cache(registry *dispatch.Registry, bus *dispatch.Bus, settings func() *config.Config, versionOf Versioner) dispatch.Middleware {
	var memo Memo
	bus.On(dispatch.EventConfigChanged, func(dispatch.Event) { memo.Clear() })
	wrap := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		limits := settings().Cache
		if limits.TTL.Duration <= 0 || limits.Size <= 0 || !cacheable(registry, call) {
			// A hover or an emulated colour scheme changes what is shown, and leaves the DOM as it was.
			defer memo.Clear()
			return next(ctx, call)
		}
		key := Key(call)
		kept, then, repeated := memo.Get(key)
		if !repeated {
			// Most reads are made once. Those are only noted, and do not pay for asking the page its version.
			memo.Put(key, "", dispatch.Result{}, limits.TTL.Duration, limits.Size)
			return next(ctx, call)
		}
		// The version is taken first: a change during the read then makes the entry useless, not wrong.
		tab, version := versionOf(ctx, call)
		now := fmt.Sprint(tab, " ", version)
		if now == then {
			slog.Debug("answered from the cache", "request", call.ID)
			return kept
		}
		result := next(ctx, call)
		if version != "" && !result.IsError && result.Outcome != nil && result.Outcome.Tab == tab {
			memo.Put(key, now, result, limits.TTL.Duration, limits.Size)
		}
		return result
	}
	return dispatch.Middleware{Name: "read cache", Priority: cachePriority, Wrap: wrap}
}

// cacheable picks the costly reads that depend on the page alone. A snapshot is not one of them:
// it also tells what happened since the last call, and records what the caller has seen.
func cacheable(registry *dispatch.Registry, call dispatch.Call) bool {
	if call.Tool != "browser_read" && call.Tool != "extract_semantic_data" || call.Arguments["filename"] != nil || call.Arguments["file"] != nil {
		return false
	}
	target, _ := call.Arguments["target"].(string)
	return !slices.ContainsFunc(registry.Current().Strategies, func(s dispatch.Strategy) bool {
		return strings.HasPrefix(strings.TrimSpace(target), s.Prefix)
	})
}
