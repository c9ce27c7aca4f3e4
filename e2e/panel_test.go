package e2e

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

// expensesPage has a form that saves, and an icon whose request deletes. Its server says what it was sent.
const expensesPage = `<title>Expenses · Ledger</title><style>body { margin: 0; font: 22px system-ui; background: #f4f5f9; color: #1d2333 }
nav { padding: 22px 48px; background: #3b4a9e; color: white; font-weight: 700 } main { padding: 8px 48px } label { display: inline-grid; gap: 6px; margin: 0 16px 24px 0 }
input, button { padding: 10px 18px; border: 1px solid #aab; border-radius: 8px; font: inherit } input { width: 170px } #save { background: #3b4a9e; color: white }
table { width: 100%; background: white; border-collapse: collapse } td { padding: 14px 20px; border: 1px solid #dde }</style>
<nav>Ledger</nav><main><h1>Expenses</h1><label>Purpose <input id=purpose></label><label>Password <input type=password></label>
<button id=save onclick="fetch('/api/expenses', {method: 'POST', body: purpose.value}).then(() => rows.insertRow(0).insertCell().append(purpose.value))">Save</button>
<table id=rows><tr><td>Hotel in Bergen<td>€240.00<td><button aria-label="Row 7" onclick="fetch('/api/expenses/7', {method: 'DELETE'})">⋯</button><tr><td>Team lunch<td>€86.50<td></table></main>`

func serveExpenses(site *desktop.Site) {
	for _, pattern := range []string{"/api/expenses", "/api/expenses/"} {
		site.Mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			site.Say(r.Method + " " + string(body))
			w.WriteHeader(http.StatusCreated)
		})
	}
}

func isDebugged(user desktop.User, tab int) bool {
	return user.Chrome(`chrome.debugger.sendCommand({tabId: %v}, 'Page.getNavigationHistory').then(() => true, () => false)`, tab).String() == "true"
}

// placeOf gives a tab's group by its title, and whether it is pinned.
func placeOf(user desktop.User, tab int) string {
	return user.Chrome(`chrome.tabs.get(%v).then(async ({groupId, pinned}) => (groupId > 0 ? (await chrome.tabGroups.get(groupId).catch(() => ({title: 'a group that has just ended'}))).title : 'no group') + (pinned ? ', pinned' : ''))`, tab).String()
}

func awaitPlace(t *testing.T, user desktop.User, tab int, want string) {
	t.Helper()
	desktop.Eventually(t, "the tab's place to be "+want, func() bool { return placeOf(user, tab) == want })
}

