package doctor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/installer"
)

func TestAHiddenProfileIsNotCalledEmpty(t *testing.T) {
	root := t.TempDir()
	home, _ := config.HomeAt(filepath.Join(root, "home"))
	if err := os.MkdirAll(filepath.Join(root, "Library/Application Support/Google/Chrome"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := extension.Write(home.Extension()); err != nil {
		t.Fatal(err)
	}
	readDir = func(name string) ([]os.DirEntry, error) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EPERM}
	}
	defer func() { readDir = os.ReadDir }()
	setup := &installer.Installer{Data: home.Data, System: installer.System{OS: "darwin", UserHome: root, Getenv: func(string) string { return "" }}}
	e := &checkRun{Doctor: Doctor{Home: home, Setup: setup}}
	e.extension()
	if len(Broken(e.findings)) > 0 || strings.Count(fmt.Sprint(e.findings), "does not let Pillion") != 2 {
		t.Errorf("found %v", e.findings)
	}
}
