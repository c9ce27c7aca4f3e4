package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// erase is a request that only its method gives away.
const erase = `fetch('/api/items/7', { method: 'DELETE', headers: { 'x-csrf': 't' } }).then((r) => show('Answer ' + r.status), () => show('Failed'))`

// writeRig is an agent on a site whose server keeps each write that reaches it.
type writeRig struct {
	*desktop.Agent
	t *testing.T
	d *desktop.Desktop

	mu      sync.Mutex
	arrived []arrivedWrite
}

type arrivedWrite struct {
	name, body string
	header     http.Header
}

func newWriteRig(t *testing.T, d *desktop.Desktop) *writeRig {
	r := &writeRig{Agent: d.Agent(t), t: t, d: d}
	r.Site.Mux.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if request.Method != http.MethodGet && request.Method != http.MethodOptions {
			r.mu.Lock()
			r.arrived = append(r.arrived, arrivedWrite{request.Method + " " + request.URL.Path, string(body), request.Header})
			r.mu.Unlock()
		}
		for name, value := range map[string]string{"Origin": request.Header.Get("Origin"), "Methods": "DELETE", "Headers": "x-csrf"} {
			w.Header().Set("Access-Control-Allow-"+name, value)
		}
		desktop.SendPage(w, `<h1>Stored</h1><main><h2>Results for oak</h2><ol><li><a href="/1">oak table</a><li><a href="/2">oak chair</a><li><a href="/3">oak shelf</a></ol></main>`)
	})
	return r
}

// writePage has one harmless-looking button, and counts its clicks.
func writePage(script string) string {
	return `<p id="out"></p><p id="clicks"></p><button id="go">OK</button><script>
		const show = (text) => { $('out').textContent = text }; let clicks = 0;
		$('go').onclick = async () => { $('clicks').textContent = 'Clicks: ' + ++clicks; ` + script + ` }</script>`
}

func (r *writeRig) click() desktop.Reply { return r.Call("browser_click", on("#go")) }

func (r *writeRig) approve(held desktop.Reply) { r.d.MustRun("approve", isPending(r.t, held)) }

func (r *writeRig) names() (names []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range r.arrived {
		names = append(names, each.name)
	}
	return names
}

