// Package system tests the real binary where operating systems differ. It needs no browser, so it also runs under Wine.
package system

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

var disposable = flag.Bool("disposable", false, "also run the tests that change this user's registry")

func TestMain(m *testing.M) {
	testenv.OptIn(disposable, "Registry")
	desktop.Main(m)
}

func TestAClientStartsTheDaemonWhichOutlivesIt(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true, Env: desktop.NoSession})
	client := d.Client()
	client.Refused("browser_snapshot", nil).Match(`No browser has connected yet`)
	client.Close()
	first := d.Status().PID
	d.MustRun("service", "restart")
	if d.Status().PID == first {
		t.Error("the daemon was not restarted")
	}
	d.Run("serve").Match(`already runs`)
	d.Run("doctor").Match(`ok +Socket`, `ok +Port`)
	d.MustRun("token", "create", "ci")
	d.MustRun("token", "revoke", "ci")
	d.MustRun("stop").Match(`has stopped`)
	d.Run("status").Match(`not running`)
}

func TestTheSupervisorRestartsACrashedDaemonButNotAStoppedOne(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	supervisor := d.Command("service", "supervise")
	if err := supervisor.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = supervisor.Process.Kill() }()
	running := func() bool { return d.Run("status").OK() }
	desktop.Eventually(t, "the daemon to start", running)
	d.KillDaemon()
	desktop.Eventually(t, "the daemon to start again", running)
	d.MustRun("stop")
	if err := supervisor.Wait(); err != nil || running() {
		t.Errorf("the supervisor ended with %v, and the daemon runs: %t", err, running())
	}
}

func TestAPluginRunsInItsSandboxAndIsReplaced(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	folder := filepath.Join(d.Root, "links")
	d.MustRun("plugin", "new", "links")
	if err := os.Mkdir(filepath.Join(folder, "src"), 0o700); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		d.MustRun("plugin", "add", folder, "--yes")
		d.MustRun("call", "links_greet", `{"name": "Zoë"}`).Match(`Zoë`)
	}
	d.MustRun("plugin", "remove", "links")
}

func TestARunningProgramIsUpgradedByMovingItAside(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	program := filepath.Join(d.Root, filepath.Base(desktop.Binary(t)))
	content, err := os.ReadFile(desktop.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	startNewCopy := func() (pid int) {
		if err := os.WriteFile(program, content, 0o700); err != nil {
			t.Fatal(err)
		}
		cmd := d.Command("service", "restart")
		cmd.Path = program
		d.RunCommand(cmd).Match(`is running`)
		return d.Status().PID
	}
	old := startNewCopy()
	if err := os.Rename(program, program+".old"); err != nil {
		t.Fatal(err)
	}
	if startNewCopy() == old {
		t.Error("the old program still serves")
	}
}
