package e2e

import (
	"context"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestPopupsAreControlledAndTheUserKeepsTheFront(t *testing.T) {
	d := desktop.Shared(t)
	agent, user := d.Agent(t), d.User()
	mine := user.OpenTab(agent.Site.Page(`<title>Mine</title>`))
	popup := agent.Site.Page(`<title>Sign in</title><button onclick="opener.show('Signed in'); window.close()">Allow</button>`)
	agent.Open(`<button onclick="window.open('` + popup + `')">Connect</button><script>window.show = (text) => document.body.append(text)</script>`)
	opened := agent.Must("browser_click", at("button")).Match(`New tab: \d+: \[Sign in\]`)
	if user.Chrome(`chrome.tabs.get(%v).then((tab) => tab.active)`, mine).String() != "true" {
		t.Error("the user's tab is no longer in front")
	}
	agent.Must("browser_tabs", desktop.Args{"action": "select", "index": opened.Outcome.NewTabs[0].ID})
	agent.Must("browser_click", at("button")).Match(`The tab closed`, `Back in tab`)
	agent.Must("browser_snapshot", nil).Match(`Signed in`)
	if groups := user.Chrome(`chrome.tabGroups.query({}).then((groups) => groups.length)`).Int(); groups != 1 {
		t.Errorf("there are %d tab groups", groups)
	}

	// The request gives the debugger time to attach, as any real page's would.
	agent.Open(`<button onclick="window.open('` + agent.Site.Page(`<script src="/slow?ms=500"></script><script>alert('First')</script>`) + `')">Open</button>`)
	asking := agent.Must("browser_click", at("button")).Match(`Dialog: alert "First"`)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": true, "tab": asking.Outcome.NewTabs[0].ID})
	agent.Must("browser_snapshot", nil).Match(`button "Open"`)

	other := d.Agent(t)
	other.Must("browser_tabs", desktop.Args{"action": "list"}).Match(`\[Mine\].*the user's`).Lacks(regexp.QuoteMeta(asking.Outcome.URL))
	other.Refused("browser_snapshot", desktop.Args{"tab": opened.Outcome.Tab}).Match(`belongs to another client`)
	other.Must("browser_snapshot", desktop.Args{"tab": mine})
}

// passwordManager makes an extension that shows its own frame, and so shuts the debugger out, when #user gets the focus.
func passwordManager(t *testing.T) string {
	manager := t.TempDir()
	desktop.WriteFile(t, filepath.Join(manager, "menu.html"), "<p>Logins</p>")
	desktop.WriteFile(t, filepath.Join(manager, "menu.js"), `addEventListener('focusin', ({ target }) => target.id === 'user' &&
		document.body.append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html'), onload: () => navigator.sendBeacon('/say', 'menu') })))`)
	desktop.WriteFile(t, filepath.Join(manager, "manifest.json"), `{"manifest_version": 3, "name": "Manager", "version": "1",
		"content_scripts": [{"matches": ["http://*/*"], "js": ["menu.js"]}],
		"web_accessible_resources": [{"resources": ["menu.html"], "matches": ["http://*/*"]}]}`)
	return manager
}

func TestAMessyProfile(t *testing.T) {
	d := desktop.New(t, desktop.Options{Settings: "port = 0\nidle_detach = \"1s\"", Extensions: []string{passwordManager(t)}})
	user := d.User()
	const page = `<button onclick="say(event.isTrusted + ' ' + innerWidth)">Go</button>`
	isAttached := func(tab int) bool {
		return user.Chrome(`chrome.debugger.sendCommand({ tabId: %v }, 'Page.enable').then(() => true, () => false)`, tab).String() == "true"
	}

	t.Run("a password manager's menu", func(t *testing.T) {
		agent := d.Agent(t)
		agent.Open(`<form onsubmit="say('sent ' + $('user').value); return false"><input id="user"><button>Next</button></form>`)
		agent.Must("browser_type", desktop.Args{"target": "#user", "text": "kim"}).Match(`It holds "kim"`)
		agent.Site.Heard("menu")
		agent.Must("browser_click", at("button")).Match(`Warning: the input was synthetic.*password manager`)
		agent.Site.HeardOnly("menu", "sent kim")
		agent.Open(page)
		agent.Must("browser_click", at("button")).Lacks(`synthetic`)
	})

	t.Run("the prompt to open another program", func(t *testing.T) {
		agent := d.Agent(t)
		form := `<input id="name"><button onclick="say('sent ' + $('name').value)">Go</button>`
		agent.Open(form + `<a href="some-program://join">Join</a>`)
		agent.Must("browser_click", at("a"))
		desktop.Eventually(t, "the prompt to open", func() bool {
			return strings.Contains(agent.Call("browser_hover", at("button")).Text, "whether to open another program")
		})
		agent.Open(form)
		agent.Must("browser_type", desktop.Args{"target": "#name", "text": "kim"}).Match(`It holds "kim"`)
		agent.Must("browser_click", at("button")).Match(`Warning: the input was synthetic.*another program`)
		agent.Site.HeardOnly("sent kim")
		agent.Must("browser_navigate", desktop.Args{"url": strings.Replace(agent.Site.Page(form), "127.0.0.1", "localhost", 1)})
		agent.Must("browser_click", at("button")).Lacks(`synthetic`)
	})

	t.Run("an idle tab is let go, and keeps its size", func(t *testing.T) {
		agent := d.Agent(t)
		tab := agent.Open(page).Outcome.Tab
		agent.Must("browser_resize", desktop.Args{"width": 400, "height": 300})
		agent.Must("browser_emulate_media", desktop.Args{"colorScheme": "dark"})
		desktop.Eventually(t, "the debugger to detach", func() bool { return !isAttached(tab) })
		agent.Must("browser_click", at("button"))
		agent.Site.Heard("true 400")
		agent.Must("browser_evaluate", desktop.Args{"function": `matchMedia('(prefers-color-scheme: dark)').matches`}).Match(`true`)
	})

	t.Run("a discarded tab", func(t *testing.T) {
		agent := d.Agent(t)
		tab := agent.Open(page).Outcome.Tab
		desktop.Eventually(t, "the debugger to detach", func() bool { return !isAttached(tab) })
		user.Chrome(`chrome.tabs.discard(%v).then(() => true)`, tab)
		agent.Must("browser_snapshot", nil).Match(`put this tab to sleep`, `button "Go"`)
	})

	t.Run("a frozen tab", func(t *testing.T) {
		agent := d.Agent(t)
		tab := agent.Open(page).Outcome.Tab
		desktop.Eventually(t, "the debugger to detach", func() bool { return !isAttached(tab) })
		if err := user.SendTo(agent.Site.URL, "Page.setWebLifecycleState", desktop.Args{"state": "frozen"}, nil); err != nil {
			t.Fatal(err)
		}
		agent.Must("browser_click", at("button")).Lacks(`Warning`)
	})

	t.Run("a tab that the user moves, then closes", func(t *testing.T) {
		agent := d.Agent(t)
		tab := agent.Open(page).Outcome.Tab
		user.Chrome(`chrome.windows.create({ tabId: %v }).then(() => true)`, tab)
		agent.Must("browser_click", at("button"))
		user.Chrome(`chrome.tabs.remove(%v)`, tab)
		agent.Refused("browser_click", at("button")).Match(`closed`)
		agent.Open(page).Match(`button "Go"`)
	})

	t.Run("a crashed tab", func(t *testing.T) {
		agent := d.Agent(t)
		tab := agent.Open(page).Outcome.Tab
		user.Chrome(`void chrome.debugger.sendCommand({ tabId: %v }, 'Page.crash').catch(() => {})`, tab)
		desktop.Eventually(t, "the crash to be told", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second)
			defer cancel()
			reply, err := agent.Try(ctx, "browser_snapshot", nil)
			return err == nil && reply.Failed
		})
		agent.Open(page).Match(`button "Go"`)
	})

	t.Run("pages that cannot be read", func(t *testing.T) {
		agent := d.Agent(t)
		agent.Refused("browser_snapshot", nil).Match(`no tab yet`)
		agent.Refused("browser_snapshot", desktop.Args{"tab": user.OpenTab("chrome://version/")})
		dropped := agent.Site.Handle(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		agent.Refused("browser_navigate", desktop.Args{"url": dropped}).Match(`Could not load .*ERR_EMPTY_RESPONSE`)
		agent.Refused("browser_snapshot", nil).Match(`error page`)
		agent.Open(`<a href="` + dropped + `">Broken</a>`)
		agent.Must("browser_click", at("a")).Match(`Warning: the page failed to load`)
		empty := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		agent.Refused("browser_navigate", desktop.Args{"url": empty}).Match(`HTTP 503`)
	})
}