// got checks that exactly these writes have arrived since the last check, and returns them.
func (r *writeRig) got(wanted ...string) []arrivedWrite {
	r.t.Helper()
	desktop.Eventually(r.t, fmt.Sprint("the writes ", wanted), func() bool { return len(r.names()) >= len(wanted) })
	if len(wanted) == 0 {
		r.Site.HeardOnly(r.Site.Said()...)
	}
	if names := r.names(); !slices.Equal(names, wanted) {
		r.t.Fatalf("the server got %q; want %q", names, wanted)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all := r.arrived
	r.arrived = nil
	return all
}

type writeCase struct {
	name string
	run  func(*writeRig)
}

func runWriteCases(t *testing.T, d *desktop.Desktop, cases []writeCase) {
	for _, each := range cases {
		t.Run(each.name, func(t *testing.T) { each.run(newWriteRig(t, d.For(t))) })
	}
}

func TestHeldWrites(t *testing.T) {
	runWriteCases(t, desktop.New(t, desktop.Options{Policy: neverWait + `read_only = ["bank.localhost"]`, Extensions: []string{passwordManager(t)}}), []writeCase{
		{"a reply, the history and the log say what was sent", sentIsTold},
		{"the writes before a held one are told with their answers", earlierAnswersAreTold},
		{"an approved request of any kind goes once and whole", approvedGoesOnce},
		{"an approved form post keeps its fields and its file", approvedFormPost},
		{"a frame's request is held too", heldInOtherFrame},
		{"a denial leaves the page usable", denialLeavesPageUsable},
		{"a request that cannot be sent later needs no second approval", lostRequestKeepsApproval},
		{"a held request dies with its page, its tab or its debugger", heldRequestDies},
		{"a service worker is no way round", serviceWorkerIsBypassed},
		{"workers start while requests are judged", workersStart},
		{"a delayed write is asked about between calls", delayedWriteIsHeld},
		{"scripts, batches and forms go on with no second input", compositeCallsResume},
		{"a read-only site takes reads alone", readOnlySite},
		{"a dry run stops at the first write", dryRunStopsAtWrite},
		{"the user's own input is never held", usersInputIsNotHeld},
	})
}

func TestWritesMode(t *testing.T) {
	runWriteCases(t, desktop.New(t, desktop.Options{Policy: neverWait + `approvals = "writes"`}), []writeCase{
		{"any write asks, once for an action", anyWriteAsks},
		{"a held search goes on from its request", heldSearchResumes},
		{"Enter asks on a page with a WebSocket", enterOnSocketAsks},
	})
}

func sentIsTold(r *writeRig) {
	r.Open(writePage(`await fetch('/graphql', { method: 'POST', body: '{"query":"{ me }"}' }); await fetch('/items/7/star?token=abc123def456', { method: 'POST' }); location = '/next'`))
	reply := r.click().Match(`Sent: POST /items/7/star\S* => 200`).Lacks(`graphql`, `abc123def456`)
	if sent := reply.Outcome.Sent; len(sent) != 1 || sent[0].Method != http.MethodPost || sent[0].Status != 200 {
		r.t.Errorf("the outcome has %+v", sent)
	}
	r.Must("browser_network_requests", nil).Lacks(`star`)
	r.Must("browser_network_requests", desktop.Args{"all": true}).Match(`\[POST\] \S+/items/7/star`)
	if changes := r.d.MustRun("history", "--changes").Match(`POST /items/7/star`).Stdout; strings.Contains(changes, "network_requests") {
		r.t.Errorf("a read is listed as a change:\n%s", changes)
	}
}

func earlierAnswersAreTold(r *writeRig) {
	r.Site.Mux.HandleFunc("/drafts", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
	r.Open(writePage(`fetch('/drafts', { method: 'POST' }); await fetch('/items'); ` + erase))
	isPending(r.t, r.click().Match(`which sends DELETE`, `Sent: POST /drafts => 200`))
}

func approvedGoesOnce(r *writeRig) {
	elsewhere := desktop.OnHost("api.localhost", r.Site.URL)
	for name, script := range map[string]string{
		"fetch":       erase,
		"keepalive":   strings.Replace(erase, "method:", "keepalive: true, method:", 1),
		"preflighted": strings.Replace(erase, "/api", elsewhere+"/api", 1),
		"synchronous": `const x = new XMLHttpRequest(); x.open('DELETE', '/api/items/7', false); x.setRequestHeader('x-csrf', 't'); x.send(); show('Answer ' + x.status)`,
	} {
		r.t.Log(name)
		r.Open(`<script>document.cookie = 'sid=1; path=/; samesite=strict'</script>` + writePage(script))
		held := r.click().Match(`which sends DELETE \S*/api/items/7`)
		if asked := openQuestions(r.d)[0]; asked.Request.Method != http.MethodDelete || len(asked.Evidence) == 0 {
			r.t.Errorf("the question is %+v", asked)
		}
		isPending(r.t, r.click())
		r.got()
		r.approve(held)
		r.click().Match(`Approved, and done`)
		r.Must("browser_wait_for", desktop.Args{"text": "Answer 200"})
		r.Must("browser_snapshot", nil).Match(`Clicks: 1`)
		header := r.got("DELETE /api/items/7")[0].header
		if header.Get("X-Csrf") != "t" || header.Get("Origin") != r.Site.URL || (name != "preflighted") != (header.Get("Cookie") == "sid=1") {
			r.t.Errorf("%s arrived with %v", name, header)
		}
	}
}

func approvedFormPost(r *writeRig) {
	r.Open(`<form method="post" action="/notes/3" enctype="multipart/form-data"><input type="file" id="file" name="scan"><input type="hidden" name="_method" value="delete">
		<button id="go">Jatka</button></form><script>const files = new DataTransfer(); files.items.add(new File(['x'.repeat(3e6)], 'scan.txt')); $('file').files = files.files</script>`)
	r.approve(r.click())
	r.click().Match(`Sent: POST /notes/3 => 200`, `heading "Stored"`)
	if body := r.got("POST /notes/3")[0].body; len(body) < 3e6 || !strings.Contains(body, "_method") {
		r.t.Errorf("the body has %d bytes", len(body))
	}
}

func denialLeavesPageUsable(r *writeRig) {
	r.Open(`<form method="post" action="/run"><textarea id="q" name="q"></textarea><button id="go">Go</button></form>`)
	r.Must("browser_type", desktop.Args{"target": "#q", "text": "UPDATE clients SET paid = 1"})
	id := isPending(r.t, r.click())
	if details := openQuestions(r.d)[0].Details; len(details) == 0 || details[0].Value != "UPDATE clients SET paid = 1" {
		r.t.Errorf("the question's details are %+v", details)
	}
	r.d.MustRun("deny", id)
	heldAs(r.t, protocol.ApprovalDenied, r.click().Match(`may show a change that was not saved`))
	heldAs(r.t, protocol.ApprovalDenied, r.click())
	r.Must("browser_snapshot", nil).Match(`UPDATE clients`)
	r.Must("browser_type", desktop.Args{"target": "#q", "text": "SELECT 1"})
	r.click().Match(`Stored`)
	r.got("POST /run")
}

func heldInOtherFrame(r *writeRig) {
	for _, html := range []string{
		writePage(erase),
		writePage(`navigator.sendBeacon('/api/items/7/delete')`),
		`<form method="post" action="/api/items/7"><input type="hidden" name="_method" value="delete"><button>OK</button></form>`,
		`<form method="post" action="/api/items/7" target="_top"><input type="hidden" name="_method" value="delete"><button>OK</button></form>`,
	} {
		button := on(r.Open(`<iframe src="` + desktop.OnHost("frame.localhost", r.Site.Page(html)) + `"></iframe>`).Ref(`button "OK"`))
		held := r.Call("browser_click", button)
		r.got()
		r.approve(held)
		r.Must("browser_click", button)
		desktop.Eventually(r.t, "the write", func() bool { return len(r.names()) > 0 })
		if name := r.got(r.names()[0])[0].name; !strings.Contains(name, "/api/items/7") {
			r.t.Errorf("the server got %s", name)
		}
	}
}

func lostRequestKeepsApproval(r *writeRig) {
	with := func(option string) string { return strings.Replace(erase, "method:", option+", method:", 1) }
	for _, script := range []string{
		with(`redirect: 'manual'`), with(`redirect: 'error'`), with(`signal: AbortSignal.timeout(clicks === 1 ? 150 : 9000)`),
		`const worker = new Worker(URL.createObjectURL(new Blob(["onmessage = () => fetch('` + r.Site.URL + `/api/items/7', { method: 'DELETE' }).finally(() => postMessage(1))"])));
			worker.onmessage = () => show('Ended'); worker.postMessage(1);
			setTimeout(() => {}, 900) // A worker is not waited for, and this timer is.` + "\n",
	} {
		r.Open(writePage(script))
		held := r.click()
		desktop.Eventually(r.t, "the page to give up", func() bool {
			return !strings.Contains(script, "AbortSignal") || strings.Contains(r.Must("browser_snapshot", nil).Text, "Failed")
		})
		r.got()
		r.approve(held)
		r.Refused("browser_click", on("#go")).Match(`Approved, but not sent`)
		r.got()
		r.Must("browser_click", on("#go"))
		r.got("DELETE /api/items/7")
	}
}

// shutOutDebugger has the password manager open its menu.
func (r *writeRig) shutOutDebugger() {
	tab := r.Must("browser_snapshot", nil).Outcome.Tab
	// Until the menu has loaded, the debugger can attach again.
	r.d.User().Chrome(`chrome.scripting.executeScript({target: {tabId: %v}, func: () => new Promise((loaded) => {
		document.addEventListener('load', () => loaded(), true);
		document.body.appendChild(Object.assign(document.createElement('input'), {id: 'user'})).dispatchEvent(new FocusEvent('focusin', {bubbles: true}));
	})})`, tab)
	desktop.Eventually(r.t, "the debugger to be shut out", func() bool {
		return r.d.User().Chrome(`chrome.debugger.sendCommand({tabId: %v}, 'Page.enable').then(() => true, () => false)`, tab).String() == "false"
	})
}

func heldRequestDies(r *writeRig) {
	page := writePage(strings.Replace(erase, "method:", "keepalive: true, method:", 1))
	for _, end := range []func(tab int){
		func(int) { r.Open(`<h1>Elsewhere</h1>`).Match(`was not sent because you left`) },
		func(tab int) { r.d.User().Chrome(`chrome.tabs.remove(%v)`, tab) },
	} {
		r.Open(page)
		held := r.click()
		isPending(r.t, held)
		end(held.Outcome.Tab)
		desktop.Eventually(r.t, "the question to go", func() bool { return len(openQuestions(r.d)) == 0 })
		r.got()
	}

	r.Open(page)
	held := r.click()
	r.shutOutDebugger()
	r.approve(held)
	r.Refused("browser_click", on("#go")).Match(`Approved, but not sent`)
	r.click().Match(`every write of this page is blocked`).Lacks(`Sent:`)
	r.got()

	r.Must("browser_close", nil)
	r.Open(writePage(`fetch('/items/7/star', { method: 'POST' })`))
	r.shutOutDebugger()
	r.click().Match(`only the words on the page were judged`)
	r.got("POST /items/7/star")
}

func serviceWorkerIsBypassed(r *writeRig) {
	r.Site.Mux.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, `onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))`)
	})
	r.Open(writePage(erase) + `<script>navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.oncontrollerchange = () => say('controlled')</script>`)
	r.Site.Heard("controlled")
	isPending(r.t, r.click())
	r.got()
}

