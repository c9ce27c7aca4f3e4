package installer

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// ownNames is what Pillion keeps in a home.
var ownNames = []string{
	"approvals", "clients.json", "config.toml", "control.sock", "daemon.lock", "grants.json", "history", "logs", "output",
	"paused.json", "plugin-data", "plugin-grants.json", "plugins", "profiles.json", "recipes", "search-sites.json",
	"secrets.json", "start.lock", "tasks", "tokens.json", "tokens.lock", "tray.json", "tray.lock",
}

// Purge deletes the home's folders. A folder that the user named may be shared with other things, so
// unless it is dedicated only Pillion's own files go, and the names of the others are returned.
func (in *Installer) Purge(dedicated bool, folders ...string) (foreign []string, err error) {
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			switch {
			case dedicated || in.changed(path):
			case slices.Contains(ownNames, entry.Name()):
				err = errors.Join(err, in.remove("your data", path))
			default:
				foreign = append(foreign, entry.Name())
			}
		}
		if len(foreign) == 0 {
			err = errors.Join(err, in.remove("Pillion's folder", folder))
		}
	}
	return foreign, err
}
