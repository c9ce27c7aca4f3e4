package installer

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEachClientsFileAsPeopleSaveIt(t *testing.T) {
	for file, table := range map[string]string{
		".gemini/settings.json": "mcpServers", ".codeium/windsurf/mcp_config.json": "mcpServers",
		".config/opencode/opencode.json": "mcp", ".config/opencode/opencode.jsonc": "mcp",
	} {
		clean := "{\n  // mine\n  \"" + table + "\": {\n    \"other\": {} /* kept */\n  }\n}\n"
		for _, original := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.Replace(clean, "{}", "{},", 1), ""} {
			d := newFakeDesktop(t, "linux")
			d.put(file, original)
			in := d.installer()
			must(t, in.InstallClients())
			if clients := in.Clients(); len(clients) != 1 || clients[0].File != d.path(file) || in.CheckClient(clients[0]) != nil {
				t.Errorf("%s became %q, and the clients are %v", file, d.tree()[file], clients)
			}
			if must(t, in.RemoveClients()); d.tree()[file] != original && original != "" {
				t.Errorf("%s went from %q to %q", file, original, d.tree()[file])
			}
		}
	}
}

func TestOpencodesEntryHasItsOwnShape(t *testing.T) {
	d := newFakeDesktop(t, "linux")
	d.put(".config/opencode/opencode.jsonc", `{}`)
	d.put(".config/opencode/opencode.json", `{"mcp": {"pillion": {"type": "local", "command": ["old", "mcp", "--profile", "Work"], "environment": {"A": "b"}, "enabled": false}}}`)
	in := d.installer()
	must(t, in.InstallClients())
	client := in.Clients()[0]
	entry, _ := client.place.Get([]byte(d.tree()[".config/opencode/opencode.json"]))
	want := map[string]any{
		"type": "local", "command": []any{in.Binary, "mcp", "--profile", "Work"}, "enabled": false,
		"environment": map[string]any{"A": "b", homeVariable: in.Data},
	}
	if err := in.CheckClient(client); !reflect.DeepEqual(entry, want) || !errors.Is(err, ErrDisabled) {
		t.Errorf("got %v and %v", entry, err)
	}
}

func TestEachClientsHTTPEntryIsLeftAlone(t *testing.T) {
	d := newFakeDesktop(t, "linux")
	d.put(".gemini/settings.json", `{"mcpServers": {"pillion": {"httpUrl": "http://127.0.0.1:7417/mcp"}}}`)
	d.put(".codeium/windsurf/mcp_config.json", `{"mcpServers": {"pillion": {"serverUrl": "http://127.0.0.1:7417/mcp"}}}`)
	d.put(".config/opencode/opencode.json", `{"mcp": {"pillion": {"type": "remote", "url": "http://127.0.0.1:7417/mcp"}}}`)
	d.put(".codex/config.toml", "[mcp_servers.pillion]\nurl = 'http://127.0.0.1:7417/mcp'\nbearer_token_env_var = 'TOKEN'\n")
	before, in := d.tree(), d.installer()
	in.Env = nil
	if must(t, errors.Join(in.InstallClients(), in.RemoveClients())); !maps.Equal(d.tree(), before) {
		t.Errorf("changed %v", in.Changes)
	}
}

func TestClaudeDesktopWithAnotherProvider(t *testing.T) {
	for _, c := range [][2]string{
		{"linux", ".config"}, {"darwin", support}, {"windows", "AppData/Local"}, {"windows", "AppData/Roaming"}, {"windows", msix + "/LocalCache/Roaming"},
	} {
		d := newFakeDesktop(t, c[0], c[1]+"/Claude-3p")
		must(t, d.installer().InstallClients())
		if !exists(d.path(c[1] + "/Claude-3p" + claudeFile)) {
			t.Errorf("%v has no entry", c)
		}
	}
}

func TestARunningClaudeDesktopIsNoticed(t *testing.T) {
	for system, dir := range map[string]string{"linux": ".config/Claude", "windows": "AppData/Roaming/Claude"} {
		d := newFakeDesktop(t, system, dir)
		in := d.installer()
		closed := in.MayLoseItsEntry(in.Clients()[0])
		d.put(dir+"/lockfile", "")
		must(t, os.Symlink(fmt.Sprint("my-host-", os.Getpid()), d.path(dir+"/SingletonLock")))
		running := in.MayLoseItsEntry(in.Clients()[0])
		must(t, in.InstallClients())
		if setUp := in.MayLoseItsEntry(in.Clients()[0]); closed || !running || setUp {
			t.Errorf("on %s: closed %t, running %t, set up already %t", system, closed, running, setUp)
		}
	}
}

func TestOnlyAnUneditedSkillIsReplacedOrRemoved(t *testing.T) {
	const path = ".agents/skills" + skillFile
	older := stamped("An older version.\n", "MARKER")
	for text, ours := range map[string]bool{
		older: true, "\ufeff" + strings.ReplaceAll(older, "\n", "\r\n"): true,
		"My own.": false, "": false, "Edited. " + older: false, older + "A line of mine.\n": false,
	} {
		for name, step := range map[string]func(*Installer) error{"install": (*Installer).InstallClients, "uninstall": (*Installer).RemoveClients} {
			d := newFakeDesktop(t, "linux", ".codex")
			in := d.installer()
			text := strings.Replace(text, "MARKER", in.marker(), 1)
			d.put(path, text)
			must(t, step(in))
			now, present := d.tree()[path]
			if kept := present && now == text; kept == ours || (ours && name == "install" && !strings.Contains(now, shellQuote(in.Launcher()))) {
				t.Errorf("%s turned %q into %q", name, text, now)
			}
		}
	}
}

func TestOpeningABrowser(t *testing.T) {
	for system, want := range map[string]string{
		"linux": "google-chrome-stable", "darwin": "open -a Google Chrome --args", "windows": "cmd /c start chrome",
	} {
		in := newFakeDesktop(t, system, layouts[system].folders...).installer()
		in.Has = func(program string) bool { return program == "google-chrome-stable" }
		if line, err := in.BrowserCommand(in.Browsers()[0], "Profile 1"); strings.Join(line, " ") != want+" --profile-directory=Profile 1" {
			t.Errorf("on %s: %q, %v", system, line, err)
		}
		var ran []string
		in.Run = func(_ string, args ...string) (string, error) { ran = args; return "", nil }
		if opened := in.OpenExtensionsPage() == "Chrome" && slices.Equal(ran, []string{"-a", "Google Chrome", "chrome://extensions"}); opened != (system == "darwin") {
			t.Errorf("on %s, the extensions page was opened with %q", system, ran)
		}
	}
}
