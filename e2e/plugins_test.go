package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func pluginSource(body string) string {
	return `export default function (p: any) { const tool = (name, run) => p.tool({ name, description: 'A test.' }, run); ` + body + "\n}"
}

// writeTestPlugin writes a plugin named sample, with more fields for its manifest, and returns its folder.
func writeTestPlugin(t *testing.T, fields desktop.Args, body string) string {
	folder, all := t.TempDir(), desktop.Args{"name": "sample", "version": "1.0.0", "main": "main.ts"}
	maps.Copy(all, fields)
	text, _ := json.Marshal(all)
	desktop.WriteFile(t, filepath.Join(folder, "plugin.json"), string(text))
	desktop.WriteFile(t, filepath.Join(folder, "main.ts"), pluginSource(body))
	return folder
}

// installPlugin adds the plugin until the end of the test.
func installPlugin(t *testing.T, d *desktop.Desktop, folder string) {
	d = d.For(t)
	name := regexp.MustCompile(`(?m)^(\S+) \S+: running`).FindStringSubmatch(d.MustRun("plugin", "add", folder, "--yes").Stdout)[1]
	t.Cleanup(func() { d.MustRun("plugin", "remove", name) })
}

// childProcesses counts the daemon's children, where the system lists them in /proc.
func childProcesses(d *desktop.Desktop) (count int) {
	parent := fmt.Sprintf("\nPPid:\t%d\n", d.Status().PID)
	all, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range all {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), parent) {
			count++
		}
	}
	return count
}

func TestPluginCommands(t *testing.T) {
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	client := d.Client()
	client.Tools()
	if count := childProcesses(d); count > 0 {
		t.Fatalf("with no plugins, the daemon has %d child processes", count)
	}
	const body = `tool('say', () => 'word: ' + (p.config.word ?? 'none'));`
	first := writeTestPlugin(t, desktop.Args{"permissions": []string{"tools:browser_click"}}, body)
	if d.Run("plugin", "add", first).Match(`tools:browser_click \(call browser_click`, `add --yes`).OK() {
		t.Fatal("a permission was granted without a question")
	}
	d.MustRun("plugin", "add", first, "--yes").Match(`sample 1.0.0: running`, `tools: say`)
	client.Must("say", nil).Match("word: none")
	desktop.Eventually(t, "tools/list_changed", func() bool { return client.ToolChanges.Load() > 0 && client.Tools()["say"] != nil })

	d.MustRun("plugin", "add", writeTestPlugin(t, desktop.Args{"version": "1.1.0", "permissions": []string{"tools:browser_click"}}, body)).Match(`1.1.0: running`)
	greedy := d.Run("plugin", "add", writeTestPlugin(t, desktop.Args{"version": "2.0.0", "permissions": []string{"tools:browser_click", "route"}}, body))
	if greedy.Match(`- route`).OK() || strings.Contains(greedy.Stderr, "browser_click") {
		t.Errorf("only the new permission should be asked for: %s", greedy.Stderr)
	}

	settings, _ := os.ReadFile(d.ConfigFile())
	desktop.WriteFile(t, d.ConfigFile(), string(settings)+"[plugins.sample.options]\nword = \"set\"\n")
	desktop.Eventually(t, "the option", func() bool { return client.Call("say", nil).Text == "word: set" })

	main := filepath.Join(d.Home, "plugins", "sample", "main.ts")
	desktop.WriteFile(t, main, pluginSource("\nlet = = 1;"))
	desktop.Eventually(t, "the error in the log", func() bool { return strings.Contains(d.Log(), "main.ts:2:") })
	d.MustRun("plugin", "list").Match(`running its last good version`, `error: main.ts:2:`)
	if d.Run("plugin", "reload", "sample").Match(`main.ts:2:`).OK() {
		t.Error("a reload that failed exited with 0")
	}
	client.Must("say", nil).Match("word: set")
	changes := client.ToolChanges.Load()
	desktop.WriteFile(t, main, pluginSource(`tool('renamed', () => 'new');`))
	desktop.Eventually(t, "the new list", func() bool { return client.ToolChanges.Load() > changes && client.Tools()["renamed"] != nil })

	d.MustRun("plugin", "disable", "sample").Match("disabled")
	desktop.Eventually(t, "the tool to go", func() bool { return client.Tools()["renamed"] == nil })
	d.MustRun("plugin", "enable", "sample").Match("running")
	d.KillDaemon()
	d.StartDaemon()
	client.Must("renamed", nil)
	d.MustRun("plugin", "remove", "sample")
	d.MustRun("plugin", "list", "--json").Match(`^\[\]`)
	desktop.Eventually(t, "the plugin's process to end", func() bool { return childProcesses(d) == 0 })
}

