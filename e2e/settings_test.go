package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
)

const settingsAddress = extension.Origin + "/settings.html"

// usersConfig is saved as Notepad would, with a byte order mark and CRLF.
const usersConfig = "\ufeff# Mine\r\nport = 0\r\n\r\n[Policy]\r\napprovals = 'off' # for now\r\ndeny = [\r\n  'bank.example', # money\r\n]\r\n"

// openSettings opens the page as the browser's own Options entry does.
func openSettings(user desktop.User) desktop.Page {
	user.Chrome(`chrome.runtime.openOptionsPage()`)
	page := user.Page(settingsAddress)
	page.Shows(`Ask me before`)
	return page
}

func comeBackTo(page desktop.Page) { page.Eval(`dispatchEvent(new Event('focus'))`) }

func expectConfig(t *testing.T, d *desktop.Desktop, want string) {
	t.Helper()
	if got := d.ReadFile("config.toml"); got != want {
		t.Errorf("config.toml has\n%q, want\n%q", got, want)
	}
}

func TestTheSettingsPage(t *testing.T) {
	env := append(ownUser(t), startKeyring(t), "ANTHROPIC_API_KEY=", "OPENAI_API_KEY=", "PILLION_MODEL=", "ANTHROPIC_BASE_URL=", "OPENAI_BASE_URL=", "OLLAMA_HOST=")
	shared := desktop.New(t, desktop.Options{Env: env, NoDaemon: true, BrowserFlags: []string{"--window-size=1100,1000"}})
	desktop.WriteFile(t, shared.ConfigFile(), usersConfig)
	shared.StartDaemon()
	shared.StartBrowser().Popup().Click("Settings")
	shared.User().Page(settingsAddress).Shows(`Blocked sites[^@]*bank\.example`)
	run := func(name string, test func(*testing.T, *desktop.Desktop, *desktop.Agent, desktop.Page)) {
		t.Run(name, func(t *testing.T) {
			d, agent := shared.For(t), shared.Agent(t)
			serveExpenses(agent.Site)
			test(t, d, agent, openSettings(d.User()))
		})
	}

	run("site rules apply at once, and the file keeps its form", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, page desktop.Page) {
		shop := desktop.Args{"url": desktop.OnHost("shop.localhost", agent.Site.Page(expensesPage))}
		page.Fill("Block a site", "shop.localhost/admin")
		page.Shows(`has a path`)
		page.Fill("Block a site", " https://Shop.localhost/ ")
		page.Shows(`Saved\.`)
		agent.Refused("browser_navigate", shop).Match(`policy\.deny`)
		expectConfig(t, d, strings.Replace(usersConfig, "# money\r\n", "# money\r\n  \"shop.localhost\",\r\n", 1))
		page.Click("Remove: shop.localhost")
		page.Shows(`bank\.example\s+Remove\s+Block a site`)
		expectConfig(t, d, usersConfig)

		page.Fill("Make a site read-only", "shop.localhost")
		page.Shows(`shop\.localhost\s+Remove\s+Make a site`)
		agent.Must("browser_navigate", shop)
		agent.Click(`button "Save"`).Match(`read.only`)
		agent.Site.HeardOnly()

		page.Fill("Allow a site", "docs.localhost")
		page.Shows(`docs\.localhost\s+Remove`)
		agent.Refused("browser_navigate", shop).Match(`policy\.allow`)
		page.Click("Remove: docs.localhost")
		page.Click("Yes, allow every site")
		page.Shows(`everywhere else\.\s+Allow a site`)
		agent.Must("browser_navigate", shop)
	})

	run("the keyboard sets the mode, and a revoked grant asks again", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, page desktop.Page) {
		page.Click("Risky steps")
		page.Press("Tab", "Tab", " ")
		page.Shows(`Not saved yet`)
		// What an editor saves meanwhile stays, and so does what is chosen on the page.
		before := d.ReadFile("config.toml") + "leak_check = false # mine\r\n"
		desktop.WriteFile(t, d.ConfigFile(), before)
		desktop.Eventually(t, "the page to show the editor's change", func() bool {
			comeBackTo(page)
			return page.Eval(`document.querySelector('[name="policy.leak_check"]').checked`).String() == "false"
		})
		page.Press("Tab", "Enter")
		page.Shows(`Save approvals\s+Saved\.`)
		expectConfig(t, d, strings.Replace(before, "'off'", `"risky"`, 1)+"cli_approvals = false\r\n")

		agent.Open(expensesPage)
		remove := desktop.Args{"target": agent.Ref(`button "Row 7"`)}
		reply := agent.Go("browser_click", remove)
		d.User().ApprovalWindow().Click("Always")
		reply().Match(`Sent: DELETE`)
		d.User().ApprovalWindow().AwaitClosed()
		page.Shows(`127\.0\.0\.1:\d+: deleting\s+Always, since`)
		keepPictures(t, page, "settings-grant")
		page.Click("Revoke: deleting")
		page.Shows(`There are no grants\.\s+Revoked deleting`)
		if focus := page.Eval(`document.activeElement.id`).String(); focus != "grants" {
			t.Errorf("the focus went to %q", focus)
		}
		reply = agent.Go("browser_click", remove)
		d.User().ApprovalWindow().Click("Deny")
		reply().Match(`Approval denied`).Lacks(`Sent: DELETE`)
		agent.Site.HeardOnly("DELETE ")
	})

	run("a broken file is explained and left alone", func(t *testing.T, d *desktop.Desktop, _ *desktop.Agent, page desktop.Page) {
		good := strings.Replace(usersConfig, "'off'", "'risky'", 1)
		broken := good + "denny = '<img src=x>'\r\n"
		desktop.WriteFile(t, d.ConfigFile(), broken)
		page.Fill("Block a site", "mail.example")
		page.Shows(`Nothing was changed: .*line \d+.*did you mean "deny"`)
		expectConfig(t, d, broken)
		desktop.Eventually(t, "the notice", func() bool { comeBackTo(page); return strings.Contains(page.Text(), "Until you fix that") })
		desktop.WriteFile(t, d.ConfigFile(), good)
		page.Press("Enter")
		page.Shows(`mail\.example\s+Remove`)
		page.Eval(`scrollTo(0, 0); document.activeElement.blur()`)
		keepPictures(t, page, "settings")
	})

	run("secrets and keys go in, and never come back", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, page desktop.Page) {
		// The worker parses each message of the daemon.
		d.User().Chrome(`globalThis.heard = []; const parse = JSON.parse; JSON.parse = (text) => { if (/"method":"(obeyed|panel)"/.test(text)) heard.push(text); return parse(text) }; 0`)
		page.Fill("Secret’s name", "ledger")
		page.Fill("Its site", "127.0.0.1")
		page.Fill("Its value", " pass LEAK ")
		page.Shows(`Stored ledger: typed on 127\.0\.0\.1`, `No model is ready`)
		page.Fill("API key", " sk-LEAK\t")
		page.Shows(`Tasks use anthropic:claude`, `ANTHROPIC_API_KEY\s+Stored in the keyring`)
		page.Fill("Model’s name", "sk-misplaced")
		page.Shows(`that is an API key`)
		page.Fill("Model’s name", "llama")
		page.Shows(`cannot tell who serves`)
		page.Fill("Server’s address", "http://me:proxy-pw@127.0.0.1:1/v1")
		page.Shows(`Tasks use openai:llama`)
		if got := d.ReadFile("config.toml"); !strings.HasSuffix(got, "\r\n\r\n[tasks]\r\nmodel = \"llama\"\r\nbase_url = \"http://me:proxy-pw@127.0.0.1:1/v1\"\r\n") {
			t.Errorf("config.toml has %q", got)
		}
		keepPictures(t, page, "settings-secrets")

		agent.Open(`<input aria-label="Answer" oninput="say(value)">`)
		agent.Type(`textbox "Answer"`, "{{secret:ledger}}").Match(`<ledger>`)
		agent.Site.Heard(" pass LEAK ")
		page.Click("Delete: ledger")
		page.Press("Enter") // The dialog starts on Cancel.
		d.MustRun("secret", "list").Match(`ledger`)
		page.Click("Delete: ledger")
		page.Click("Yes, delete it")
		page.Shows(`There are no secrets`)
		agent.Type(`textbox "Answer"`, "{{secret:ledger}}").Match(`no secret named`)
		page.Click("Delete: ANTHROPIC_API_KEY")
		page.Click("Yes, delete it")
		page.Shows(`No API key is stored`)

		heard := d.User().Chrome(`heard.join()`).String()
		if !strings.Contains(heard, "ANTHROPIC_API_KEY") {
			t.Errorf("the daemon's messages were not seen: %.200s", heard)
		}
		seen := []string{heard, page.Eval(`[...document.querySelectorAll('input')].map((input) => input.value).join()`).String(), everythingWritten(t, d)}
		lacksEverywhere(t, "LEAK", append(seen, d.ReadFile("config.toml"), d.ReadFile("secrets.json"))...)
		lacksEverywhere(t, "proxy-pw", heard, seen[1], d.ReadFile("history/history.jsonl"), d.Log())
	})

	run("routines and plugins", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, page desktop.Page) {
		routine := desktop.WriteFile(t, filepath.Join(d.Home, "routines", "add-expense.js"),
			`export const meta = { description: 'Add an <b>expense</b>', site: 'ledger.example', parameters: { purpose: { type: 'string' } } }; export default async () => {}`)
		desktop.WriteFile(t, filepath.Join(d.Home, "routines", "half-done.js"), `export default async () => {}`)
		folder := filepath.Join(d.Home, "plugins", "set-checked")
		if err := os.CopyFS(folder, os.DirFS(filepath.Join(desktop.Root(), "daemon/plugins/set-checked"))); err != nil {
			t.Fatal(err)
		}
		comeBackTo(page)
		page.Shows(`add-expense\(purpose\) on ledger\.example\s+Add an <b>expense</b>`, `It cannot run: it has no meta`, `set-checked 1\.0\.0 · Failed`)
		page.Click("Review permissions")
		page.Shows(`call browser_click in your browser`)
		keepPictures(t, page, "settings-consent")

		// Only what was shown is granted.
		manifest := d.ReadFile("plugins/set-checked/plugin.json")
		desktop.WriteFile(t, folder+"/plugin.json", strings.Replace(manifest, `"tools:browser_click"`, `"tools:browser_click", "route"`, 1))
		page.Click("Yes, grant them")
		page.Shows(`Nothing was granted`)
		page.Click("Review permissions")
		page.Shows(`answer HTTP requests`)
		page.Click("Yes, grant them")
		page.Shows(`1\.0\.0 · On`, `Permissions: .*route`)
		d.MustRun("plugin", "list").Match(`set-checked 1\.0\.0: running`)
		keepPictures(t, page, "settings-plugins")
		page.Click("Switch off")
		page.Shows(`1\.0\.0 · Off`)
		d.MustRun("plugin", "list").Match(`: disabled`)
		page.Press("Enter")
		page.Shows(`1\.0\.0 · On`)
		page.Click("Remove: the plugin")
		page.Click("Yes, remove it")
		page.Shows(`There are no plugins`)

		page.Click("Remove: the routine add-expense")
		page.Click("Yes, remove it")
		page.Shows(`Removed add-expense\. Its last version is kept`)
		for _, path := range []string{routine, folder} {
			if _, err := os.Stat(path); err == nil {
				t.Errorf("%s is still there", path)
			}
		}
	})

	run("the history is searched", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, page desktop.Page) {
		agent.Open(expensesPage)
		for range 26 {
			agent.Refused("browser_navigate", desktop.Args{"url": "ftp://127.0.0.1:" + agent.Site.Port})
		}
		agent.Click(`button "Save"`)
		page.Fill("Search the history", "E2E post :"+agent.Site.Port)
		page.Shows(`1 entry\.[^@]*e2e\s+Click .*Save[^@]*Sent POST /api/expenses \(201\)`)
		page.Fill("Search the history", "you policy.deny mail")
		page.Shows(`1 entry\.[^@]*You\s+Add mail\.example to policy\.deny`)
		page.Fill("Search the history", "refused ftp://127.0.0.1:"+agent.Site.Port)
		page.Shows(`Nothing was found`)
		page.Click("Only changes")
		page.Shows(`The newest 25 entries`)
		page.Click("Show more")
		page.Shows(`26 entries`)
		page.Click("Only changes")
		page.Fill("Search the history", " ")
		page.Shows(`Remove the routine`)
		page.Eval(`document.getElementById('history').scrollIntoView()`)
		keepPictures(t, page, "settings-history")
	})

	run("a screen reader has a name for each control", func(t *testing.T, _ *desktop.Desktop, _ *desktop.Agent, page desktop.Page) {
		var tree struct {
			Nodes []struct{ Role, Name struct{ Value string } }
		}
		if err := page.SendTo(settingsAddress, "Accessibility.getFullAXTree", nil, &tree); err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for _, node := range tree.Nodes {
			if role := node.Role.Value; strings.HasSuffix(role, "box") || role == "button" || role == "radio" || role == "link" {
				if node.Name.Value == "" || names[node.Name.Value] {
					t.Errorf("a %s has no name of its own: %q", role, node.Name.Value)
				}
				names[node.Name.Value] = true
			}
		}
		if len(names) < 30 {
			t.Errorf("only these were found: %v", names)
		}
	})

	run("it comes back when Pillion does", func(t *testing.T, d *desktop.Desktop, _ *desktop.Agent, page desktop.Page) {
		d.MustRun("stop")
		page.Shows(`Pillion is not running`)
		d.StartDaemon()
		page.Shows(`mail\.example\s+Remove`)
	})
}

// expectLockedSettings is for a paired browser. The daemon refuses its changes, whatever its page does.
func expectLockedSettings(t *testing.T, d *desktop.Desktop) {
	t.Helper()
	d.User().OpenTab(settingsAddress)
	before, page := d.ReadFile("config.toml"), d.User().Page(settingsAddress)
	defer page.Close()
	page.Shows(`paired by code, so it can only view`)
	keepPictures(t, page, "settings-paired")
	answer := page.Eval(`new Promise((done) => {
		const port = chrome.runtime.connect({name: 'settings'});
		port.onMessage.addListener(({reply}) => reply && done(document.querySelectorAll('.changes:enabled, .changes :enabled').length + ' enabled. ' + reply.error));
		port.postMessage({id: 1, request: {command: {settings: {edits: [{key: 'policy.approvals', value: 'sites'}]}}}});
	})`).String()
	if !strings.HasPrefix(answer, "0 enabled. This browser was paired") {
		t.Errorf("a change got %s", answer)
	}
	expectConfig(t, d, before)
}