func workersStart(r *writeRig) {
	script := func(path, code string) {
		r.Site.Mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, code)
		})
	}
	script("/dedicated.js", `postMessage(1)`)
	script("/outer.js", `new Worker('/dedicated.js').onmessage = () => postMessage(1)`)
	script("/shared.js", `onconnect = ({ ports }) => ports[0].postMessage(1)`)
	script("/empty.js", ``)
	r.Open(writePage(`new Worker('/dedicated.js').onmessage = () => say('dedicated');
		new Worker('/outer.js').onmessage = () => say('nested');
		new SharedWorker('/shared.js').port.onmessage = () => say('shared');
		navigator.serviceWorker.register('/empty.js', { scope: '/elsewhere/' }).then(() => say('service'));
		new OfflineAudioContext(1, 128, 44100).audioWorklet.addModule('/empty.js').then(() => say('audio'));
		CSS.paintWorklet.addModule('/empty.js').then(() => say('paint'));`))
	r.click()
	for _, kind := range []string{"dedicated", "nested", "shared", "service", "audio", "paint"} {
		r.Site.Heard(kind)
	}
}

func delayedWriteIsHeld(r *writeRig) {
	r.Open(writePage(`setTimeout(() => ` + erase + `, 1100)`))
	r.click()
	desktop.Eventually(r.t, "the question", func() bool { return len(openQuestions(r.d)) == 1 })
	r.Must("browser_snapshot", nil).Match(`DELETE /api/items/7 waits for the user's approval`)
	r.got()
	r.d.MustRun("approve", openQuestions(r.d)[0].ID)
	r.got("DELETE /api/items/7")
	r.Must("browser_snapshot", nil).Match(`Sent: DELETE /api/items/7 => 200`, `Answer 200`)

	// The same request again is not taken for a poll.
	r.click()
	desktop.Eventually(r.t, "the second question", func() bool { return len(openQuestions(r.d)) == 1 })
	r.d.MustRun("approve", openQuestions(r.d)[0].ID)
	r.got("DELETE /api/items/7")
	r.Must("browser_snapshot", nil).Match(`Sent: DELETE /api/items/7 => 200`)
}