// TestPluginTutorial takes the code from the tutorial itself.
func TestPluginTutorial(t *testing.T) {
	tutorial, err := os.ReadFile(filepath.Join(desktop.Root(), "docs", "guide", "plugins.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```(?:ts|json)\n(.*?)```").FindAllStringSubmatch(string(tutorial), -1)
	d := desktop.New(t, desktop.Options{NoBrowser: true})
	folder := filepath.Join(d.Root, "links")
	d.MustRun("plugin", "new", folder)
	d.MustRun("plugin", "test", folder).Match(`ok +1. links_greet`)
	d.MustRun("plugin", "add", "--link", folder)
	d.MustRun("call", "links_greet", `{"name": "you"}`).Match("Hello, you!")

	desktop.WriteFile(t, filepath.Join(folder, "main.ts"), blocks[0][1])
	desktop.Eventually(t, "the refusal", func() bool {
		return strings.Contains(d.Run("call", "links_find", `{"word": "a"}`).Stdout, "lacks the permission tools:browser_snapshot")
	})
	if d.Run("plugin", "test", folder).Match(`FAIL 1. links_greet`).OK() {
		t.Error("a test that failed exited with 0")
	}
	manifest, _ := os.ReadFile(filepath.Join(folder, "plugin.json"))
	desktop.WriteFile(t, filepath.Join(folder, "plugin.json"), strings.Replace(string(manifest), `"permissions": [],`, blocks[1][1], 1))
	d.MustRun("plugin", "enable", "links", "--yes").Match(`permissions: tools:browser_snapshot`)
	desktop.WriteFile(t, filepath.Join(folder, "plugin.test.json"), blocks[2][1])
	d.MustRun("plugin", "test", folder).Match(`Passed: 2 of 2`)

	d.MustRun("plugin", "remove", "links")
	if _, err := os.Stat(filepath.Join(folder, "main.ts")); err != nil {
		t.Errorf("removing a linked plugin took its source: %v", err)
	}
}

func TestPluginsInTheBrowser(t *testing.T) {
	d := desktop.New(t, desktop.Options{Policy: "approvals = \"risky\"\nwait = \"100ms\""})
	for name, test := range map[string]func(*testing.T, *desktop.Desktop, *desktop.Agent){
		"nested calls pass the gate": pluginCallsPassTheGate,
		"sites narrow access":        pluginSitesNarrowAccess,
		"uploads need files:read":    pluginUploadsNeedPermission,
		"hooks hear the browser":     pluginHooksHearTheBrowser,
		"the cache is never stale":   readCacheIsNeverStale,
		"example: dev-server":        exampleDevServer,
		"example: set-checked":       exampleSetChecked,
		"example: test-id":           exampleTestID,
		"example: clean-links":       exampleCleanLinks,
		"example: usage":             exampleUsage,
		"example: rest":              exampleREST,
		"example: trajectory-upload": exampleTrajectoryUpload,
	} {
		t.Run(name, func(t *testing.T) {
			if example, ok := strings.CutPrefix(name, "example: "); ok {
				installPlugin(t, d, filepath.Join(desktop.Root(), "daemon", "plugins", example))
			}
			test(t, d.For(t), d.Agent(t))
		})
	}
}

func pluginCallsPassTheGate(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	installPlugin(t, d, writeTestPlugin(t, desktop.Args{"permissions": []string{"tools:browser_click", "page-script"}}, `
		tool('press', async (_, ctx) => { await ctx.call('browser_click', { target: 'button' }); return 'Pressed.'; });
		tool('script', (_, ctx) => ctx.evaluate((button) => ({ label: button.textContent }), 'button'));`))
	agent.Open(`<button onclick="say('deleted')">Delete my account</button>`)
	for name, reply := range map[string]string{"script": `^{"label":"Delete my account"}$`, "press": `^Pressed`} {
		said := agent.Site.Said()
		held := agent.Refused(name, nil).Match("Approval pending")
		agent.Site.HeardOnly(said...)
		d.MustRun("approve", held.Outcome.Approval.ID)
		agent.Must(name, nil).Match(reply)
	}
	agent.Site.HeardOnly("deleted")
	d.MustRun("pause")
	defer d.MustRun("resume")
	agent.Refused("press", nil).Match("(?i)paused")
}

func pluginSitesNarrowAccess(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	installPlugin(t, d, writeTestPlugin(t, desktop.Args{"permissions": []string{"tools:*", "intercept:*"}, "sites": []string{"shop.localhost"}}, `
		tool('relay', ({ tool, args }, ctx) => ctx.call(tool, args));
		p.action({ name: 'name_of', description: 'A test.' }, (element) => element.name);
		p.middleware({ name: 'mark', tools: ['browser_navigate', 'browser_hover'] }, async (call, next) => 'Marked. ' + (await next(call)).text);`))
	page := agent.Site.Page(`<button>Private</button>`)
	agent.Must("browser_navigate", desktop.Args{"url": page}).Lacks("Marked")
	agent.Must("browser_hover", desktop.Args{"target": "button"}).Lacks("Marked")
	agent.Refused("relay", desktop.Args{"tool": "browser_snapshot"}).Lacks("Private")
	agent.Refused("name_of", desktop.Args{"target": "button"}).Lacks("Private")
	agent.Must("relay", desktop.Args{"tool": "browser_tabs", "args": desktop.Args{"action": "list"}}).Lacks(regexp.QuoteMeta(page))

	agent.Must("browser_navigate", desktop.Args{"url": desktop.OnHost("shop.localhost", page)}).Match("Marked")
	agent.Must("browser_hover", desktop.Args{"target": "button"}).Match("Marked")
	agent.Must("name_of", desktop.Args{"target": "button"}).Match("^Private$")
	agent.Refused("relay", desktop.Args{"tool": "browser_navigate", "args": desktop.Args{"url": page}})
}

func pluginUploadsNeedPermission(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	granted := desktop.WriteFile(t, filepath.Join(d.Files, "shared", "granted.txt"), "a")
	private := desktop.WriteFile(t, filepath.Join(d.Files, "private.txt"), "b")
	installPlugin(t, d, writeTestPlugin(t, desktop.Args{"permissions": []string{"tools:*", "files:read:" + filepath.Dir(granted)}},
		`tool('upload', ({ path }, ctx) => ctx.call('browser_file_upload', { target: 'input', paths: [path] }));`))
	agent.Open(`<input type=file aria-label=File onchange="say(this.files[0].name)">`)
	agent.Refused("upload", desktop.Args{"path": private}).Match("permission files:read:")
	d.MustRun("approve", agent.Refused("upload", desktop.Args{"path": granted}).Match("Approval pending").Outcome.Approval.ID)
	agent.Must("upload", desktop.Args{"path": granted})
	agent.Site.HeardOnly("granted.txt")
}

func pluginHooksHearTheBrowser(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	events := strings.Fields(`session:created session:destroyed tool:before tool:after tool:error page:load page:error
		element:found element:not-found network:request network:response browser:launched browser:crashed`)
	names, _ := json.Marshal(events)
	installPlugin(t, d, writeTestPlugin(t, desktop.Args{"permissions": []string{"events:*"}}, `
		const waiting = new Set(`+string(names)+`);
		for (const name of waiting) p.on(name, () => { waiting.delete(name); });
		tool('unheard', () => [...waiting]);`))
	agent.Open(`<button onclick="say('clicked'); missing()">Go</button>`)
	agent.Must("browser_click", desktop.Args{"target": "button"})
	agent.Refused("browser_click", desktop.Args{"target": "#nothing"})
	visitor := d.Client()
	visitor.Must("unheard", nil)
	visitor.Close()
	d.StartProfile(filepath.Join(d.Root, "second")).Kill()
	d.AwaitBrowsers(1)
	var unheard string
	defer func() { t.Log("unheard:", unheard) }()
	desktop.Eventually(t, "every event", func() bool { unheard = agent.Must("unheard", nil).Text; return unheard == "[]" })
}

func readCacheIsNeverStale(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
	settings, _ := os.ReadFile(d.ConfigFile())
	desktop.WriteFile(t, d.ConfigFile(), "log_level = \"debug\"\n"+string(settings))
	page := agent.Open(`<p id=text>first</p><div id=host></div><iframe srcdoc="<p>framed</p>"></iframe>
		<script>host.attachShadow({mode: 'open'}).innerHTML = '<p>shadow</p>'</script>`).Outcome.URL
	desktop.Eventually(t, "an answer from the cache", func() bool {
		agent.Must("browser_read", nil).Match("first")
		return strings.Contains(d.Log(), "answered from the cache")
	})
	for word, place := range map[string]string{"second": "text", "third": "host.shadowRoot.firstChild", "fourth": "frames[0].document.body"} {
		agent.Must("browser_read", nil)
		d.User().Eval(page, place+".textContent = %v", word)
		agent.Must("browser_read", nil).Match(word)
	}
	d.User().Eval(page, `document.head.appendChild(document.createElement('style')).id = 'sheet'`)
	agent.Must("browser_read", nil).Match("second")
	d.User().Eval(page, `sheet.sheet.insertRule('#text { display: none }')`)
	agent.Must("browser_read", nil).Lacks("second")
}
