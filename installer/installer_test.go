package installer

import (
	"encoding/xml"
	"errors"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	hostFile   = "/NativeMessagingHosts/dev.pillion.host.json"
	claudeFile = "/claude_desktop_config.json"
	skillFile  = "/pillion/SKILL.md"
	support    = "Library/Application Support/"
	msix       = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc"
)

var layouts = map[string]struct{ folders, written, registered []string }{
	"linux": {
		folders: []string{".config/google-chrome", ".config/BraveSoftware/Brave-Browser", ".config/vivaldi", ".config/Claude", ".config/Code"},
		written: []string{
			".config/google-chrome" + hostFile, ".config/BraveSoftware/Brave-Browser" + hostFile, ".config/vivaldi" + hostFile, ".config/Claude" + claudeFile,
			".config/Code/User/mcp.json", ".config/systemd/user/pillion.service", ".config/autostart/pillion-tray.desktop", "data/launch.sh",
		},
	},
	"darwin": {
		folders: []string{support + "Google/Chrome", support + "Microsoft Edge", support + "Claude", support + "Code"},
		written: []string{
			support + "Google/Chrome" + hostFile, support + "Microsoft Edge" + hostFile, support + "Claude" + claudeFile, support + "Code/User/mcp.json",
			"Library/LaunchAgents/dev.pillion.daemon.plist", "Library/LaunchAgents/dev.pillion.tray.plist", "data/launch.sh",
		},
	},
	"windows": {
		folders: []string{"AppData/Local/Google/Chrome/User Data", "AppData/Local/Microsoft/Edge/User Data", "AppData/Roaming/Claude", "AppData/Roaming/Code", msix},
		written: []string{
			"AppData/Roaming/Claude" + claudeFile, msix + "/LocalCache/Roaming/Claude" + claudeFile, "AppData/Roaming/Code/User/mcp.json",
			"data/dev.pillion.host.json", "data/launch.bat", "data/task.xml",
		},
		registered: []string{
			`HKCU\Software\Google\Chrome\NativeMessagingHosts\dev.pillion.host`, `HKCU\Software\Microsoft\Edge\NativeMessagingHosts\dev.pillion.host`,
			runKey, "Pillion for Zoë",
		},
	},
}

func TestInstallReinstallUninstall(t *testing.T) {
	for system, layout := range layouts {
		t.Run(system, func(t *testing.T) {
			d := newFakeDesktop(t, system, append(layout.folders, ".cursor", ".gemini", ".config/opencode", ".codeium/windsurf")...)
			d.put(".claude.json", `{"projects": {}}`)
			d.put(".codex/config.toml", "# mine\nmodel = 'x'")
			d.put("data/config.toml", "port = 1")
			before := d.tree()

			rehearsal := d.installer()
			rehearsal.DryRun = true
			must(t, installAll(rehearsal))
			if !maps.Equal(d.tree(), before) || len(d.registered) > 0 {
				t.Fatal("a dry run changed something")
			}
			in := d.installer()
			must(t, installAll(in))
			if !slices.Equal(in.Changes, rehearsal.Changes) {
				t.Errorf("did %v\nbut the dry run said %v", in.Changes, rehearsal.Changes)
			}
			checkInstalled(t, d, append(layout.written, ".cursor/mcp.json", ".claude.json.pillion.bak", "data/extension/worker.js",
				".gemini/settings.json", ".config/opencode/opencode.json", ".codeium/windsurf/mcp_config.json",
				".claude/skills"+skillFile, ".agents/skills"+skillFile, ".codeium/windsurf/skills"+skillFile), layout.registered)

			again := d.installer()
			if must(t, installAll(again)); len(again.Changes) > 0 {
				t.Errorf("a second install changed %v", again.Changes)
			}
			must(t, d.installer().Uninstall())
			after := d.tree()
			maps.DeleteFunc(after, func(name, _ string) bool { return strings.HasSuffix(name, ".bak") })
			if !maps.Equal(after, before) || len(d.registered) > 0 {
				t.Errorf("uninstall left %v and %v", after, d.registered)
			}
		})
	}
}

func checkInstalled(t *testing.T, d *fakeDesktop, written, registered []string) {
	t.Helper()
	tree, in := d.tree(), d.installer()
	for _, name := range written {
		if tree[name] == "" {
			t.Errorf("%s was not written", name)
		}
	}
	if got := slices.Sorted(maps.Keys(d.registered)); !slices.Equal(got, registered) {
		t.Errorf("registered %q", got)
	}
	for _, browser := range in.Browsers() {
		must(t, in.CheckHost(browser))
	}
	for _, client := range in.Clients() {
		must(t, in.CheckClient(client))
	}
	if !in.HasService() || !in.ServiceIsIntact() {
		t.Error("the service is not recognised")
	}
}

