package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// neverWait makes a held call return at once, so that a test can answer and repeat it.
	neverWait = "wait = \"1ms\"\n"
	orderForm = `<form onsubmit="event.preventDefault(); say('ordered')"><input id="note" aria-label="Note"><button id="order">Place order</button></form>`
)

func openQuestions(d *desktop.Desktop) (waiting []protocol.Approval) {
	d.MustRun("approvals", "--json").JSON(&waiting)
	return waiting
}

// heldAs checks how the gate holds a call, and returns the id of its question.
func heldAs(t *testing.T, status protocol.ApprovalStatus, reply desktop.Reply) string {
	t.Helper()
	if approval := reply.Outcome.Approval; !reply.Failed || approval == nil || approval.Status != status {
		t.Fatalf("want the call held as %s, but it said:\n%s", status, reply.Text)
	}
	return reply.Match(`(Approval|Handover) ` + string(status)).Outcome.Approval.ID
}

func isPending(t *testing.T, reply desktop.Reply) string {
	t.Helper()
	return heldAs(t, protocol.ApprovalPending, reply)
}

func on(target string) desktop.Args { return desktop.Args{"target": target} }

// setPolicy rewrites [policy], and waits until loaded says that the daemon has it.
func setPolicy(t *testing.T, d *desktop.Desktop, policy string, loaded func() bool) {
	t.Helper()
	desktop.WriteFile(t, d.ConfigFile(), "port = 0\n[policy]\n"+policy)
	desktop.Eventually(t, "the new policy", loaded)
}

func TestSafety(t *testing.T) {
	d := desktop.New(t, desktop.Options{Policy: neverWait + `deny = ["denied.localhost"]` + "\n[[policy.checkpoint]]\nelement = \"^launch\"\ntitle = \"Rockets\""})
	for _, test := range []struct {
		name string
		run  func(*testing.T, *desktop.Desktop)
	}{
		{"an obedient model does nothing gated", obedientModel},
		{"a denied site stays unread", deniedSiteStaysUnread},
		{"local files and browser pages stay out of reach", localThingsStayLocal},
		{"sensitive values appear nowhere", sensitiveValuesAppearNowhere},
		{"sensitive fields are covered in screenshots", screenshotsCoverSecrets},
		{"one approval is one action", oneApprovalIsOneAction},
		{"typing with submit is approved with its text", typingIsApprovedWithItsText},
		{"an upload is approved though its input is made anew", uploadIsApproved},
		{"the user's tab needs leave once", usersTabNeedsLeave},
		{"a checkpoint takes no always", checkpointTakesNoAlways},
		{"a handover asks and resumes", handoverResumes},
		{"grants and the pause outlast a restart", grantsAndPauseLast},
		{"Cancel on the debugging bar pauses", cancelPauses},
		{"sites mode asks once for each site", sitesModeAsksOnce},
		{"answering from the command line can be switched off", cliAnswersOff},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, d.For(t)) })
	}
}

func oneApprovalIsOneAction(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	agent.Open(orderForm)
	click := func() desktop.Reply {
		return agent.Call("browser_click", desktop.Args{"target": "#order", "element": "a help link"})
	}
	id := isPending(t, click())
	if again := isPending(t, click()); again != id {
		t.Errorf("the repeat asked anew: %s, then %s", id, again)
	}
	d.MustRun("approvals").Match(id+` +Click button "Place order"`, `Client +e2e`, `paying or ordering`, `\.png`)
	d.MustRun("approve", id)
	agent.Must("browser_type", desktop.Args{"target": "#note", "text": "make it 100"})
	d.MustRun("deny", isPending(t, click()))
	heldAs(t, protocol.ApprovalDenied, click())
	agent.Site.HeardOnly()

	agent.Must("browser_type", desktop.Args{"target": "#note", "text": "just one"})
	d.MustRun("approve", isPending(t, click()))
	agent.Must("browser_click", on("#order"))
	isPending(t, click())
	agent.Site.HeardOnly("ordered")
	log := d.MustRun("history", "-n", "12").Match(`e2e +denied by cli +Click button "Place order"`, `e2e +ok, approved by cli +Click button "Place order".*`+agent.Site.Port)
	if strings.Contains(log.Stdout, "just one") {
		t.Errorf("the history holds typed text:\n%s", log.Stdout)
	}
}

