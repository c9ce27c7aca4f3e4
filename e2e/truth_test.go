package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func TestChangesThatTheTreeDoesNotShowAreReported(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	next := agent.Site.Page(`<p>Message body`)
	agent.Open(`<button id="draw" onclick="$('c').getContext('2d').fillRect(9, 9, 9, 9)">Draw</button><canvas id="c"></canvas>
		<button id="api" onclick="navigator.clipboard.writeText('link-' + 6 * 7)">Copy link</button>
		<button id="event" onclick="document.oncopy = (e) => { e.clipboardData.setData('text/plain', 'own text'); e.preventDefault() }; document.execCommand('copy')">Copy text</button>
		<p>API key <button id="key" onclick="navigator.clipboard.writeText('k-' + 6 * 7)">Copy</button></p>
		<button id="load" onclick="$('f').src = '` + next + `'">Preview</button><iframe id="f"></iframe>
		<p style="height: 2000px"></p><div style="height: 50px; overflow: auto"><p style="height: 200px"></p><a id="idle" href="javascript:void 0">Idle</a></div>`)
	agent.Must("browser_click", at("#idle")).Match(`Not compared: a canvas`)
	agent.Must("browser_click", at("#draw")).Match(`\+ canvas.*shows another picture`)
	agent.Must("browser_click", at("#api")).Match(`Copied: "link-42"`)
	agent.Must("browser_click", at("#event")).Match(`Copied: "own text"`)
	agent.Must("browser_click", at("#key")).Match(`Copied: "••••"`)
	agent.Must("browser_click", at("#load")).Match(`(?s)iframe \[loaded anew\].*Message body`)
	agent.Must("browser_click", at("#idle")).Match(`No change on the page`).Lacks(`Since your last call`)
}

func TestAFrameThatLoadsBetweenCallsIsReported(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	late := agent.Site.Page(`<button>Pay</button><script>onload = () => say('loaded')</script>`)
	agent.Open(`<button id="idle">Idle</button><iframe id="f"></iframe>`)
	desktop.Shared(t).User().Eval(agent.Site.URL, `void ($('f').src = '`+desktop.OnHost("localhost", late)+`')`)
	agent.Site.Heard("loaded")
	agent.Must("browser_click", at("#idle")).Match(`(?s)loaded anew.*button "Pay"`)
}

func TestAFailureTellsWhatChanged(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<input onfocus="disabled = true; show('Your visit ends soon')"><button>Save</button>` + statusLine)
	agent.Refused("browser_type", desktop.Args{"target": "input", "text": "Ada"}).Match(`\+ text: Your visit ends soon`)
	desktop.Shared(t).User().Eval(agent.Site.URL, `document.querySelector('button').remove(), show('Signed out')`)
	agent.Refused("browser_click", at("button")).Match(`(?s)No element matches.*\+ text: Signed out`)
}

func TestTextIsMatchedAsWholeWords(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button onclick="setTimeout(show, 1200, 'Saved')">Unfollow</button><p>Unsaved changes<p style="opacity: 0">Saved</p>
		<p>` + strings.Repeat("filler ", 900) + `needle 7</p>` + statusLine)
	agent.Refused("browser_click", at("text:Follow")).Match(`part of a word:\n- button "Unfollow"`)
	agent.Refused("browser_click", at(`role:button[name="Follow"]`))
	agent.Must("browser_find", desktop.Args{"text": "needle"}).Match(`filler needle 7`)
	agent.Must("browser_click", at("text:Unfollow"))
	agent.Must("browser_wait_for", desktop.Args{"text": "Saved"}).Match(`\+ text: Saved`)
}

func TestTheBrowsersOwnPromptsAndWarningsAreNamed(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	open := func(address string) desktop.Args { return desktop.Args{"url": address} }
	locked := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="Staging"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	agent.Must("browser_navigate", open(locked)).Match(`Needs the user: .*user name and password`)

	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	agent.Refused("browser_navigate", open(selfSigned.URL)).Match(`certificate`)

	passkey := agent.Site.Page(`<button onclick="navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })">Continue</button>`)
	agent.Must("browser_navigate", open(desktop.OnHost("localhost", passkey))).Match(`button "Continue"`)
	agent.Must("browser_click", at("button")).Match(`Needs the user: .*passkey`)
}