func TestTheSidePanel(t *testing.T) {
	var turns atomic.Pointer[scriptedmodel.Script]
	model := scriptedmodel.Start(t, func(request scriptedmodel.Request) scriptedmodel.Turn { return (*turns.Load())(request) })
	env := append(ownUser(t), "ANTHROPIC_API_KEY=", "OPENAI_API_KEY=", "PILLION_MODEL=", "OLLAMA_HOST="+model.Env()["OLLAMA_HOST"])
	shared := desktop.New(t, desktop.Options{Policy: `approvals = "risky"`, Env: env, BrowserFlags: []string{"--window-size=1400,1000"}})
	shared.User().Panel()
	run := func(name string, test func(*testing.T, *desktop.Desktop, *desktop.Agent, desktop.Page)) {
		t.Run(name, func(t *testing.T) {
			d, agent := shared.For(t), shared.Agent(t)
			agent.Close()
			agent.Client = desktop.ConnectAs(t, "claude-ai", shared.Command("mcp"))
			serveExpenses(agent.Site)
			test(t, d, agent, d.User().Page("/panel.html"))
		})
	}
	const endless = `async (page) => { for (;;) await page.getByLabel('Purpose').fill(String(Math.random())) }`

	run("it shows each step, what was sent and the tab, and keeps the user's typing", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		panel.Click("Task for your own model")
		panel.Press("h", "i")
		agent.Open(expensesPage)
		agent.Must("browser_type", desktop.Args{"target": "[type=password]", "text": "Dummy-Pw-123"})
		agent.Must("browser_type", desktop.Args{"target": "#purpose", "text": "Train to Oslo"})
		agent.Must("browser_click", desktop.Args{"target": "#save"})
		panel.Shows(`Click “Save”[^“]*Sent POST /api/expenses \(201\)\s+Type in “Purpose”[^“]*Train to Oslo\s+Type in “Password”[^“]*\[masked\]\s+Open “Expenses · Ledger”`)
		colour := func() string {
			return panel.Eval(`(() => { const image = document.querySelector('.picture img'), pen = new OffscreenCanvas(1, 1).getContext('2d');
				if (image.naturalWidth > 300) pen.drawImage(image, -250, -8);
				const [red, , blue] = pen.getImageData(0, 0, 1, 1).data;
				return red > blue + 50 ? 'red' : blue > red + 50 ? 'blue' : '' })()`).String()
		}
		desktop.Eventually(t, "a picture of the tab", func() bool { return colour() == "blue" })
		keepPictures(t, panel, "panel")
		d.User().Eval(agent.Site.URL, `document.querySelector('nav').style.background = 'red'; document.title = '<img src=x> \u202eand more'; 0`)
		agent.Type(`textbox "Purpose"`, "<b>bold</b>")
		desktop.Eventually(t, "the picture to follow the tab", func() bool { return colour() == "red" })
		panel.Shows(`<img src=x> and more`, `<b>bold</b>`)
		panel.Press("!")
		if got := panel.Eval(`[document.activeElement.value, document.documentElement.outerHTML.includes('Dummy-Pw'), document.getElementById('news').textContent]`).String(); got != `["hi!",false,""]` {
			t.Errorf("the typed text, whether the password is there, and what a screen reader was told: %s", got)
		}
	})

	run("Stop ends one client's script and question, and no other's", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		other := d.Agent(t)
		other.Open(lampShop)
		agent.Open(expensesPage)
		held := agent.Go("browser_click", desktop.Args{"target": agent.Ref(`button "Row 7"`)})
		panel.Shows(`DELETE`)
		second := agent.Must("browser_tabs", desktop.Args{"action": "new", "url": agent.Site.Page(expensesPage)}).Outcome.Tab
		script := agent.Go("browser_run_code", desktop.Args{"code": endless, "tab": second})
		panel.Shows(`Script\s+[1-9]\d* steps`)
		panel.Click("Stop: Claude Desktop")
		script().Match(`The user has stopped you`, `Steps done`)
		held().Match(`The user has stopped you`)
		agent.Refused("browser_snapshot", nil).Match(`stopped you`)
		other.Type(`textbox "Gift note"`, "for Ada").Match(`Typed`)
		panel.Shows(`Claude Desktop\s+Stopped`)
		keepPictures(t, panel, "panel-stopped")
		desktop.Eventually(t, "its work to leave the panel", func() bool {
			text := panel.Text()
			return !strings.Contains(text, "Approve once") && !strings.Contains(text, "Script\n")
		})
		panel.Click("Let it go on")
		panel.Shows(`Claude Desktop\s+(Idle|Working)`)
		agent.Must("browser_snapshot", nil)
		agent.Site.HeardOnly()
	})

	run("it answers requests, with no window", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		tab := agent.Open(expensesPage).Outcome.Tab
		remove := desktop.Args{"target": agent.Ref(`button "Row 7"`)}
		reply := agent.Go("browser_click", remove)
		panel.Shows(`Claude Desktop asks for approval`, `Request\s+DELETE http://127\.0\.0\.1:\d+/api/expenses/7`, `Waiting for you`)
		keepPictures(t, panel, "panel-asking")
		panel.Click("For the next 10 minutes")
		reply().Match(`Sent: DELETE`)
		agent.Must("browser_click", remove)
		agent.Site.HeardOnly("DELETE ", "DELETE ")
		panel.Shows(`you approved`)

		reply = agent.Go("browser_handover", desktop.Args{"reason": "Sign in"})
		panel.Shows(`needs your help`)
		if len(d.User().Find("/approval.html")) > 0 {
			t.Error("a window opened beside the panel")
		}
		isInFront := func() bool {
			return d.User().Chrome(`chrome.tabs.get(%v).then((tab) => tab.active)`, tab).String() == "true"
		}
		if isInFront() {
			t.Error("the tab came forward by itself")
		}
		keepPictures(t, panel, "panel-handover")
		panel.Click("Go to the tab")
		desktop.Eventually(t, "the tab to come forward", isInFront)
		panel.Click("Done")
		reply().Match(`handed the tab back`)
	})

	run("Take back drops a held request, and frees the tab", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		tab := agent.Open(expensesPage).Outcome.Tab
		awaitPlace(t, d.User(), tab, "Pillion")
		reply := agent.Go("browser_click", desktop.Args{"target": agent.Ref(`button "Row 7"`)})
		panel.Shows(`Approve once`)
		panel.Click("Take back: Expenses")
		reply().Match(fmt.Sprintf(`The user took tab %d back`, tab))
		awaitPlace(t, d.User(), tab, "no group")
		desktop.Eventually(t, "the debugger to leave", func() bool { return !isDebugged(d.User(), tab) })
		agent.Refused("browser_snapshot", nil).Match(`took tab \d+ back`)
		agent.Refused("browser_snapshot", desktop.Args{"tab": tab}).Match(`took tab \d+ back`)
		// The user's own click is theirs to make, and the held one never arrives.
		d.User().Page(agent.Site.URL).Eval(`purpose.value = 'mine'; save.click()`)
		agent.Site.HeardOnly("POST mine")

		// A tab that is taken in mid-script, and one that is taken between calls.
		agent.Open(strings.Replace(expensesPage, "Expenses ·", "Second", 1))
		script := agent.Go("browser_run_code", desktop.Args{"code": endless})
		panel.Shows(`Script\s+[1-9]\d* steps`)
		panel.Click("Take back: Second")
		script().Match(`(?i)the user took`)
		third := agent.Open(lampShop).Outcome.Tab
		panel.Click("Take back: Your basket")
		awaitPlace(t, d.User(), third, "no group")
		panel.Shows(`No tab`)
		desktop.Eventually(t, "the history", func() bool {
			return strings.Contains(d.ReadFile("history/history.jsonl"), fmt.Sprintf("Take tab %d back", third))
		})
		if next := agent.Open(lampShop).Match(fmt.Sprintf(`Warning: the user took tab %d back`, third)); next.Outcome.Tab == third {
			t.Error("the agent went on in the tab")
		}
	})

	run("a given tab is marked, and goes back to its place", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		user := d.User()
		tab := user.OpenTab(agent.Site.Page(expensesPage))
		user.Chrome(`chrome.tabs.update(%v, {pinned: true})`, tab)
		before := agent.Must("browser_snapshot", desktop.Args{"tab": tab}).Outcome.Snapshot
		panel.Click("Give this tab to Claude")
		awaitPlace(t, user, tab, "Pillion")
		if after := agent.Must("browser_snapshot", nil).Outcome.Snapshot; after != before || after == "" {
			t.Errorf("the mark changed the snapshot from\n%s\nto\n%s", before, after)
		}
		panel.Click("Take back: Expenses")
		awaitPlace(t, user, tab, "no group, pinned")

		user.Chrome(`chrome.tabs.group({tabIds: %v}).then((id) => chrome.tabGroups.update(id, {title: 'Money'}))`, tab)
		panel.Click("Give this tab to Claude")
		awaitPlace(t, user, tab, "Pillion")
		agent.Click(`button "Save"`)
		agent.Site.Heard("POST ")
		user.OpenTab(agent.Site.Page(lampShop))
		agent.Close()
		awaitPlace(t, user, tab, "Money")
	})

	run("no agent can reach it", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		address := panel.Eval(`location.href`).String()
		agent.Refused("browser_navigate", desktop.Args{"url": address})
		tab := d.User().Chrome(`chrome.tabs.create({url: %v, active: false}).then((tab) => tab.id)`, address+"?in-a-tab").Int()
		defer d.User().Page("?in-a-tab").Close()
		d.User().Page("?in-a-tab").Shows(`Pause`)
		agent.Refused("browser_snapshot", desktop.Args{"tab": tab}).Lacks(`Pause`)
		agent.Refused("browser_click", desktop.Args{"tab": tab, "target": "#pause"})
		agent.Open(lampShop)
		heard := d.User().Chrome(`chrome.tabs.query({url: %v}).then(([tab]) => chrome.scripting.executeScript({target: {tabId: tab.id}, func: () => new Promise((done) => {
			const port = chrome.runtime.connect({name: 'panel'});
			port.onMessage.addListener(() => done('a view'));
			port.onDisconnect.addListener(() => done('nothing'));
			port.postMessage({id: 1, request: {command: {pause: true}}});
		})})).then(([{result}]) => result)`, agent.Site.URL+"/*").String()
		if heard != "nothing" {
			t.Errorf("a script in a web page got %s", heard)
		}
		agent.Must("browser_snapshot", nil)
	})

	run("it runs a routine from a form", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		desktop.WriteFile(t, filepath.Join(d.Home, "routines", "add-expense.js"), fmt.Sprintf(`export const meta = { description: 'Add an expense to the ledger', site: '127.0.0.1', parameters: {
			purpose: { type: 'string', description: 'What it was for' }, amount: { type: 'number', default: 10 }, billable: { type: 'boolean', default: false }, currency: { enum: ['EUR', 'NOK'], default: 'NOK' } } };
			export default async (page, all) => { await page.goto(%q); await page.getByLabel('Purpose').fill(JSON.stringify([all.purpose, all.amount, all.billable, all.currency]));
			await page.getByRole('button', { name: 'Save' }).click(); return 'Added <i>' + all.purpose }`, agent.Site.Page(expensesPage)))
		panel.Eval(`dispatchEvent(new Event('focus'))`)
		panel.Click("billable")
		panel.Fill("amount", "12.5")
		panel.Fill("purpose", "Taxi")
		agent.Site.HeardOnly(`POST ["Taxi",12.5,true,"NOK"]`)
		panel.Shows(`Done\s+Dismiss\s+add-expense\s+Added <i>Taxi`)
		keepPictures(t, panel, "panel-routine")
		panel.Click("Dismiss")
	})

	run("it gives a task to the user's model", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		d.User().OpenTab(agent.Site.Page(expensesPage))
		panel.Click("Start on this page")
		panel.Fill("Task for your own model", "Save the form")
		panel.Shows(`No model is set up`, `Choose a model in Settings`)
		keepPictures(t, panel, "panel-no-model")

		turns.Store(new(scriptedmodel.InOrder(scriptedmodel.Use("browser_click", "target", "#save"), claimSuccess)))
		desktop.WriteFile(t, d.ConfigFile(), d.ReadFile("config.toml")+"[tasks]\nmodel = 'ollama:scripted'\n")
		desktop.Eventually(t, "the new settings", func() bool { return strings.Contains(d.Log(), "settings were loaded again") })
		panel.Click("Start the task")
		panel.Shows(`Done, but not verified\s+Dismiss\s+Save the form\s+It is done\.`)
		agent.Site.HeardOnly("POST ")
		keepPictures(t, panel, "panel-task")

		// Stop does not wait for a model that is thinking.
		thinking := make(chan struct{})
		defer close(thinking)
		turns.Store(new(scriptedmodel.Script(func(scriptedmodel.Request) scriptedmodel.Turn { <-thinking; return claimSuccess })))
		panel.Fill("Task for your own model", "Think it over")
		panel.Shows(`Task: Think it over\s+1 step`)
		panel.Click("Stop: Task")
		panel.Shows(`Cancelled\s+Dismiss\s+Think it over`)
	})

	run("the browser has no warning or error to show for the extension", func(t *testing.T, d *desktop.Desktop, _ *desktop.Agent, _ desktop.Page) {
		d.User().OpenTab("chrome://extensions")
		page := d.User().Page("chrome://extensions")
		defer page.Close()
		if got := page.Eval(`chrome.developerPrivate.getExtensionInfo(%v).then((info) =>
			[info.errorCollection.isActive, info.installWarnings, info.manifestErrors, info.runtimeWarnings, info.runtimeErrors].flat())`, extension.ID).String(); got != "[true]" {
			t.Errorf("whether it collects them, and what it has: %s", got)
		}
	})

	run("it comes back after a restart, and a stop outlasts one", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		agent.Open(lampShop)
		panel.Click("Stop: Claude Desktop")
		panel.Shows(`Claude Desktop\s+Stopped`)
		d.MustRun("stop")
		panel.Shows(`Not running`)
		d.StartDaemon()
		agent.Refused("browser_snapshot", nil).Match(`stopped you`)
		panel.Shows(`Claude Desktop\s+Stopped`)
		d.User().RestartWorker()
		panel.Shows(`Claude Desktop\s+Stopped`)
		panel.Click("Let it go on")
		panel.Shows(`Claude Desktop\s+(Idle|Working)`)
		agent.Type(`textbox "Gift note"`, "again")
		panel.Shows(`Type in “Gift note”`)
	})

	run("it costs nothing while closed", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent, panel desktop.Page) {
		user := d.User()
		agent.Open(expensesPage)
		// The worker parses each message of the daemon, and takes each picture through the debugger.
		user.Chrome(`globalThis.costs = [];
			const parse = JSON.parse, send = chrome.debugger.sendCommand;
			JSON.parse = (text) => { const message = parse(text); if (message?.method === 'panel') costs.push(message.data.actions.length > 0 ? 'steps' : 'view'); return message };
			chrome.debugger.sendCommand = (target, method, params) => { if (/Screencast|Screenshot/.test(method)) costs.push('picture'); return send(target, method, params) }; 0`)
		costs := func() (all []string) {
			agent.Must("browser_run_code", desktop.Args{"code": `async (page) => { for (const text of 'abcde') await page.getByLabel('Purpose').fill(text); await page.waitForTimeout(700) }`})
			user.Chrome(`costs.splice(0)`).Into(&all)
			return all
		}
		desktop.Eventually(t, "an open panel's steps and pictures", func() bool {
			open := costs()
			return slices.Contains(open, "steps") && slices.Contains(open, "picture")
		})
		panel.Close()
		// Closing takes a last message, and may cross a last picture.
		desktop.Eventually(t, "a script that causes no message and no picture", func() bool { return len(costs()) == 0 })
	})
}
