package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const lampShop = `<title>Your basket</title><body style="font: 16px system-ui; margin: 40px"><h1>Your basket</h1><p>Desk lamp, $49.00</p>
<label>Gift note <input></label> <button onclick="say('ordered')">Place order</button>`

// keepPictures saves both themes of a page in the folder that SCREENSHOTS names.
func keepPictures(t *testing.T, page desktop.Page, name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		for _, theme := range []string{"dark", "light"} {
			desktop.WriteFile(t, filepath.Join(folder, name+"-"+theme+".png"), string(page.Screenshot(theme)))
		}
	}
}

func waitingApprovals(d *desktop.Desktop) (approvals []protocol.Approval) {
	d.MustRun("approvals", "--json").JSON(&approvals)
	return approvals
}

func TestThePopupAndTheApprovalWindow(t *testing.T) {
	shared := desktop.New(t, desktop.Options{Policy: `approvals = "risky"`, Env: ownUser(t)})
	run := func(name string, test func(*testing.T, *desktop.Desktop, *desktop.Agent)) {
		t.Run(name, func(t *testing.T) {
			agent := shared.Agent(t)
			agent.Close()
			agent.Client = desktop.ConnectAs(t, "claude-ai", shared.Command("mcp"))
			test(t, shared.For(t), agent)
		})
	}

	run("the popup shows the work, pauses, renames and gives a tab", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Open(lampShop)
		d.User().OpenTab(agent.Site.Page(`<title>My own tab</title><button onclick="say('mine')">Look</button>`))
		popup := d.User().Popup()
		defer popup.Close()
		popup.Shows(`Connected|Working`, `Claude Desktop\s+\w+\s+Stop\s+Your basket\s+Take back\s+Give this tab`)
		popup.Fill("Profile name", " ")
		popup.Shows(`A name needs`)
		popup.Fill("Profile name", "Personal")
		popup.Shows(`Saved`)
		d.MustRun("status").Match(`Browser: Personal`)
		popup.Eval(`document.activeElement.blur()`)
		keepPictures(t, popup, "popup")

		popup.Click("Pause")
		popup.Shows(`Paused`)
		agent.Refused("browser_snapshot", nil).Match(`(?i)paused`)
		popup.Click("Resume")
		popup.Click("Give this tab")
		popup.Shows(`My own tab`)
		agent.Click(`button "Look"`)
		agent.Site.Heard("mine")
	})

	run("only a meant yes approves", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Open(lampShop)
		order := desktop.Args{"target": agent.Ref(`button "Place order"`)}
		reply, window := agent.Go("browser_click", order), d.User().ApprovalWindow()
		window.Shows(`Claude Desktop asks for approval`, `Place order`, `Amount\s+Desk lamp, \$49\.00`, `The label names the effect`, `127\.0\.0\.1:`+agent.Site.Port)
		desktop.Eventually(t, "the screenshot and the buttons", func() bool {
			return window.Eval(`document.querySelector('main img').naturalWidth > 0 && !document.querySelector(':disabled')`).String() == "true"
		})
		if got := d.User().Chrome(`Promise.all([chrome.action.getBadgeText({}), chrome.notifications.getAll().then((all) => Object.keys(all).length)])`).String(); got != `["1",1]` {
			t.Errorf("the badge and the count of notifications are %s", got)
		}
		if window.Eval(`chrome.windows.getCurrent().then((own) => own.focused)`).String() != "false" {
			t.Error("the window took the focus")
		}
		// The headless browser gives every window one size.
		window.Eval(`chrome.windows.update(chrome.windows.WINDOW_ID_CURRENT, {width: 460, height: 760})`)
		keepPictures(t, window, "approval")

		window.Press("Enter", " ")
		// The page's clock stands still, so the keys count as fast typing however busy the machine is.
		window.Eval(`const now = performance.now(); performance.now = () => now; document.querySelector('.primary').focus()`)
		window.Press("o", "k", " ", "Enter")
		d.User().Chrome(`chrome.tabs.query({title: 'Your basket'}).then(([tab]) => chrome.scripting.executeScript({target: {tabId: tab.id}, args: [%v], func: (id) =>
			chrome.runtime.connect({name: 'approval'}).postMessage({id: 1, request: {command: {answer: {id, approve: true}}}})}))`, waitingApprovals(d)[0].ID)
		agent.Site.HeardOnly()
		window.Click("Deny")
		reply().Match(`(?i)denied`)
		window.AwaitClosed()

		agent.Open(lampShop)
		reply = agent.Go("browser_click", desktop.Args{"target": agent.Ref(`button "Place order"`)})
		window.Click("Approve once")
		reply().Match(`Clicked button "Place order"`)
		agent.Site.HeardOnly("ordered")
		window.AwaitClosed()
	})

	run("the popup answers for a while", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Open(lampShop)
		order := desktop.Args{"target": agent.Ref(`button "Place order"`)}
		reply, popup := agent.Go("browser_click", order), d.User().Popup()
		defer popup.Close()
		popup.Shows(`Desk lamp, \$49\.00`, `The label names the effect`)
		keepPictures(t, popup, "popup-asking")
		popup.Click("For the next 10 minutes")
		reply().Match(`Clicked`)
		agent.Must("browser_click", order)
		d.User().ApprovalWindow().AwaitClosed()
	})

	run("the popup answers too, and always lasts", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Open(lampShop)
		order, window := desktop.Args{"target": agent.Ref(`button "Place order"`)}, d.User().ApprovalWindow()
		reply := agent.Go("browser_click", order)
		window.Shows(`Place order`)
		window.Close()
		popup := d.User().Popup()
		popup.Shows(`Needs you`)
		popup.Click("Approve once")
		reply().Match(`Clicked`)
		popup.Close()

		reply = agent.Go("browser_click", order)
		window.Click("Always")
		reply().Match(`Clicked`)
		agent.Must("browser_click", order)
		window.AwaitClosed()
	})

	run("a handover ends with Done, by keyboard", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Open(lampShop)
		reply, window := agent.Go("browser_handover", desktop.Args{"reason": "Sign in <b>please</b>"}), d.User().ApprovalWindow()
		window.Shows(`needs your help`, `Sign in <b>please</b>`)
		desktop.Eventually(t, "the focus to reach Done", func() bool {
			window.Press("Tab")
			return window.Eval(`document.activeElement.textContent`).String() == "Done"
		})
		window.Eval(`new Promise((done) => setTimeout(done, 700))`)
		if err := window.SendTo("/approval.html", "Input.dispatchKeyEvent", desktop.Args{"type": "keyDown", "key": "Enter", "text": "\r"}, nil); err != nil {
			t.Log(err) // The window may close first.
		}
		if done := reply(); done.Failed {
			t.Error(done.Text)
		}
	})

	run("the popup tells the truth about the daemon", func(t *testing.T, d *desktop.Desktop, agent *desktop.Agent) {
		agent.Close()
		popup := d.User().Popup()
		settings, _ := os.ReadFile(d.ConfigFile())
		desktop.WriteFile(t, d.ConfigFile(), "prot = 1")
		popup.Shows(`Config: .*prot`)
		d.Run("doctor").Match(`BROKEN +Config .*prot`)
		d.MustRun("stop")
		popup.Shows(`Not running`)
		popup.Click("Start Pillion")
		popup.Shows(`cannot start.*prot`)
		keepPictures(t, popup, "stopped")
		desktop.WriteFile(t, d.ConfigFile(), string(settings))
		popup.Click("Start Pillion")
		popup.Shows(`Connected`)
	})
}
