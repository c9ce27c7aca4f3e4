package doctor

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/internal/files"
)

// stateFormat is the version of the state files whose readers are private to their packages.
const stateFormat = 1

// stateFiles reads each file that Pillion keeps its state in. A damaged one may keep the daemon from starting.
func (e *checkRun) stateFiles() {
	type object = map[string]json.RawMessage
	home := e.Home
	failures := []error{
		failureOf(approvals.LoadGrants(home.Path("grants.json"))),
		failureOf(secrets.Open(home).List()),
		failureOf(mcp.ListTokens(home)),
		failureOf(control.KnownClients(home)),
		files.Load(home.Path("paused.json"), stateFormat, new(bool)),
		files.Load(home.Path("tray.json"), stateFormat, new(int)),
		files.Load(home.Path("profiles.json"), stateFormat, new([]object)),
		files.Load(home.Path("search-sites.json"), stateFormat, new([]object)),
		files.Load(filepath.Join(home.Settings, "plugin-grants.json"), stateFormat, new(map[string]object)),
	}
	// Plugins' stores may be large.
	if e.Thorough {
		stores, _ := os.ReadDir(home.Path("plugin-data"))
		for _, store := range stores {
			if filepath.Ext(store.Name()) == ".json" {
				failures = append(failures, files.Load(home.Path("plugin-data", store.Name()), stateFormat, new(object)))
			}
		}
	}
	for _, err := range failures {
		if err != nil {
			e.broken("State", err.Error(), "Restore that file or move it away, then run `pillion service restart`.")
		}
	}
}

func failureOf[Value any](_ Value, err error) error { return err }
