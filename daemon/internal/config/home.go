package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Home says where Pillion's files are.
type Home struct {
	// Settings holds what the user writes; Data holds what Pillion writes.
	Settings, Data string
	// Explicit is true when one named folder holds everything.
	Explicit bool
}

// HomeAt puts everything in one folder.
func HomeAt(dir string) (Home, error) {
	dir, err := filepath.Abs(dir)
	return Home{Settings: dir, Data: dir, Explicit: true}, err
}

// FindHome returns PILLION_HOME, or else the places that the system expects.
func FindHome() (Home, error) {
	if dir := os.Getenv("PILLION_HOME"); dir != "" {
		return HomeAt(dir)
	}
	settings, err := os.UserConfigDir()
	if err != nil {
		return Home{}, fmt.Errorf("cannot find your settings folder (%w); set PILLION_HOME", err)
	}
	data := settings
	switch runtime.GOOS {
	case "darwin":
	case "windows":
		data, err = os.UserCacheDir()
	default:
		if data = os.Getenv("XDG_DATA_HOME"); !filepath.IsAbs(data) {
			data, err = os.UserHomeDir()
			data = filepath.Join(data, ".local", "share")
		}
	}
	return Home{Settings: filepath.Join(settings, "pillion"), Data: filepath.Join(data, "pillion")}, err
}

// ConfigFile is config.toml.
func (h Home) ConfigFile() string { return filepath.Join(h.Settings, "config.toml") }

// Recipes is the folder of the user's recipes.
func (h Home) Recipes() string { return filepath.Join(h.Settings, "recipes") }

// Routines is the folder of the user's routines.
func (h Home) Routines() string { return filepath.Join(h.Settings, "routines") }

// Plugins is the default folder of plugins.
func (h Home) Plugins() string { return filepath.Join(h.Settings, "plugins") }

// Extension is the folder that the browser loads.
func (h Home) Extension() string { return h.Path("extension") }

// Output is the only folder that tools write to.
func (h Home) Output() string { return h.Path("output") }

// LogFile is the daemon's log.
func (h Home) LogFile() string { return h.Path("logs", "pillion.log") }

// Path names a file in the data folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{h.Data}, names...)...)
}