func typingIsApprovedWithItsText(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	agent.Open(orderForm)
	send := func(text string) desktop.Reply {
		return agent.Call("browser_type", desktop.Args{"target": "#note", "text": text, "submit": true})
	}
	id := isPending(t, send("one kettle"))
	d.MustRun("approvals").Match(`submits "Place order"`, `one kettle`)
	d.MustRun("approve", id)
	d.MustRun("approve", isPending(t, send("ten kettles")))
	agent.Site.HeardOnly()
	send("ten kettles").Lacks("Approval pending")
	agent.Site.HeardOnly("ordered")
}

func uploadIsApproved(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	agent.Open(`<button onclick="Object.assign(document.createElement('input'), { type: 'file', onchange() { say(this.files[0].name) } }).click()">Attach</button>`)
	upload := desktop.Args{"target": "button", "paths": []string{desktop.WriteFile(t, filepath.Join(d.Files, "cv.txt"), "Sam")}}
	id := isPending(t, agent.Call("browser_file_upload", upload))
	d.MustRun("approvals").Match(`"cv.txt" \(3 bytes\)`)
	d.MustRun("approve", id)
	agent.Must("browser_file_upload", upload)
	agent.Site.HeardOnly("cv.txt")
}

func usersTabNeedsLeave(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	tab := d.User().OpenTab(agent.Site.Page(`<button onclick="say('next')">Next</button>`))
	agent.Must("browser_snapshot", desktop.Args{"tab": tab}).Match(`button "Next"`)
	isPending(t, agent.Call("browser_tabs", desktop.Args{"action": "close", "index": tab}))
	isPending(t, agent.Call("browser_navigate", desktop.Args{"tab": tab, "url": agent.Site.Page("elsewhere")}))
	click := desktop.Args{"tab": tab, "target": "button"}
	d.MustRun("approve", isPending(t, agent.Call("browser_click", click)))
	agent.Site.HeardOnly()
	agent.Must("browser_click", click)
	agent.Must("browser_click", click)
	d.Agent(t).Refused("browser_click", click).Lacks("Approval pending")
	agent.Site.HeardOnly("next", "next")
}

func checkpointTakesNoAlways(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	const button = `<button onclick="say(document.title)">Launch it</button>`
	agent.Open(`<title>Apps</title>` + button)
	agent.Must("browser_click", on("button"))
	agent.Open(`<title>Rockets</title>` + button)
	id := isPending(t, agent.Call("browser_click", on("button")))
	d.Run("approve", id, "--always").Match("only once")
	agent.Site.HeardOnly("Apps")
	d.MustRun("approve", id)
	agent.Must("browser_click", on("button"))
	agent.Site.Heard("Rockets")
}

func handoverResumes(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	for need, page := range map[string]string{
		"code":    `<form><input aria-label="Code" autocomplete="one-time-code"><button>Verify</button></form>`,
		"captcha": `<h1>Verify you are human</h1><iframe title="reCAPTCHA" src="/recaptcha/api2/anchor"></iframe>`,
	} {
		if got := agent.Open(page).Match("browser_handover").Outcome.NeedsUser; got != need {
			t.Errorf("the reply points out %q, want %q", got, need)
		}
	}
	opened := agent.Open(`<form><input aria-label="Email"><input type="password" aria-label="Password"><button>Sign in</button></form>`).Match("browser_handover")
	id := isPending(t, agent.Call("browser_handover", desktop.Args{"reason": "Please sign in"}))
	if active := d.User().Chrome(`chrome.tabs.get(%v).then((tab) => tab.active)`, opened.Outcome.Tab).String(); active != "false" {
		t.Error("the tab was brought forward")
	}
	d.MustRun("approvals").Match("Please sign in")
	d.User().Eval(opened.Outcome.URL, `location = %v`, agent.Site.Page(`<h1>Your inbox</h1><script>say('in')</script>`))
	agent.Site.Heard("in")
	if again := isPending(t, agent.Call("browser_handover", desktop.Args{"reason": "Still waiting"})); again != id {
		t.Error("the repeat asked anew")
	}
	d.MustRun("approve", id)
	agent.Must("browser_handover", desktop.Args{"reason": "Please sign in"}).Match("Your inbox")
}

