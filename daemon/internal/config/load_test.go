package config

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const sample = `port = 9000
profile = "Zoë’s work"
idle_detach = "5m"
[policy]
approvals = "sites"
cli_approvals = false
deny = ["bank.example", "xn--bcher-kva.example"]
upload_dirs = ["~/Scans"]
[[policy.checkpoint]]
element = "finish"
[plugins]
auto_load = false
[plugins.Hello]
priority = 7
options = { Greeting = "Hi" }
`

func homeWith(t testing.TB, text string) Home {
	t.Helper()
	home, _ := HomeAt(t.TempDir())
	if err := os.WriteFile(home.ConfigFile(), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	userHome, _ := os.UserHomeDir()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	for name, text := range map[string]string{
		"clean":          sample,
		"BOM and CRLF":   "\uFEFF" + swap("\n", "\r\n"),
		"a pasted block": "```toml\n" + sample + "```",
		"UTF-16":         utf16,
		"letter case":    swap("port", "Port", "[policy]", "[POLICY]", "[policy.", "[POLICY.", "sites", "Sites", "false", "False", "bank", "Bank"),
		"other spelling": swap("idle_detach", "idle-detach", "auto_load", "autoLoad", "5m", "5 minutes", "9000", `"9000"`, "false", `"no"`),
		"stray spaces":   swap(" = ", "\u00a0=\t ", "\n", "  \n ", "sites", " sites ", `"bank`, `" bank`),
		"smart quotes":   swap(`"Zoë’s work"`, "“Zoë’s work”", `"sites"`, "‘sites’"),
		"pasted sites":   swap("bank.example", "https://bank.example/", "xn--bcher-kva", "*.Bücher"),
		"a list of one":  swap(`["~/Scans"]`, `"$HOME/Scans/"`),
	} {
		t.Run(name, func(t *testing.T) {
			home := homeWith(t, text)
			want := Default()
			want.Port, want.Profile, want.IdleDetach.Duration = 9000, "Zoë’s work", 5*time.Minute
			want.Policy = Policy{
				LeakCheck: true, Approvals: ApprovalsSites, Wait: want.Policy.Wait, Deny: []string{"bank.example", "xn--bcher-kva.example"},
				UploadDirs: []string{filepath.Join(userHome, "Scans")}, Checkpoints: []Condition{{Element: "finish"}},
			}
			want.Plugins = Plugins{Directory: home.Plugins(), Each: map[string]Plugin{"Hello": {Priority: new(7), Options: map[string]any{"Greeting": "Hi"}}}}
			if got, err := Load(home); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
			}
		})
	}
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"\n[policy]\ndney = []":                     `line 3: .*"policy.dney"; did you mean "deny"`,
		"deny = ['a.example']":                      `line 1: .*move it under \[policy\]`,
		"[policy]\nport = 1":                        `line 2: .*top of the file`,
		"[polcy]\n":                                 `line 1: .*did you mean "policy"`,
		"[policy]\napprovals = off":                 `line 2: .*approvals = "off"`,
		"[policy]\napprovals = 'never'":             `line 2: policy.approvals is "never"; use "off"`,
		"[policy]\nwait = 45":                       `line 2: .*with its unit`,
		"port = 70000":                              `line 1: .*1 to 65535`,
		"port = 1\nPORT = 2":                        `line \d: .*keep only one`,
		"port = 1\nport = 2":                        `line 2: .*keep only one`,
		"profile = 'Zo\xeb'":                        `line 1: .*save the file as UTF-8`,
		"version = 2":                               `line 1: .*update Pillion`,
		"policy = 1":                                `line 1: .*write \[policy\]`,
		"[policy]\ndeny = ['a.example, b.example']": `line 2: .*each site by itself`,
		"[policy]\nallow = ['a.example/docs']":      `line 2: .*write "a.example"`,
		"[policy]\nallow = [' ']":                   `line 2: .*not a host name`,
		"[policy]\nupload_dirs = [\"C:\\Users\"]":   `line 2: .*single quotes`,
		"[policy]\nupload_dirs = [\"C:\\temp\"]":    `line 2: .*single quotes`,
		"[plugins.hello]\n\nenable = true":          `line 3: .*did you mean "enabled"`,
		"[[policy.checkpoint]]\nurl = 'a'\n[[policy.checkpoint]]\nurl = '('": `line 3: .*not a regular expression`,
		strings.Repeat("# filler\n", 200_000):                                `over the limit of 1 MiB`,
	} {
		_, err := Load(homeWith(t, text))
		if err == nil || !regexp.MustCompile(`config\.toml.*`+want).MatchString(err.Error()) {
			t.Errorf("%.80q gave %v; want %s", text, err, want)
		}
	}
}

func TestABadSaveKeepsTheEarlierSettings(t *testing.T) {
	home := homeWith(t, "port = 1")
	live, err := NewLive(home, func(*Config) {})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	loaded := make(chan error, 8)
	if err := live.Follow(ctx, func(err error) { loaded <- err }); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		text string
		port int
		bad  bool
	}{{"port = 2", 2, false}, {"port = two", 2, true}, {"port = 3", 3, false}} {
		if err := os.WriteFile(home.ConfigFile(), []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		for live.Current().Port != step.port || (live.Problem() != nil) != step.bad {
			select {
			case <-loaded:
			case <-ctx.Done():
				t.Fatalf("after %q the port is %d and the problem is %v", step.text, live.Current().Port, live.Problem())
			}
		}
	}
}

// checkDecode holds for any text: it decodes, or the error is short and names the file.
func checkDecode(t *testing.T, text string) {
	if _, err := decodeText("config.toml", text, Default()); err != nil && (!strings.HasPrefix(err.Error(), "config.toml") || len(err.Error()) > 3000) {
		t.Fatalf("%q gave %v", text, err)
	}
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"[", "]", "[[", `"`, "“", "=", "\n", ".", "{", `\`, "\x00", "\xff", "TRUE", "1979-05-27", "nan", ""}
	for range 3000 {
		text := sample
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) - 3)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at+random.IntN(3):]
		}
		checkDecode(t, text)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Fuzz(checkDecode)
}

func FuzzNormalHost(f *testing.F) {
	for _, site := range []string{"Example.com.", "*.bücher.de", "http://[::1]/", "10.0.0.1", "a_b.example", "\x8e0"} {
		f.Add(site)
	}
	f.Fuzz(func(t *testing.T, site string) {
		if host, err := NormalHost(site); err == nil {
			if again, err := NormalHost(host); again != host {
				t.Fatalf("%q gives %q, and that gives %q, %v", site, host, again, err)
			}
		}
	})
}
