// Package clients has real MCP clients use Pillion, with a mock model on loopback. Run it with `make clients`.
package clients

import (
	"crypto/rand"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

var installed = flag.Bool("installed", false, "run the clients in node_modules")

func TestMain(m *testing.M) {
	testenv.OptIn(installed, "TestRealClients")
	desktop.Main(m)
}

const prompt = "Find the lamp in the shop, and save a note with its part number."

// client is how to run one client with no telemetry and no updates. MODEL stands for the mock's address.
type client struct {
	name string
	// program is a pattern in node_modules. Install scripts are off, so native programs stay in their platform's package.
	program string
	// file holds the user's own settings, to which `pillion install` adds.
	file, settings string
	env, args      []string
	use            func(request, tool string, arguments object) turn
}

var clients = []client{{
	name: "Claude Code", program: "@anthropic-ai/claude-code-*/claude",
	file: ".claude.json", settings: `{"hasCompletedOnboarding": true}`,
	env:  []string{"ANTHROPIC_BASE_URL=MODEL", "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
	args: []string{"-p", prompt, "--allowedTools", "mcp__pillion"},
	use: func(request, tool string, arguments object) turn {
		// It may send only a tool's name until the model asks for the rest.
		if name := "mcp__pillion__" + tool; !strings.Contains(request, `"name":"`+name+`"`) {
			return turn{tool: "ToolSearch", arguments: object{"query": "select:" + name}}
		}
		return turn{tool: "mcp__pillion__" + tool, arguments: arguments}
	},
}, {
	name: "Codex", program: ".bin/codex",
	file: ".codex/config.toml", settings: `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false

[model_providers.mock]
name = "Mock"
base_url = "MODEL/v1"
wire_api = "responses"
`,
	// With nobody to ask, it refuses a tool that is not approved beforehand.
	args: []string{"exec", "--skip-git-repo-check", "-c", `mcp_servers.pillion.default_tools_approval_mode="approve"`, prompt},
	use: func(_, tool string, arguments object) turn {
		return turn{tool: "exec", arguments: fmt.Sprintf("text(await tools.mcp__pillion__%s(%s))", tool, encode(arguments))}
	},
}, {
	name: "Gemini CLI", program: ".bin/gemini",
	file: ".gemini/settings.json", settings: `{
  // It allows comments.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`,
	env:  []string{"GOOGLE_GEMINI_BASE_URL=MODEL", "GEMINI_API_KEY=mock", "GEMINI_CLI_TRUST_WORKSPACE=true"},
	args: []string{"--model", "gemini-2.5-flash", "--allowed-mcp-server-names", "pillion", "--approval-mode", "yolo", "-p", prompt},
	use: func(_, tool string, arguments object) turn {
		arguments["wait_for_previous"] = true // It adds this to every schema.
		return turn{tool: "mcp_pillion_" + tool, arguments: arguments}
	},
}, {
	name: "opencode", program: "opencode-*-*/bin/opencode",
	file: ".config/opencode/opencode.jsonc", settings: `{
  // It allows comments.
  "model": "mock/mock",
  "autoupdate": false,
  "share": "disabled",
  "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "MODEL/v1", "apiKey": "mock"}, "models": {"mock": {}}}},
}`,
	env: []string{
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"npm_config_offline=true",
	},
	args: []string{"run", prompt},
	use: func(_, tool string, arguments object) turn {
		return turn{tool: "pillion_" + tool, arguments: arguments}
	},
}}

func TestRealClients(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, c.searchAndRunAScript)
	}
}

func (c client) searchAndRunAScript(t *testing.T) {
	home := t.TempDir()
	d := desktop.New(t, desktop.Options{Policy: `approvals = "risky"`, Env: append([]string{
		"HOME=" + home, "XDG_CONFIG_HOME=", "CLAUDE_CONFIG_DIR=", "CODEX_HOME=", "GEMINI_CLI_HOME=",
	}, desktop.NoSession...)})
	shop := openShop(t)
	mock := &model{use: c.use, shop: shop.URL}
	mock.start(t)
	desktop.WriteFile(t, filepath.Join(home, c.file), strings.ReplaceAll(c.settings, "MODEL", mock.URL))
	d.MustRun("install", "--no-service", "--user-data-dir", d.Profile).Match(`Created the entry for `+c.name, `Created the skill`, `Pillion is ready`)

	output := d.RunCommand(c.command(t, home, mock.URL))
	if !output.OK() || !strings.Contains(output.Stdout, "Done: "+shop.receipt) {
		t.Fatalf("exited with %d after %d requests:\n%s\n%s", output.Code, len(mock.heard()), output.Stdout, output.Stderr)
	}
	if got, want := shop.log(), []string{"search lamp", "note " + shop.part}; !slices.Equal(got, want) {
		t.Errorf("the shop got %q, want %q", got, want)
	}
	// Codex lists a skill's file, and the others its description.
	if first := mock.heard()[0]; !strings.Contains(first, "own logged-in Chrome from a shell") && !strings.Contains(first, "pillion/SKILL.md") {
		t.Error("the model was not told of the skill")
	}
	d.MustRun("doctor").Match(`ok +` + c.name + ` +last connected`)
	d.MustRun("uninstall").Match(`Removed the entry for `+c.name, `Removed the skill`)
}

// command has an environment with nothing of the user's but the PATH. Its proxy refuses any call to the outside.
func (c client) command(t *testing.T, home, modelURL string) *exec.Cmd {
	programs, _ := filepath.Glob(filepath.Join("node_modules", c.program))
	if len(programs) == 0 {
		t.Fatalf("%s is not in node_modules; run make clients", c.program)
	}
	program, _ := filepath.Abs(programs[0])
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("it tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	cmd := exec.Command(program, c.args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1"}
	for _, variable := range c.env {
		cmd.Env = append(cmd.Env, strings.Replace(variable, "=MODEL", "="+modelURL, 1))
	}
	return cmd
}

// shop is a site whose part number and receipt cannot be guessed.
type shop struct {
	*desktop.Site
	part, receipt string
	received      chan string
}

func openShop(t *testing.T) *shop {
	s := &shop{desktop.NewSite(t), "part-" + rand.Text()[:8], "receipt-" + rand.Text()[:8], make(chan string, 100)}
	const search = `<form role="search" action="/search"><input type="search" name="q" aria-label="Search"><button>Search</button></form>`
	s.Mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { desktop.SendPage(w, `<title>Shop</title>`+search) })
	s.Mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		s.received <- "search " + r.FormValue("q")
		desktop.SendPage(w, `<title>Results</title><main><h1>1 result for lamp</h1><ol><li><a href="/lamp">Desk lamp `+s.part+`</a></ol></main>`)
	})
	s.Mux.HandleFunc("GET /notes", func(w http.ResponseWriter, _ *http.Request) {
		desktop.SendPage(w, `<main><form method="post"><label>Part number <input name="part"></label><button>Save note</button></form></main>`)
	})
	s.Mux.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) {
		s.received <- "note " + r.FormValue("part")
		desktop.SendPage(w, `<main>Saved as `+s.receipt+`</main>`)
	})
	return s
}

// log returns the searches and notes that have reached the server.
func (s *shop) log() (entries []string) {
	for len(s.received) > 0 {
		entries = append(entries, <-s.received)
	}
	return entries
}
