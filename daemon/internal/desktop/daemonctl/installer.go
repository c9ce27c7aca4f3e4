package daemonctl

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/installer"
)

// Installer returns the installer of a home, for this program on this system.
func Installer(home config.Home) *installer.Installer {
	setup := &installer.Installer{System: installer.ThisSystem(), Binary: stablePath(), Data: home.Data, Env: map[string]string{}}
	if home.Explicit {
		setup.Env["PILLION_HOME"] = home.Data
		return setup
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) && setup.OS == "linux" {
			setup.Env[name] = dir
		}
	}
	return setup
}

// stablePath returns this program's path. It prefers the entry on the PATH, which is often a link that
// a package manager keeps across upgrades, to the file that the link leads to.
func stablePath() string {
	self, err := os.Executable()
	if err != nil {
		self, _ = exec.LookPath(os.Args[0]) // On Linux without /proc, the command line is all there is to go by.
	}
	if named, err := exec.LookPath("pillion"); err == nil {
		a, _ := os.Stat(named)
		b, _ := os.Stat(self)
		if os.SameFile(a, b) {
			return named
		}
	}
	self, _ = filepath.Abs(self)
	return self
}