func TestAnotherHomesInstallIsLeftAlone(t *testing.T) {
	d := newFakeDesktop(t, "linux", layouts["linux"].folders...)
	must(t, installAll(d.installer()))
	other := d.installer()
	other.Data, other.Env = d.path("other"), map[string]string{homeVariable: d.path("other")}
	if must(t, other.Uninstall()); len(other.Changes) > 0 {
		t.Errorf("changed %v", other.Changes)
	}
}

func TestOddPathsSurviveEachFormat(t *testing.T) {
	in := newFakeDesktop(t, "linux").installer()
	var agent struct {
		Arguments []string `xml:"dict>array>string"`
	}
	_, plist := (&Installer{System: System{OS: "darwin"}, Binary: in.Binary}).definition()
	must(t, xml.Unmarshal(plist, &agent))
	var task struct {
		User      string `xml:"Principals>Principal>UserId"`
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	must(t, xml.Unmarshal([]byte(strings.Replace(in.taskDefinition(), "UTF-16", "UTF-8", 1)), &task))
	if !slices.Equal(agent.Arguments, []string{in.Binary, "service", "supervise"}) || strings.Contains(string(plist), "KeepAlive") || task.User != `PC\Zoë` || !strings.Contains(task.Arguments, `"`+in.Binary+`"`) {
		t.Errorf("got %q and %q", agent, task)
	}
	in.Binary = "printenv"
	said, err := exec.Command("sh", "-c", string(in.launcherScript()), "launch", homeVariable).Output()
	if string(said) != in.Data+"\n" {
		t.Errorf("the launcher set %q (%v)", said, err)
	}
}

func TestClientFilesBelongToTheUser(t *testing.T) {
	d := newFakeDesktop(t, "linux", ".cursor")
	d.put("dotfiles/mcp.json", `{"mcpServers": {"pillion": {"command": "old", "args": ["mcp", "--profile", "Work"], "env": {"A": "b"}}}}`)
	must(t, os.Symlink(d.path("dotfiles/mcp.json"), d.path(".cursor/mcp.json")))
	d.put(".claude.json", "{\n broken")
	in := d.installer()

	err := in.InstallClients()
	if err == nil || !strings.Contains(err.Error(), "line 2") || d.tree()[".claude.json"] != "{\n broken" {
		t.Errorf("the broken file gave %v", err)
	}
	if err := in.CheckClient(in.Clients()[0]); !errors.Is(err, ErrUnreadable) {
		t.Errorf("the check gave %v", err)
	}
	_, entry, _ := in.Clients()[1].read()
	want := map[string]any{"command": in.Binary, "args": []any{"mcp", "--profile", "Work"}, "env": map[string]any{"A": "b", homeVariable: in.Data}}
	info, _ := os.Stat(d.path("dotfiles/mcp.json"))
	if target, _ := os.Readlink(d.path(".cursor/mcp.json")); !reflect.DeepEqual(entry, want) || target == "" || info.Mode().Perm() != 0o640 {
		t.Errorf("got %v, link %q, mode %v", entry, target, info.Mode())
	}
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	d := newFakeDesktop(t, "linux", ".cursor")
	must(t, d.installer().InstallClients())
	d.put(".cursor/mcp.json", strings.Replace(d.tree()[".cursor/mcp.json"], `"pillion": {`, `"later": {}, "pillion": {`, 1))
	must(t, d.installer().Uninstall())
	if left := d.tree()[".cursor/mcp.json"]; !strings.Contains(left, "later") || strings.Contains(left, "pillion") {
		t.Errorf("left %s", left)
	}
}

func TestPurgeSparesWhatIsNotPillions(t *testing.T) {
	d := newFakeDesktop(t, "linux")
	d.put("data/config.toml", "x")
	d.put("data/thesis.odt", "x")
	foreign, err := d.installer().Purge(false, d.path("data"))
	if tree := d.tree(); err != nil || !slices.Equal(foreign, []string{"thesis.odt"}) || tree["data/thesis.odt"] == "" || tree["data/config.toml"] != "" {
		t.Errorf("got %v, %v and %v", foreign, err, tree)
	}
}

func TestWhatAClientSavesDuringTheInstallIsKept(t *testing.T) {
	d := newFakeDesktop(t, "linux")
	d.put(".claude.json", `{"saved": "just now"}`)
	in := d.installer()
	err := in.rewrite(in.Clients()[0], "create", []byte("{}"), []byte(`{"mcpServers": {}}`), true)
	if left := d.tree()[".claude.json"]; err == nil || !strings.Contains(left, "just now") {
		t.Errorf("got %v, and left %s", err, left)
	}
}

func TestTheUsersOwnFolderNamedExtensionIsKept(t *testing.T) {
	d := newFakeDesktop(t, "linux")
	d.put("data/extension/manifest.json", "mine")
	before := d.tree()
	err := d.installer().InstallHost("")
	if must(t, d.installer().Uninstall()); err == nil || !strings.Contains(err.Error(), "did not write") || !maps.Equal(d.tree(), before) {
		t.Errorf("got %v, and left %v", err, slices.Collect(maps.Keys(d.tree())))
	}
}
