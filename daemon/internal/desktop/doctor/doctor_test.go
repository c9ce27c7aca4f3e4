package doctor

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestEachBrokenLinkIsNamedWithAFix(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	const profile = ".config/chromium/Default/"
	for _, c := range []struct{ file, content, want string }{
		{"home/config.toml", "port = true", `broken Config .*port`},
		{"home/config.toml", fmt.Sprint("port = ", taken.Addr().(*net.TCPAddr).Port), `note Port \d+ is taken`},
		{"home/install.json", "{", `broken Install .*damaged`},
		{"home/launch.sh", "", `broken Native host Chromium: .*launch.sh is missing`},
		{"pillion", "", `broken Native host .*which is gone(.|\n)*broken Cursor .*which is gone`},
		{".config/chromium/NativeMessagingHosts/" + protocol.NativeHost + ".json", "{}", `broken Native host .*damaged`},
		{"home/extension/page.js", "", `broken Extension its files are missing`},
		{profile + "Preferences", `{"extensions": {"ui": {"developer_mode": false}}}`, `broken Developer mode off`},
		{profile + "Secure Preferences", `{"extensions": {"settings": {"` + extension.ID + `": {}}}}`, `broken Developer mode off`},
		{".cursor/mcp.json", "{", `broken Cursor .*not valid JSON`},
		{".cursor/mcp.json", `{"mcpServers": {"pillion": {"command": "pillion"}}}`, `broken Cursor .*absolute path`},
	} {
		root := t.TempDir()
		put := func(name, content string) error {
			return files.Write(filepath.Join(root, name), []byte(content), 0o700)
		}
		home, _ := config.HomeAt(filepath.Join(root, "home"))
		setup := &installer.Installer{Binary: filepath.Join(root, "pillion"), Data: home.Data, System: installer.System{
			OS: "linux", UserHome: root, Getenv: func(string) string { return "" }, Has: func(string) bool { return false },
			Run: func(string, ...string) (string, error) { return "", errors.ErrUnsupported },
		}}
		err := errors.Join(
			put("pillion", "x"), put("home/config.toml", "port = 0"), put(".cursor/mcp.json", "{}"),
			put(profile+"Local Extension Settings/"+extension.ID+"/LOG", "x"), setup.InstallHost(""), setup.InstallClients(), put(c.file, c.content),
		)
		if c.content == "" {
			err = errors.Join(err, os.Remove(filepath.Join(root, c.file)))
		}
		if err != nil {
			t.Fatal(err)
		}
		var report string
		for _, finding := range (Doctor{Home: home, Client: control.NewClient(home), Setup: setup}).Examine(t.Context()) {
			report += fmt.Sprintln(finding.Health, finding.Check, finding.Message)
			if finding.Health == protocol.HealthBroken && finding.Fix == "" {
				t.Errorf("%v has no fix", finding)
			}
		}
		if !regexp.MustCompile(c.want).MatchString(report) {
			t.Errorf("with %s as %q, want %s in:\n%s", c.file, c.content, c.want, report)
		}
	}
}

func TestALargeFolderOfRecordsIsPointedOut(t *testing.T) {
	home, _ := config.HomeAt(t.TempDir())
	report := home.Path("tasks", "one", "report.html")
	if err := errors.Join(files.Write(report, nil, 0o600), os.Truncate(report, 2.5e9)); err != nil {
		t.Fatal(err)
	}
	e := &checkRun{Doctor: Doctor{Home: home, Thorough: true}}
	if e.records(); !regexp.MustCompile(`note they take 2.5 GB.*tasks`).MatchString(fmt.Sprint(e.findings)) {
		t.Errorf("found %v", e.findings)
	}
}

func TestEachDamagedStateFileIsNamed(t *testing.T) {
	for _, name := range []string{
		"grants.json", "secrets.json", "tokens.json", "clients.json", "paused.json", "tray.json", "profiles.json",
		"search-sites.json", "plugin-grants.json", "plugin-data/notes.json",
	} {
		for _, content := range []string{`{"version":1,"da`, "", `{"version":1,"data":"text"}`, `{"version":99}`} {
			home, _ := config.HomeAt(t.TempDir())
			if err := files.Write(home.Path(name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			e := &checkRun{Doctor: Doctor{Home: home, Thorough: true}}
			if e.stateFiles(); len(e.findings) != 1 || !strings.Contains(e.findings[0].Message, home.Path(name)) {
				t.Errorf("with %s as %q, found %v", name, content, e.findings)
			}
		}
	}
}
