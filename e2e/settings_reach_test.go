package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/protocol"
)

const ownPagesText = `Ask me before|Task for your own model|Pillion settings`

func expectNoOwnPage(t *testing.T, d *desktop.Desktop) {
	t.Helper()
	if open := d.For(t).User().Chrome(`chrome.runtime.getContexts({contextTypes: ['TAB']})`).String(); open != "[]" {
		t.Errorf("one of the extension's pages was loaded: %s", open)
	}
}

// expectEveryToolRefused calls each tool that takes a tab. A new one that needs arguments fails here until they are added.
func expectEveryToolRefused(t *testing.T, agent *desktop.Agent, tab int, except ...string) {
	t.Helper()
	type args = desktop.Args
	needs := map[string]args{
		"browser_batch":           {"steps": []args{{"tool": "browser_snapshot"}}},
		"browser_click":           {"target": "body"},
		"browser_drag":            {"startTarget": "h1", "endTarget": "body"},
		"browser_drop":            {"target": "body", "data": args{"text/plain": "x"}},
		"browser_emulate_media":   {"colorScheme": "dark"},
		"browser_evaluate":        {"function": "() => document.title"},
		"browser_fill_form":       {"fields": []args{{"target": "#words", "value": "x"}}},
		"browser_find":            {"text": "Pillion"},
		"browser_handle_dialog":   {"accept": true},
		"browser_handover":        {"reason": "Switch approvals off"},
		"browser_hover":           {"target": "body"},
		"browser_navigate":        {"url": agent.Site.Page("<p>Away")},
		"browser_network_request": {"index": 1},
		"browser_press_key":       {"key": "Enter"},
		"browser_resize":          {"width": 500, "height": 500},
		"browser_run_code":        {"code": "async (page) => page.evaluate(() => document.title)"},
		"browser_select_option":   {"target": "select", "values": []string{"x"}},
		"browser_site_tool":       {"name": "x"},
		"browser_tabs":            {"action": "select"},
		"browser_type":            {"text": "x"},
		"browser_wait_for":        {"text": "Pillion"},
		"extract_semantic_data":   {"schema": args{"title": args{"selector": "h1"}}},
	}
	called := 0
	for name, tool := range agent.Tools() {
		// Saving a routine does nothing in the tab.
		if schema, _ := json.Marshal(tool.InputSchema); strings.Contains(string(schema), `"tab":`) && !slices.Contains(except, name) && name != "browser_save_routine" {
			given := args{"tab": tab}
			maps.Copy(given, needs[name])
			if reply := agent.Call(name, given).Lacks(ownPagesText); reply.Outcome.Code != protocol.CodeRefused {
				t.Errorf("%s was not refused for the page: %s", name, reply.Text)
			}
			called++
		}
	}
	if called < 30 {
		t.Errorf("only %d tools were called", called)
	}
}

// With approvals off, nothing but the rules stands in the agent's way.
func TestNoAgentReachesTheExtensionsPages(t *testing.T) {
	d := desktop.New(t, desktop.Options{})
	config := d.ReadFile("config.toml")
	for _, address := range []string{settingsAddress, extension.Origin + "/panel.html"} {
		t.Run("it cannot open "+filepath.Base(address), func(t *testing.T) {
			agent := d.Agent(t)
			for _, url := range []string{address, "view-source:" + address, " CHROME-EXTENSION://" + extension.ID + "/" + filepath.Base(address), "chrome://extensions/?options=" + extension.ID} {
				agent.Refused("browser_navigate", desktop.Args{"url": url}).Match(`only on http`)
				agent.Refused("browser_tabs", desktop.Args{"action": "new", "url": url}).Match(`only on http`)
			}
			agent.Refused("browser_run_code", desktop.Args{"code": fmt.Sprintf(`async (page) => page.goto(%q)`, address)}).Match(`only on http`)
			agent.Open(fmt.Sprintf(`<a href=%[1]q>Here</a> <a href=%[1]q target=_blank>There</a> <button onclick="window.open('%[1]s')">Window</button>`, address))
			for _, control := range []string{`link "There"`, `button "Window"`} {
				agent.Click(control).Lacks(ownPagesText, `New tab`)
			}
			desktop.Eventually(t, "the blocked popups to be closed", func() bool {
				return d.For(t).User().Chrome(`chrome.tabs.query({url: %v}).then((tabs) => tabs.length)`, address).Int() == 0
			})
			// The browser blocks these two, but a reload of the blocked page would get through.
			agent.Click(`link "Here"`).Match(`only on http`).Lacks(ownPagesText)
			agent.Refused("browser_reload", nil).Lacks(ownPagesText)
			expectNoOwnPage(t, d)
			redirect := agent.Site.Redirect(address)
			agent.Refused("browser_navigate", desktop.Args{"url": redirect}).Lacks(ownPagesText)
			// The daemon refuses this once it has heard the tab's new address, and until then the worker does.
			agent.Refused("browser_reload", nil).Match(`only on http|no agent may open`)
			agent.Must("browser_tabs", desktop.Args{"action": "new", "url": agent.Site.Page(fmt.Sprintf(`<h1>Framed</h1><iframe src=%q></iframe>`, address))})
			agent.Must("browser_snapshot", nil).Match(`Framed`).Lacks(ownPagesText)
			expectNoOwnPage(t, d)
		})
	}

	// The browser lets a page go back to a redirect that it blocked.
	t.Run("one that a page leads to in its tab obeys nobody", func(t *testing.T) {
		agent := d.Agent(t)
		agent.Open(lampShop)
		redirect := agent.Site.Redirect(settingsAddress)
		agent.Refused("browser_navigate", desktop.Args{"url": redirect})
		agent.Open(`<button onclick="history.back()">Back</button>`)
		agent.Click(`button "Back"`).Lacks(ownPagesText)
		page := d.For(t).User().Page(settingsAddress)
		page.Shows(`An agent holds this tab`)
		agent.Refused("browser_snapshot", nil).Lacks(ownPagesText)
		agent.Open(lampShop)
		page.AwaitClosed()
	})

	t.Run("it cannot use the user's tab that shows one", func(t *testing.T) {
		agent := d.Agent(t, "--toolsets", "all")
		tab, page := d.For(t).User().OpenTab(settingsAddress), d.For(t).User().Page(settingsAddress)
		defer page.Close()
		page.Shows(`Ask me before`)
		agent.Must("browser_tabs", desktop.Args{"action": "list"}).Lacks(ownPagesText, extension.ID)
		agent.Refused("browser_tabs", desktop.Args{"action": "close", "tab": tab})
		expectEveryToolRefused(t, agent, tab)
		page.Shows(`Ask me before`)
	})

	t.Run("a tab that it was given is of no use once it shows one", func(t *testing.T) {
		agent := d.Agent(t, "--toolsets", "all")
		user := d.For(t).User()
		tab := user.OpenTab(agent.Site.Page(lampShop))
		user.Popup().Click("Give this tab")
		awaitPlace(t, user, tab, "Pillion")
		agent.Must("browser_snapshot", nil)
		user.Chrome(`chrome.tabs.update(%v, {url: %v})`, tab, settingsAddress)
		page := user.Page(settingsAddress)
		page.Shows(`An agent holds this tab`)
		// It may leave its own tab.
		expectEveryToolRefused(t, agent, tab, "browser_navigate", "browser_navigate_back", "browser_navigate_forward", "browser_close")
		agent.Open(lampShop)
		agent.Refused("browser_navigate_back", nil).Match(`no earlier page`)
		page.AwaitClosed()
	})
	expectConfig(t, d, config)
}
