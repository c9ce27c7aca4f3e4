package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kardianos/service"

	"github.com/pillion-mcp/pillion/internal/files"
)

// fakeDesktop stands in for a system's registry, scheduler and service manager, over a real temporary home.
type fakeDesktop struct {
	t          *testing.T
	os, home   string
	registered map[string]string
}

func newFakeDesktop(t *testing.T, system string, folders ...string) *fakeDesktop {
	d := &fakeDesktop{t, system, filepath.Join(t.TempDir(), "Zoë O'Neil & 100% {{co}}"), map[string]string{}}
	d.put("bin/pillion", "")
	for _, folder := range folders {
		must(t, os.MkdirAll(d.path(folder), 0o700))
	}
	return d
}

func (d *fakeDesktop) path(name string) string { return filepath.Join(d.home, name) }

func (d *fakeDesktop) put(name, content string) {
	must(d.t, files.Write(d.path(name), []byte(content), 0o640))
}

func (d *fakeDesktop) installer() *Installer {
	in := &Installer{Binary: d.path("bin/pillion"), Data: d.path("data"), Env: map[string]string{homeVariable: d.path("data")}}
	in.System = System{
		OS: d.os, UserHome: d.home, Run: d.run, Has: func(string) bool { return false },
		Getenv: func(name string) string { return map[string]string{"USERNAME": "Zoë", "USERDOMAIN": "PC"}[name] },
		Manage: func(*service.Config) (Service, error) {
			path, content := in.definition()
			return fakeService{path: path, content: content}, nil
		},
		fakeRegistry: func(key, _ string) string { return d.registered[key] },
	}
	return in
}

func (d *fakeDesktop) run(program string, args ...string) (string, error) {
	after := func(flag string) string { return args[slices.Index(args, flag)+1] }
	switch program + " " + args[0] {
	case "reg add":
		d.registered[args[1]] = after("/d")
	case "reg delete":
		delete(d.registered, args[1])
	case "schtasks /Create":
		d.registered[after("/TN")] = after("/XML")
	case "schtasks /Delete":
		delete(d.registered, after("/TN"))
	}
	return "", nil
}

// tree returns every file's content by its path in the home.
func (d *fakeDesktop) tree() map[string]string {
	contents := map[string]string{}
	must(d.t, fs.WalkDir(os.DirFS(d.home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			raw, _ := os.ReadFile(d.path(name))
			contents[name] = string(raw)
		}
		return err
	}))
	return contents
}

type fakeService struct {
	Service
	path    string
	content []byte
}

func (s fakeService) Install() error   { return files.Write(s.path, s.content, 0o644) }
func (s fakeService) Uninstall() error { return os.Remove(s.path) }
func (s fakeService) Stop() error      { return nil }

func installAll(in *Installer) error {
	return errors.Join(in.InstallHost(""), in.InstallService(), in.InstallTray(), in.InstallClients())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
