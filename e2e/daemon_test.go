package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestOneDaemonPerHome(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	if d.Run("serve").Match(`already runs.*pillion stop`).OK() {
		t.Error("a second daemon exited with 0")
	}
	d.MustRun("status").Match(`is running`, `No browser is connected`)
	d.MustRun("status", "--json").Match(`"browsers": \[\]`, `"clients": \[\]`, `"paused": false`)
	if info, err := os.Stat(filepath.Join(d.Home, "control.sock")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the socket is not private: %v, %v", info, err)
	}
	d.MustRun("stop").Match(`has stopped`)
	if d.Run("status").Match(`not running`).OK() {
		t.Error("status succeeded with no daemon")
	}
	d.MustRun("stop").Match(`not running`)
	d.MustRun("logs").Match(`the daemon started`)
	d.StartDaemon()
	d.KillDaemon()
	d.StartDaemon()

	if err := os.Remove(filepath.Join(d.Home, "control.sock")); err != nil {
		t.Fatal(err)
	}
	desktop.Eventually(t, "the unreachable daemon to make way", func() bool { return d.Run("tools").OK() })
}

func TestMisuseShowsTheUsage(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	for _, args := range []string{"token create", "token destroy", "status --jsn"} {
		if code := d.Run(strings.Fields(args)...).Match(`Usage: pillion `).Code; code != 2 {
			t.Errorf("pillion %s exited with %d", args, code)
		}
	}
	d.MustRun("--version").Match(`pillion version \d+\.\d+`)
	d.MustRun("completion", "bash").Match(`complete .*pillion`)
}

func TestClientsThatStartAtOnceShareOneDaemon(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	clients := []*desktop.Client{d.Client(), d.Client(), d.Client()}
	desktop.Eventually(t, "three clients", func() bool { status, _ := d.TryStatus(); return len(status.Clients) == 3 })
	if starts := strings.Count(d.Log(), "the daemon started"); starts != 1 {
		t.Errorf("%d daemons started", starts)
	}
	clients[0].Close()
	if err := clients[1].Cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	desktop.Eventually(t, "two clients to leave", func() bool { return len(d.Status().Clients) == 1 })
	d.MustRun("status").Match(`Client: e2e \(stdio`)
}

func TestAHomeTooLongForASocket(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	d.Home = filepath.Join(d.Root, strings.Repeat("long näme ", 15)+"home")
	desktop.WriteFile(t, d.ConfigFile(), "port = 0")
	d.MustRun("tools").Match(`browser_navigate +read`)
	d.MustRun("stop").Match(`has stopped`)
}

func TestATakenPort(t *testing.T) {
	squatter, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = squatter.Close() }()
	taken := squatter.Addr().(*net.TCPAddr).Port
	d := desktop.New(t, desktop.Options{Settings: fmt.Sprint("port = ", taken), NoBrowser: true})
	if port := d.Status().Port; port == taken || port == 0 {
		t.Fatalf("the daemon is on port %d", port)
	}
	d.Token("editor")
	d.MustRun("stop")
	// Moving now would send the token to whoever has the port.
	d.Run("serve").Match(fmt.Sprintf(`port %d is taken.*config\.toml`, taken))
	d.Client().Refused("browser_snapshot", nil).Match(`Nothing was done.*is taken`)
}

func TestABadSettingIsNamedEverywhere(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	const problem = `config\.toml, line 3: .*did you mean "deny"`
	desktop.WriteFile(t, d.ConfigFile(), "port = 0\n[policy]\ndney = []")
	desktop.Eventually(t, "the daemon to notice", func() bool { return d.Status().ConfigProblem != "" })
	d.MustRun("status").Match(`earlier settings stay in force`, problem)
	d.MustRun("stop")
	d.Run("serve").Match(problem)
	client := d.Client()
	if client.Tools()["browser_navigate"] == nil {
		t.Error("the tools are not listed")
	}
	client.Refused("browser_snapshot", nil).Match(problem)

	desktop.WriteFile(t, d.ConfigFile(), "port = 0")
	client.Refused("browser_snapshot", nil).Match(`pillion doctor`).Lacks(`config\.toml`)
}

func TestCallFromAShell(t *testing.T) {
	d := desktop.Shared(t)
	site := d.Agent(t).Site
	d.MustRun("call", "browser_navigate", fmt.Sprintf(`{"url": %q}`, site.Page("<h1>First</h1>")), "--as", "one")
	piped := d.Command("call", "browser_navigate", "-", "--as", "two")
	piped.Stdin = strings.NewReader(fmt.Sprintf("\uFEFF{\"url\": %q}\r\n", site.Page("<h1>Second</h1>")))
	d.RunCommand(piped).Match(`heading "Second"`)
	d.MustRun("call", "browser_snapshot", "--as", "one").Match(`heading "First"`)
	d.MustRun("call", "browser_take_screenshot", "--as", "one").Match(`Image: .*output.image-\w+\.(png|jpg)`)
	d.MustRun("tools", "browser_click").Match(`"target"`)
	for _, bad := range [][]string{
		{"browser_click", `{target: e1}`, `not a JSON object`},
		{"browser_click", `{"target": {"ref": 5}}`, `target.*string`},
		{"browser_clack", `{}`, `no tool named "browser_clack"`},
	} {
		if d.Run("call", bad[0], bad[1]).Match(bad[2]).OK() {
			t.Errorf("%q exited with 0", bad[:2])
		}
	}
}
