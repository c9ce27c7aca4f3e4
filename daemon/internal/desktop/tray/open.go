package tray

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/detach"
	"github.com/pillion-mcp/pillion/internal/files"
)

const starterConfig = `# Pillion's settings. Remove the # before a line to change it; saving applies it.
# profile = "Personal"    # the browser profile to use when several are connected

[policy]
# approvals = "risky"     # "off", "risky", or "sites" to be asked about each new site too
# allow = []              # the only hosts that may be used; empty allows all
# deny = []               # hosts that may never be used
`

func openConfig(home config.Home) error {
	if _, err := os.Lstat(home.ConfigFile()); errors.Is(err, fs.ErrNotExist) {
		if err := files.Write(home.ConfigFile(), []byte(starterConfig), 0o600); err != nil {
			return err
		}
	}
	return open(home.ConfigFile())
}

// open shows a file in the user's own program for it. Windows and macOS have none for .toml.
func open(path string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	picture := filepath.Ext(path) == ".png"
	command := []string{"xdg-open"}
	switch {
	case runtime.GOOS == "darwin" && picture:
		command = []string{"open"}
	case runtime.GOOS == "darwin":
		command = []string{"open", "-t"}
	case runtime.GOOS == "windows" && picture:
		command = []string{"explorer"}
	case runtime.GOOS == "windows":
		command = []string{"notepad"}
	}
	if _, err := detach.Start(exec.Command(command[0], append(command[1:], path)...)); err != nil {
		return fmt.Errorf("cannot open %s: %w", path, err)
	}
	return nil
}
