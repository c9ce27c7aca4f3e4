package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// offlineDesktop has no daemon. Its throwaway browsers stay on loopback, and put their folders in temp.
func offlineDesktop(t *testing.T) (d *desktop.Desktop, temp string) {
	desktop.Need(t, "/proc/self/stat", "Linux")
	browser, err := throwaway.Find()
	if err != nil {
		t.Fatal(err)
	}
	temp, remove, err := throwaway.Folder()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(remove)
	launcher := filepath.Join(t.TempDir(), "browser")
	script := "#!/bin/sh\nexec '" + browser + "' '" + strings.Join(desktop.LoopbackOnly(), "' '") + "' \"$@\"\n"
	if err := os.WriteFile(launcher, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return desktop.New(t, desktop.Options{NoDaemon: true, Policy: `approvals = "sites"`, Env: []string{"TMPDIR=" + temp, "PILLION_BROWSER=" + launcher}}), temp
}

func awaitNothingLeft(t *testing.T, temp string, family []desktop.Process) {
	t.Helper()
	desktop.Eventually(t, "the processes to end", func() bool {
		return len(desktop.Processes(func(p desktop.Process) bool {
			return strings.Contains(p.Line, temp+"/") || slices.ContainsFunc(family, func(member desktop.Process) bool { return member.PID == p.PID })
		})) == 0
	})
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestIsolatedLeavesNothingBehind(t *testing.T) {
	for _, end := range []string{"stdin closes", "killed"} {
		t.Run(end, func(t *testing.T) {
			d, temp := offlineDesktop(t)
			agent := d.Agent(t, "--isolated", "--headless")
			agent.Open(`<button onclick="say('bought')">Buy now</button>`)
			agent.Click(`button "Buy now"`)
			agent.Site.Heard("bought")
			if _, running := d.TryStatus(); running {
				t.Error("the user's own daemon was started")
			}
			family := desktop.Family(agent.Cmd.Process.Pid)
			if end == "killed" {
				_ = agent.Cmd.Process.Kill()
			}
			agent.Close()
			awaitNothingLeft(t, temp, family)
		})
	}
}

func TestIsolatedWithNoBrowserSaysWhatToDo(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoDaemon: true, Env: []string{"PILLION_BROWSER=no-such-browser"}})
	d.Client("--isolated").Refused("browser_snapshot", nil).Match(`PILLION_BROWSER is "no-such-browser"`)
}

func TestDemo(t *testing.T) {
	d, temp := offlineDesktop(t)
	d.MustRun("demo", "--headless").Match(`performed search for 'helmet'`, `link "Nightjar full-face helmet"`, `\$289\.00`, `One call, \d+ ms`)
	awaitNothingLeft(t, temp, nil)
}

// Claude Desktop's bundle sets PILLION_BUNDLE, which its tasks' private daemons inherit.
func TestAThrowawayRegistersNoNativeHost(t *testing.T) {
	d, _ := offlineDesktop(t)
	user, private := t.TempDir(), t.TempDir()
	desktop.WriteFile(t, user+"/.config/chromium/Local State", "{}")
	server := d.Command("mcp", "--isolated", "--headless", "--private-home", private)
	server.Env = append(server.Env, "HOME="+user, "XDG_CONFIG_HOME=", "PILLION_BUNDLE=1")
	agent := desktop.ConnectAs(t, "claude-ai", server)
	agent.Must("browser_tabs", desktop.Args{"action": "list"})
	for _, pattern := range []string{user + "/.config/*", private + "/profile"} {
		if found, _ := filepath.Glob(pattern + "/NativeMessagingHosts/*"); len(found) > 0 {
			t.Errorf("registered %s", found)
		}
	}
}

func TestIsolatedOpensACrashedBrowserAgain(t *testing.T) {
	d, _ := offlineDesktop(t)
	agent := d.Agent(t, "--isolated", "--headless")
	agent.Open(`<h1>Before</h1>`)
	for _, process := range desktop.Family(agent.Cmd.Process.Pid) {
		if process.Parent == agent.Cmd.Process.Pid && strings.Contains(process.Line, "--remote-debugging-pipe") {
			browser, _ := os.FindProcess(process.PID)
			_ = browser.Kill()
			desktop.Eventually(t, "the browser to be gone", func() bool { return browser.Signal(syscall.Signal(0)) != nil })
		}
	}
	agent.Refused("browser_click", desktop.Args{"target": "h1"})
	agent.Open(`<h1>After</h1>`).Match(`heading "After"`)
}
