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
	knownClientsFile    = "clients.json"
	knownClientsVersion = 1
	maxKnownClients     = 50
)

var knownClientsMu sync.Mutex

// KnownClients maps the name that each MCP client gave (such as "claude-ai") to when it last connected.
// It needs no daemon.
func KnownClients(home config.Home) (map[string]time.Time, error) {
	lastConnected := map[string]time.Time{}
	return lastConnected, files.Load(home.Path(knownClientsFile), knownClientsVersion, &lastConnected)
}

func recordClient(home config.Home, name string) {
	knownClientsMu.Lock()
	defer knownClientsMu.Unlock()
	// The record is only a hint for `pillion doctor`, so a damaged one starts afresh.
	lastConnected, err := KnownClients(home)
	if err != nil || lastConnected == nil {
		lastConnected = map[string]time.Time{}
	}
	if time.Since(lastConnected[name]) < time.Minute {
		return
	}
	lastConnected[name] = time.Now()
	if len(lastConnected) > maxKnownClients {
		delete(lastConnected, slices.MinFunc(slices.Collect(maps.Keys(lastConnected)), func(a, b string) int { return lastConnected[a].Compare(lastConnected[b]) }))
	}
	if err := files.Save(home.Path(knownClientsFile), knownClientsVersion, lastConnected); err != nil {
		slog.Warn("cannot record the client", "error", err)
	}
}