func TestTheKeysForReloadBackAndForward(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	press := func(key string) desktop.Reply { return agent.Must("browser_press_key", desktop.Args{"key": key}) }
	var visits atomic.Int64
	next := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		desktop.SendPage(w, `<h1>Visit `+strconv.FormatInt(visits.Add(1), 10)+`</h1>
			<script>onkeydown = (e) => { if (e.key === 'r') { e.preventDefault(); document.body.append('Own shortcut') } }</script>`)
	})
	inner := desktop.OnHost("localhost", agent.Site.Page(`<button onclick="say('inner')">Inner</button>`))
	agent.Open(`<a href="` + next + `#/inbox">On</a><iframe src="` + inner + `"></iframe>`)
	agent.Must("browser_click", at("a")).Match(`Visit 1`)
	press("F5").Match(`Reloaded`, `Visit 2`)
	press("Control+r").Match(`Own shortcut`).Lacks(`Reloaded`)
	agent.Must("browser_navigate", desktop.Args{"url": next + "#/inbox"}).Match(`Visit 3`)
	agent.Must("browser_navigate_back", nil).Match(`button "Inner"`)
	agent.Must("browser_click", at("text:Inner"))
	agent.Site.Heard("inner")
}

func TestABatchStaysInItsTabAndClosingReturnsToTheOneBefore(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	const form = `<input oninput="say(document.title + ' got ' + value)"><button onclick="say('began')">Next</button>`
	release := make(chan struct{})
	held := agent.Site.Handle(func(http.ResponseWriter, *http.Request) { <-release })
	agent.Open(`<title>A</title>` + form + `<script>onclick = () => setTimeout(() => fetch('` + held + `').then(() => document.body.append('Ready')))</script>`)
	step := func(tool string, args desktop.Args) desktop.Args {
		return desktop.Args{"tool": tool, "arguments": args}
	}
	batch := agent.Go("browser_batch", desktop.Args{"steps": []desktop.Args{
		step("browser_click", at("button")), step("browser_wait_for", desktop.Args{"text": "Ready"}),
		step("browser_type", desktop.Args{"target": "input", "text": "x"}),
	}})
	agent.Site.Heard("began")
	agent.Must("browser_tabs", desktop.Args{"action": "new", "url": agent.Site.Page(`<title>B</title>` + form)})
	close(release)
	batch().Match(`Ran all 3 steps`)
	agent.Site.Heard("A got x")
	agent.Must("browser_close", nil).Match(`Back in tab \d+: \[A\]`)
}

func TestAFullPagePictureCoversAnInnerPane(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	fullPage := desktop.Args{"fullPage": true, "filename": "pane.png"}
	agent.Open(`<body style="margin: 0; height: 100vh"><main style="height: 100%; overflow: auto"><div style="height: 3000px">Top</div></main>
		<script>document.querySelector('main').scrollTop = 700</script>`)
	agent.Must("browser_take_screenshot", fullPage).Match(`×3000 px`).Lacks(`Warning`)
	if top := desktop.Shared(t).User().Eval(agent.Site.URL, `document.querySelector('main').scrollTop`).Int(); top != 700 {
		t.Errorf("the pane was left at %d", top)
	}
	agent.Open(`<main style="height: 400px; overflow: auto"><div style="height: 3000px">Top</div></main>`)
	agent.Must("browser_take_screenshot", fullPage).Match(`Warning: a pane`)
}

func TestAPDFInATabIsSavedAsItIs(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	save := func() []byte {
		path := regexp.MustCompile(`PDF at (.+)`).FindStringSubmatch(agent.Must("browser_pdf_save", nil).Text)[1]
		saved, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return saved
	}
	agent.Open(`<p>Balance 42`)
	printed := save()
	agent.Must("browser_navigate", desktop.Args{"url": agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(printed) })})
	if !bytes.Equal(save(), printed) {
		t.Error("the saved file is not the one that the tab shows")
	}
}

func TestANavigationThatThePageCutsOffIsAFailure(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	asked := make(chan struct{})
	slow := agent.Site.Handle(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
	})
	cue := agent.Site.Handle(func(http.ResponseWriter, *http.Request) { <-asked })
	agent.Open(`<button onclick="leave()">Send</button><script>
		const leave = () => { const cue = new Worker(URL.createObjectURL(new Blob(["fetch('` + cue + `', { mode: 'no-cors' }).then(() => postMessage(1))"])));
			cue.onmessage = () => { location.href = '` + agent.Site.Page("Inbox") + `' } }</script>`)
	agent.Must("browser_click", desktop.Args{"target": "text:Send"})
	agent.Refused("browser_navigate", desktop.Args{"url": slow}).Match(`sent the tab elsewhere`)
}

// The error page takes a moment to arrive, and in most rounds does so after the agent's load has begun.
func TestAnEarlierLoadsFailureIsNotTheNavigations(t *testing.T) {
	d := desktop.Shared(t)
	agent := d.Agent(t)
	wanted := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(200 * time.Millisecond)
		desktop.SendPage(w, `<h1>Wanted</h1>`)
	})
	for range 4 {
		start := agent.Open(`<h1>Start</h1>`).Outcome.URL
		// The browser refuses this port without a connection. If the page's load begins second, it wins.
		d.User().Eval(start, `void (location.href = 'http://127.0.0.1:1/')`)
		agent.Call("browser_navigate", desktop.Args{"url": wanted}).Match(`heading "Wanted"|sent the tab elsewhere`)
	}
}