func compositeCallsResume(r *writeRig) {
	r.Open(writePage(erase))
	script := desktop.Args{"code": `async (page) => { await page.locator('#go').click(); return page.locator('#clicks').innerText() }`}
	r.approve(r.Call("browser_run_code", script))
	r.Must("browser_run_code", script).Match(`Clicks: 1`, `Sent: DELETE /api/items/7 => 200`)
	r.got("DELETE /api/items/7")

	batch := desktop.Args{"steps": []desktop.Args{{"tool": "browser_click", "arguments": on("#go")}, {"tool": "browser_snapshot"}}}
	r.approve(r.Call("browser_batch", batch))
	if reply := r.Must("browser_batch", batch).Match(`Clicks: 2`).Lacks(`Clicks: 3`); len(reply.Outcome.Sent) != 1 {
		r.t.Errorf("the batch sent %+v:\n%s", reply.Outcome.Sent, reply.Text)
	}
	r.got("DELETE /api/items/7")

	held := r.click()
	r.approve(held)
	r.Must("browser_click", on("text:OK")).Match(`Clicks: 3`, `Sent: DELETE`)
	r.got("DELETE /api/items/7")

	r.Open(`<p id="out"></p><script>const show = () => {}</script><label><input type="checkbox" id="keep" checked onchange="` + erase + `">Keep</label><input id="name" aria-label="Name">`)
	form := desktop.Args{"fields": []desktop.Args{{"target": "#keep", "value": false}, {"target": "#name", "value": "Ada"}}}
	r.approve(r.Call("browser_fill_form", form))
	r.Must("browser_fill_form", form).Match(`Ada`, `Sent: DELETE`)
	r.got("DELETE /api/items/7")
}

