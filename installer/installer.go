// Package installer installs and uninstalls Pillion for one user: the browsers' native host,
// the service, the tray's autostart and the MCP clients' settings. It needs no admin rights.
package installer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/kardianos/service"

	"github.com/pillion-mcp/pillion/internal/files"
)

// System is the desktop to install on. Tests describe other systems with it.
type System struct {
	// OS is a value of GOOS.
	OS       string
	UserHome string
	Getenv   func(name string) string
	// Has reports whether a program is on the PATH.
	Has func(program string) bool
	// Run runs one of the system's own programs and returns what it printed.
	Run func(program string, args ...string) (string, error)
	// Manage reaches systemd or launchd.
	Manage func(*service.Config) (Service, error)
	// fakeRegistry stands in for readRegistry in tests.
	fakeRegistry func(key, name string) string
}

// ThisSystem is the desktop that the process runs on.
func ThisSystem() System {
	home, err := os.UserHomeDir()
	if err != nil {
		home = os.DevNull // Nothing is found there and nothing can be written, where "" would mean the working folder.
	}
	has := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	return System{OS: runtime.GOOS, UserHome: home, Getenv: os.Getenv, Has: has, Run: run, Manage: managedService}
}

func run(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second // A process that the program left running may hold its output open for ever.
	out, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	said := strings.TrimSpace(string(out))
	if err != nil {
		err = fmt.Errorf("`%s %s` failed (%w): %s", program, strings.Join(args, " "), err, said)
	}
	return said, err
}

// folder returns the folder that a variable names, or else its usual place in the user's home.
func (s System) folder(variable string, usual ...string) string {
	if dir := s.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.UserHome, filepath.Join(usual...))
}

// settings names a path in the folder where the system's programs keep their settings.
func (s System) settings(names ...string) string {
	root := s.folder("XDG_CONFIG_HOME", ".config")
	switch s.OS {
	case "darwin":
		root = filepath.Join(s.UserHome, "Library", "Application Support")
	case "windows":
		root = s.folder("APPDATA", "AppData", "Roaming")
	}
	return filepath.Join(root, filepath.Join(names...))
}

func (s System) localAppData() string { return s.folder("LOCALAPPDATA", "AppData", "Local") }

// Installer installs one Pillion home.
type Installer struct {
	System
	// Binary is the absolute path of the pillion program.
	Binary string
	// Data is Pillion's data folder.
	Data string
	// Env holds the variables that lead Binary to its home. Browsers, services and clients inherit none.
	Env    map[string]string
	DryRun bool
	// Changes lists what was done, or in a dry run what would be.
	Changes []Change
}

// Change is one thing that was altered.
type Change struct {
	// Verb is "create", "update" or "remove".
	Verb, What, Where string
}

// change notes a change, and makes it unless this is a dry run.
func (in *Installer) change(verb, what, where string, apply func() error) error {
	if !in.DryRun {
		if err := apply(); err != nil {
			return err
		}
	}
	// Browsers may share a manifest, which a dry run would otherwise list for each.
	if !in.changed(where) {
		in.Changes = append(in.Changes, Change{verb, what, where})
	}
	return nil
}

func (in *Installer) changed(where string) bool {
	return slices.ContainsFunc(in.Changes, func(change Change) bool { return change.Where == where })
}

// registryHolds reports whether a value under HKCU is that path or command line. A key's default value has no name.
func (s System) registryHolds(key, name, want string) bool {
	read := readRegistry
	if s.fakeRegistry != nil {
		read = s.fakeRegistry
	}
	return strings.EqualFold(read(key, name), want)
}

func (in *Installer) changeRegistry(verb, what, action, key string, args ...string) error {
	return in.change(verb, what, key, func() error {
		_, err := in.Run("reg", slices.Concat([]string{action, key}, args, []string{"/f"})...)
		return err
	})
}

// write makes a file hold data, unless it does already.
func (in *Installer) write(what, path string, data []byte, mode os.FileMode) error {
	if hasContent(path, data, mode) {
		return nil
	}
	return in.change(verbFor(path), what, path, func() error { return files.Write(path, data, mode) })
}

// remove deletes a file, or a folder of Pillion's own.
func (in *Installer) remove(what, path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return in.change("remove", what, path, func() error { return os.RemoveAll(path) })
}

func hasContent(path string, data []byte, mode os.FileMode) bool {
	info, err := os.Stat(path)
	if err != nil || (runtime.GOOS != "windows" && info.Mode()&0o100 != mode&0o100) {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, data)
}

func verbFor(path string) string {
	if exists(path) {
		return "update"
	}
	return "create"
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