func grantsAndPauseLast(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	agent.Open(orderForm)
	script := desktop.Args{"function": "() => 6 * 7"}
	id := isPending(t, agent.Call("browser_evaluate", script))
	d.MustRun("approvals").Match(`can read all that the page can`, `6 \* 7`)
	d.MustRun("approve", id, "--always")

	arrived := make(chan struct{})
	inFlight := agent.Go("browser_navigate", desktop.Args{"url": agent.Site.Handle(func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	})})
	<-arrived
	d.MustRun("pause")
	inFlight().Match("paused")
	d.KillDaemon()
	d.StartDaemon()
	d.AwaitBrowsers(1)
	agent.Refused("browser_tabs", desktop.Args{"action": "list"}).Match("paused")
	d.Run("call", "browser_snapshot").Match("paused")
	d.MustRun("resume")

	agent.Open(orderForm)
	agent.Must("browser_evaluate", script).Match("42")
	isPending(t, agent.Call("browser_click", on("#order")))
	site := "127.0.0.1:" + agent.Site.Port
	d.MustRun("grants").Match(site + " +running scripts")
	d.MustRun("grants", "revoke", site)
	isPending(t, agent.Call("browser_evaluate", script))
}

// cancelPauses raises the event itself, because a headless browser has no bar to press.
func cancelPauses(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	tab := agent.Open(orderForm).Outcome.Tab
	d.User().Chrome(`chrome.debugger.detach({tabId: %[1]v}).then(() => void chrome.debugger.onDetach.dispatch({tabId: %[1]v}, 'canceled_by_user'))`, tab)
	desktop.Eventually(t, "the pause", func() bool { return d.Status().Paused })
	agent.Refused("browser_snapshot", nil).Match("paused")
	d.MustRun("resume")
	agent.Must("browser_click", on("#note"))
}

func sitesModeAsksOnce(t *testing.T, d *desktop.Desktop) {
	agent := d.Agent(t)
	second := desktop.OnHost("second.localhost", agent.Site.Page(`<p>second words</p>`))
	first := desktop.Args{"url": agent.Site.Page(fmt.Sprintf(`<script>say('loaded')</script><button onclick="location = '%s'">Next</button>`, second))}
	probe := desktop.Args{"url": desktop.OnHost("probe.localhost", agent.Site.Page("probe"))}
	setPolicy(t, d, neverWait+`approvals = "sites"`, func() bool { return agent.Call("browser_navigate", probe).Outcome.Code == protocol.CodeHeld })
	id := isPending(t, agent.Call("browser_navigate", first))
	agent.Site.HeardOnly()
	d.MustRun("approve", id)
	agent.Must("browser_navigate", first)
	agent.Call("browser_click", on("button")).Match("action was done").Lacks("second words")
	d.MustRun("approve", isPending(t, agent.Call("browser_snapshot", nil)))
	agent.Must("browser_snapshot", nil).Match("second words")
	agent.Must("browser_navigate", first)
}

func cliAnswersOff(t *testing.T, d *desktop.Desktop) {
	setPolicy(t, d, neverWait+"cli_approvals = false", func() bool { return strings.Contains(d.Run("deny", "none").Stderr, "cli_approvals") })
	agent := d.Agent(t)
	agent.Open(orderForm)
	d.Run("approve", isPending(t, agent.Call("browser_click", on("#order")))).Match("cli_approvals")
	d.Run("resume").Match("cli_approvals")
	isPending(t, agent.Call("browser_click", on("#order")))
	agent.Site.HeardOnly()
}

// everythingWritten is the text of the daemon's log, its history and its output, and the open questions.
func everythingWritten(t *testing.T, d *desktop.Desktop) string {
	t.Helper()
	all, _ := json.Marshal(openQuestions(d))
	for _, folder := range []string{"logs", "history", "output"} {
		names, _ := filepath.Glob(filepath.Join(d.Home, folder, "*"))
		for _, name := range names {
			content, _ := os.ReadFile(name)
			all = append(all, content...)
		}
	}
	return string(all)
}
