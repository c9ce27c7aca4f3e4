package control

import (
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	seenFile    = "clients.json"
	seenVersion = 1
	maxSeen     = 50
)

var seenMu sync.Mutex

// SeenClients maps the name that each MCP client gave (such as "claude-ai") to when it last connected.
// It needs no daemon.
func SeenClients(home config.Home) (map[string]time.Time, error) {
	seen := map[string]time.Time{}
	return seen, files.Load(home.Path(seenFile), seenVersion, &seen)
}

func remember(home config.Home, name string) {
	seenMu.Lock()
	defer seenMu.Unlock()
	// The record is only a hint for `pillion doctor`, so a damaged one starts afresh.
	seen, err := SeenClients(home)
	if err != nil || seen == nil {
		seen = map[string]time.Time{}
	}
	if time.Since(seen[name]) < time.Minute {
		return
	}
	seen[name] = time.Now()
	if len(seen) > maxSeen {
		delete(seen, slices.MinFunc(slices.Collect(maps.Keys(seen)), func(a, b string) int { return seen[a].Compare(seen[b]) }))
	}
	if err := files.Save(home.Path(seenFile), seenVersion, seen); err != nil {
		slog.Warn("cannot record the client", "error", err)
	}
}
