package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// standIn writes a shell script in the place of one of the system's programs.
func standIn(t *testing.T, path, script string) {
	if err := os.Chmod(desktop.WriteFile(t, path, "#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

// ownUser is an environment in which doctor finds neither the real user's clients nor their keyring.
func ownUser(t *testing.T) []string {
	return append([]string{"HOME=" + t.TempDir(), "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME="}, desktop.NoSession...)
}

// newcomer is a user with nothing installed, whose environment holds nothing of this machine's.
type newcomer struct {
	*desktop.Desktop
	home, program, tools string
}

func arrive(t *testing.T) newcomer {
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	home := filepath.Join(d.Root, "Zoë O'Neil 5% $x")
	n := newcomer{d, home, filepath.Join(home, "pillion"), filepath.Join(d.Root, "tools")}
	desktop.WriteFile(t, n.home+"/.config/pillion/config.toml", "port = 0\n")
	desktop.WriteFile(t, n.home+"/.config/chromium/Local State", "{}")
	if said, err := exec.Command("cp", desktop.Binary(t), n.program).CombinedOutput(); err != nil {
		t.Fatal(string(said))
	}
	t.Cleanup(func() { n.run("stop") })
	return n
}

func (n newcomer) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = "/", append([]string{"HOME=" + n.home, "PATH=" + n.tools}, desktop.NoSession...)
	return cmd
}

func (n newcomer) run(args ...string) desktop.Output {
	return n.RunCommand(n.command(n.program, args...))
}

func TestInstallFromFirstRunToPurge(t *testing.T) {
	n := arrive(t)
	const original = "{\n  // mine\n  \"theme\": \"dark\"\n}\n"
	claude := desktop.WriteFile(t, n.home+"/.config/Claude/claude_desktop_config.json", original)
	cursor := desktop.WriteFile(t, n.home+"/.cursor/mcp.json", "{oops")
	data := n.home + "/.local/share/pillion"

	n.run("install", "--dry-run").Match(`Would create the entry for Claude Desktop`)
	if _, err := os.Stat(data); err == nil {
		t.Fatal("the dry run wrote something")
	}
	if n.run("install").Match(`Created the native host for Chromium`, `no service manager`, `Load unpacked`, `Cursor.*left untouched.*line 1`).OK() {
		t.Error("an install that skipped a client claims success")
	}
	desktop.WriteFile(t, cursor, "")
	n.run("install").Match(`Created the entry for Cursor`, `a shell \(Cursor\).*cli_approvals = false`)
	n.run("install").Match(`Nothing to change`)
	n.run("doctor").Match(`Claude Desktop +set up, but it has never connected`, `BROKEN +Extension +no browser has loaded it`)

	var settings struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	if raw, _ := os.ReadFile(cursor); json.Unmarshal(raw, &settings) != nil {
		t.Fatalf("wrote %s", raw)
	}
	entry := settings.McpServers["pillion"]
	client := desktop.ConnectAs(t, "cursor-vscode", n.command(entry.Command, entry.Args...))
	desktop.Eventually(t, "doctor to see the client", func() bool { return strings.Contains(n.run("doctor").Stdout, "last connected") })
	client.Close()

	n.run("tray").Match(`no D-Bus session`)
	n.run("uninstall").Match(`Removed the entry for Claude Desktop`, `Removed the skill`, `data stay`)
	if raw, _ := os.ReadFile(claude); string(raw) != original || n.run("status").OK() {
		t.Errorf("the daemon still runs, or the settings became %q", raw)
	}
	n.run("uninstall", "--purge").Match(`Removed Pillion's folder`)
	if _, err := os.Stat(data); err == nil {
		t.Error("the data is still there")
	}
}

// A test cannot count on a user's systemd, so a script takes the orders and systemd's own checker reads the unit.
func TestTheSystemdUnit(t *testing.T) {
	desktop.Need(t, "systemd-analyze", "systemd")
	n := arrive(t)
	orders := filepath.Join(n.Root, "orders")
	standIn(t, n.tools+"/systemctl", `echo "$*" >> `+orders+`
case $1 in
start) "$HOME/pillion" service supervise >/dev/null 2>&1 & ;;
is-active) "$HOME/pillion" status >/dev/null && echo active ;;
esac`)
	n.run("install").Match(`Created the service`)
	verify := n.command("systemd-analyze", "--user", "verify", n.home+"/.config/systemd/user/pillion.service")
	verify.Env = append(verify.Env, "XDG_RUNTIME_DIR="+n.Root)
	if verdict := n.RunCommand(verify); !verdict.OK() || strings.Contains(verdict.Stderr, "pillion.service") {
		t.Errorf("systemd says: %s", verdict.Stderr)
	}

	var status desktop.Status
	n.run("status", "--json").JSON(&status)
	if daemon, err := os.FindProcess(status.PID); err != nil || daemon.Kill() != nil {
		t.Fatal("cannot crash the daemon")
	}
	desktop.Eventually(t, "the supervisor to start another", func() bool { return n.run("service", "status").OK() })
	n.run("doctor").Match(`ok +Service +running`)
	n.run("service", "stop").Match(`is stopped`)
	n.run("service", "start").Match(`is running`, `starts at login`)
	n.run("uninstall").Match(`Removed the service`)
	given, _ := os.ReadFile(orders)
	for _, order := range []string{"enable", "start", "stop", "disable"} {
		if !strings.Contains(string(given), order+" --user pillion.service") {
			t.Errorf("%s is not among the orders:\n%s", order, given)
		}
	}
}

// bundledServer is the command that an unpacked bundle's manifest names. Like Claude Desktop on macOS, it drops the program's mode.
func (n newcomer) bundledServer(t *testing.T, folder string) *exec.Cmd {
	var manifest struct {
		Server struct {
			Config struct {
				Command string
				Args    []string
				Env     map[string]string
			} `json:"mcp_config"`
		}
	}
	raw, err := os.ReadFile(folder + "/manifest.json")
	text := strings.ReplaceAll(string(raw), "${__dirname}", folder)
	if err := errors.Join(err, json.Unmarshal([]byte(text), &manifest), os.Chmod(folder+"/server/pillion", 0o600)); err != nil {
		t.Fatal(err)
	}
	config := manifest.Server.Config
	server := n.command(config.Command, config.Args...)
	for name, value := range config.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	return server
}

func TestThePackages(t *testing.T) {
	desktop.Need(t, "dpkg-deb", "dpkg")
	d := desktop.New(t, desktop.Options{NoDaemon: true})
	must := func(dir string, command ...string) desktop.Output {
		t.Helper()
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = dir, d.Command().Env
		output := d.RunCommand(cmd)
		if !output.OK() {
			t.Fatalf("%s: %s%s", command, output.Stdout, output.Stderr)
		}
		return output
	}
	packed := func(pattern string) string {
		found, _ := filepath.Glob(filepath.Join(d.Root, "dist", pattern))
		if len(found) != 1 {
			t.Fatalf("%s is %q", pattern, found)
		}
		return found[0]
	}
	must(desktop.Root(), "go", "run", "./installer/dist", "-out", d.Root+"/dist", "-targets", "linux/"+runtime.GOARCH, "-binary", desktop.Binary(t))
	must(d.Root+"/dist", "sha256sum", "--check", packed("SHA256SUMS")).Match(`extension.*zip: OK`, `tar.gz: OK`)

	must(d.Root, "dpkg-deb", "--info", packed("*.deb")).Match(`Package: pillion`)
	desktop.WriteFile(t, d.Root+"/system/var/lib/dpkg/status", "")
	must(d.Root, "dpkg", "--root", d.Root+"/system", "--log", d.Root+"/dpkg.log", "--force-not-root", "--force-bad-path", "--install", packed("*.deb"))
	must(d.Root, d.Root+"/system/usr/bin/pillion", "demo", "--headless").Match(`performed search`)

	mcpb := filepath.Join(desktop.Root(), "node_modules", ".bin", "mcpb")
	must(d.Root, mcpb, "unpack", packed("*.mcpb"), "bundle")
	must(d.Root, mcpb, "validate", "bundle/manifest.json")

	// The bundle has no install step, so its first call must lead the user to an extension that exists.
	n := arrive(t)
	server := n.bundledServer(t, d.Root+"/bundle")
	desktop.ConnectAs(t, "claude-ai", server).Refused("browser_snapshot", nil).Match(`Load unpacked.*pillion/extension`)
	n.run("doctor").Match(`ok +Native host +Chromium`, `no browser has loaded it`)
}
