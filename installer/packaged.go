package installer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrPackaged means that this process was started by a packaged Windows app, such as Claude Desktop. Windows keeps
// what it adds to AppData and to the registry in a private copy, which no browser sees.
var ErrPackaged = errors.New("Windows hides from your browser what this app's programs install")

// mkdirTemp is replaced in tests, to redirect as Windows does.
var mkdirTemp = os.MkdirTemp

// privateAppData returns the folder that stands in for AppData, or "". It tries a write, because not every package redirects them.
func (s System) privateAppData() string {
	if s.OS != "windows" {
		return ""
	}
	probe, err := mkdirTemp(s.localAppData(), "pillion-probe-")
	if err != nil {
		return ""
	}
	defer func() { _ = os.Remove(probe) }()
	packages, _ := os.ReadDir(filepath.Join(s.localAppData(), "Packages"))
	for _, app := range packages {
		private := filepath.Join(s.localAppData(), "Packages", app.Name(), "LocalCache")
		if exists(filepath.Join(private, "Local", filepath.Base(probe))) {
			return private
		}
	}
	return ""
}

// checkNotPackaged refuses an install that would only seem to work.
func (in *Installer) checkNotPackaged() error {
	private := in.privateAppData()
	if private == "" {
		return nil
	}
	// A bundle's program is in the private copy too, and a terminal knows it only by that path.
	program := in.Binary
	if below, err := filepath.Rel(filepath.Dir(in.localAppData()), program); err == nil && filepath.IsLocal(below) && exists(filepath.Join(private, below)) {
		program = filepath.Join(private, below)
	}
	return fmt.Errorf("%w; open PowerShell from the Start menu, and run: & '%s' install", ErrPackaged, strings.ReplaceAll(program, "'", "''"))
}