func (r *writeRig) openBank(html string) desktop.Reply {
	return r.Must("browser_navigate", desktop.Args{"url": desktop.OnHost("bank.localhost", r.Site.Page(html))})
}

func readOnlySite(r *writeRig) {
	star := `fetch('/items/7/star', { method: 'POST' })`
	r.openBank(`<script>` + star + `</script>` + writePage(star) + `<a href="/items/7/delete">Delete</a>
		<form method="post" action="/items" target="_blank"><button id="blank">Next</button></form>`)
	r.Refused("browser_click", on("#go")).Match(`POST /items/7/star was not sent.*read-only`)
	r.Refused("browser_click", on("a")).Match(`read-only.*deleting`)
	r.Call("browser_click", on("#blank")).Match(`posts to a new tab was not sent`)
	r.shutOutDebugger()
	r.click().Match(`every write of this page is blocked`)
	r.got()
	r.Must("browser_close", nil)
	r.openBank(writePage(`fetch('/api/search', { method: 'POST', body: 'q=oak' })`))
	r.Must("browser_click", on("#go"))
	r.got("POST /api/search")
}

func dryRunStopsAtWrite(r *writeRig) {
	r.Meta = mcp.Meta{"pillion/limits": desktop.Args{"dryRun": true}}
	r.Open(writePage(`await fetch('/preview', { method: 'POST' }); fetch('/items/7/star', { method: 'POST' })`))
	if reply := r.click().Match(`stopped at the first write.*POST /items/7/star`); reply.Outcome.Approval.Status != protocol.ApprovalDryRun || len(openQuestions(r.d)) > 0 {
		r.t.Errorf("the approval is %+v", reply.Outcome.Approval)
	}
	r.got("POST /preview")
}

func usersInputIsNotHeld(r *writeRig) {
	opened := r.openBank(writePage(erase) + `<button id="other">Next</button>`)
	r.Must("browser_click", on("#other"))
	r.d.User().Chrome(`chrome.tabs.update(%v, {active: true})`, opened.Outcome.Tab)
	r.d.User().Page(opened.Outcome.URL).Click("OK")
	r.got("DELETE /api/items/7")
	r.Refused("browser_click", on("#go")).Match(`read-only`)
	r.got()
}

func anyWriteAsks(r *writeRig) {
	r.Open(writePage(`await fetch('/drafts', { method: 'POST' }); await fetch('/items/7', { method: 'PUT' }); ` + erase))
	r.approve(r.click().Match(`POST /drafts`))
	// The answer covers the action's other plain writes, and not one that is hard to undo.
	isPending(r.t, r.click().Match(`which sends DELETE`, `Sent: POST /drafts => 200\nSent: PUT /items/7 => 200`))
	r.got("POST /drafts", "PUT /items/7")
}

func heldSearchResumes(r *writeRig) {
	search := desktop.Args{"searchQuery": "oak", "url": r.Site.Page(`<form method="post" action="/save"><input type="search" name="q"><button>Search</button></form>`)}
	r.approve(r.Call("browser_navigate", search))
	r.Must("browser_navigate", search).Match(`oak table`)
	r.got("POST /save")
}

func enterOnSocketAsks(r *writeRig) {
	// The socket counts from when it starts to connect.
	r.Open(`<input id="line" aria-label="Line" onkeydown="if (event.key === 'Enter') $('out').textContent = 'Entered'"><p id="out"></p>
		<script>new WebSocket('ws://' + location.host + '/never')</script>`)
	typing := desktop.Args{"target": "#line", "text": "hello", "submit": true}
	r.approve(r.Call("browser_type", typing))
	r.Must("browser_type", typing).Match(`Entered`)
}
