package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const statusLine = `<p id="out">waiting</p><script>const show = (text) => { $('out').textContent = text }</script>`

func at(target string) desktop.Args { return desktop.Args{"target": target} }

func TestAClickReportsWhatItCaused(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	broken := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	stream := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		time.Sleep(150 * time.Millisecond)
		fmt.Fprint(w, "data: streamed\n\n")
	})
	for _, c := range []struct{ name, script, want string }{
		{"at once", `show('trusted ' + event.isTrusted)`, `(?s)- text: waiting\n\+ text: trusted true`},
		{"nothing", ``, `No change on the page\.`},
		{"only a class", `this.className = 'chosen'`, `\+ button "Go".*: gained the class chosen`},
		{"only the title and the theme", `document.title = 'Saved'; document.body.className = 'dark'`, `\+ page: gained the class dark\n\+ page: has the title Saved`},
		{"only a scroll", `document.body.style.height = '5000px'; window.scrollTo(0, 900)`, `\+ page: scrolled to y=900`},
		{"a video", `const c = document.createElement('canvas'), v = document.querySelector('video'); v.srcObject = c.captureStream(); v.play()`, `\+ video \[playing\]`},
		{"only a picture", `document.images[0].src += ' '`, `\+ img "Photo".*: shows another picture`},
		{"a transparent panel", `$('faded').style.cssText = ''`, `\+ text: Faded panel`},
		{"a toast that fades out again", `$('faint').style.opacity = 1; setTimeout(() => { $('faint').style.opacity = 0 }, 500)`, `\[shown briefly\]: Added`},
		{"a drawer", `$('drawer').style.left = 0`, `\+ text: Drawer`},
		{"a label that changes back", `textContent = 'Copied'; setTimeout(() => { textContent = 'Go' }, 500)`, `\+ status \[shown briefly\]: Copied`},
		{"a toast beside a result", `show('done'); $('toast').append('Not synced'); setTimeout(() => $('toast').replaceChildren(), 500)`, `(?s)\+ text: done.*\[shown briefly\]: Not synced`},
		{"a word of progress", `show('Saving…'); setTimeout(show, 300, 'waiting')`, `No change on the page\.`},
		{"a countdown", `(function step(n) { show('left ' + n); if (n) setTimeout(step, 350, n - 1) })(4)`, `\+ text: left 0`},
		{"a long timer", `setTimeout(show, 4000, 'late')`, `Still busy: a timer`},
		{"a timer that is given text", `setTimeout('show(404)', 200)`, `\+ text: 404`},
		{"a timer, then a request", `setTimeout(() => fetch('/slow?ms=150').then((r) => r.text()).then(() => show('fetched')), 150)`, `\+ text: fetched`},
		{"a request by XMLHttpRequest", `const x = new XMLHttpRequest(); x.open('GET', '/slow?ms=150'); x.onload = () => setTimeout(show, 50, 'loaded'); x.send()`, `\+ text: loaded`},
		{"a fetch that the page saved earlier", `saved('/slow?ms=200').then(() => show('saved fetch'))`, `\+ text: saved fetch`},
		{"a timer that the page saved earlier", `savedTimer(show, 200, 'saved timer')`, `\+ text: saved timer`},
		{"an event stream", `const s = new EventSource('` + stream + `'); s.onmessage = (e) => { s.close(); show(e.data) }`, `\+ text: streamed`},
		{"a database", `const r = indexedDB.open('d'); r.onupgradeneeded = () => r.result.createObjectStore('s');
			r.onsuccess = () => r.result.transaction('s', 'readwrite').objectStore('s').put(1, 1).onsuccess = () => setTimeout(show, 100, 'stored')`, `\+ text: stored`},
		{"a file that is read", `const r = new FileReader(); r.onload = () => setTimeout(show, 100, r.result); r.readAsText(new Blob(['read']))`, `\+ text: read`},
		{"a checksum", `crypto.subtle.digest('SHA-256', new Uint8Array(9)).then(() => setTimeout(show, 100, 'summed'))`, `\+ text: summed`},
		{"an animation", `$('out').animate({ opacity: [1, 0] }, 200).onfinish = () => show('faded')`, `\+ text: faded`},
		{"a failed request", `fetch('` + broken + `')`, `Request failed: 502 Bad Gateway, GET`},
		{"an exception", `null.x`, `Error on the page: "TypeError`},
		{"a request with no end", `fetch('/never')`, `Still busy: GET /never`},
		{"a blocking script", `for (const end = Date.now() + 1200; Date.now() < end; ); show('unblocked')`, `\+ text: unblocked`},
		{"a change of address", `history.pushState(0, '', '/moved'); show('routed')`, `(?s)Navigated to: \S+/moved.*\+ text: routed`},
		{"a late navigation", `setTimeout(() => { location = '/results?q=late' }, 100)`, `(?s)Page Snapshot:.*late hit 3`},
		{"a large change", `$('out').innerHTML = Array.from({ length: 90 }, (_, n) => '<p>Line ' + n).join('')`, `(?s)Page Snapshot:.*Line 89`},
		{"a login form", `$('out').innerHTML = '<input type=password aria-label=Password>'`, `Needs the user: .*login`},
	} {
		t.Log(c.name)
		agent.Open(fmt.Sprintf(`<button onclick="%s">Go</button>%s<p id="toast" role="alert"></p><img alt="Photo" src="data:,"><video></video>
			<div id="faded" style="position: absolute; opacity: 0; pointer-events: none"><p>Faded panel</div>
			<div id="faint" style="position: fixed; top: 50vh; opacity: 0">Added</div>
			<div id="drawer" style="position: fixed; bottom: 0; left: -500px"><p>Drawer</div>
			<script>const saved = fetch.bind(window), savedTimer = setTimeout</script>`, c.script, statusLine))
		agent.Must("browser_click", at("button")).Match(`Clicked button "Go" \[ref=e\d+\]`, c.want)
	}
}

func serveSocket(agent *desktop.Agent, talk func(*websocket.Conn)) (url string) {
	return agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.Close() }()
		talk(socket)
	})
}

func TestAnAnswerFromASocketOrAWorkerIsWaitedFor(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	echo := serveSocket(agent, func(socket *websocket.Conn) {
		for kind, text, err := socket.ReadMessage(); err == nil; kind, text, err = socket.ReadMessage() {
			time.Sleep(100 * time.Millisecond)
			_ = socket.WriteMessage(kind, text)
		}
	})
	agent.Open(`<button id="s" onclick="socket.send('echoed')">Ask</button><button id="w" onclick="worker.postMessage('worked')">Work</button>
		<button id="m" onclick="mute.postMessage('')">Tell</button>` + statusLine + `<script>
		const start = (code) => new Worker(URL.createObjectURL(new Blob([code]))), mute = start('');
		const socket = new WebSocket('` + echo + `'), worker = start('postMessage("up"); onmessage = (e) => setTimeout(() => postMessage(e.data), 100)');
		socket.onopen = () => say('open');
		socket.onmessage = worker.onmessage = ({ data }) => data === 'up' ? say(data) : setTimeout(show, 200, data)</script>`)
	agent.Site.Heard("open", "up")
	agent.Must("browser_click", at("#s")).Match(`\+ text: echoed`)
	agent.Must("browser_click", at("#w")).Match(`\+ text: worked`)
	agent.Must("browser_click", at("#m")).Match(`No change`).Lacks(`Still busy`)
}

func TestAPageThatGetsItsContentOverASocketIsWaitedFor(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	feed := serveSocket(agent, func(socket *websocket.Conn) {
		time.Sleep(700 * time.Millisecond)
		_ = socket.WriteMessage(websocket.TextMessage, []byte("Trip planner"))
		_, _, _ = socket.ReadMessage()
	})
	agent.Open(`<h1></h1><script>new WebSocket('` + feed + `').onmessage = ({ data }) => document.querySelector('h1').append(data)</script>`).
		Match(`heading "Trip planner"`).Lacks(`Still busy`)
}

func TestAWorkersScriptIsNotWaitedForWithoutEnd(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	script := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/javascript") })
	page := agent.Site.Page(`<h1>Editor</h1><script>new Worker('` + script + `'); new SharedWorker('` + script + `?shared')</script>`)
	agent.Must("browser_navigate", desktop.Args{"url": page}).Lacks(`Still busy`)
}

func TestEnterIsReleasedAfterTheFormHasBeenSent(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<form action="/results" onkeyup="isEdited = true" onsubmit="isEdited = false"><input name="q"></form>
		<script>let isEdited; onbeforeunload = (event) => { if (isEdited) event.preventDefault() }</script>`)
	agent.Must("browser_type", desktop.Args{"target": "input", "text": "lamp", "submit": true}).Match(`lamp hit 3`)
}

func TestAPressThatBecomesNoClickIsToldSo(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	const slipped = `Warning: .* got no click`
	agent.Open(`<input autofocus onblur="$('hint').hidden = false"><p id="hint" hidden style="height: 80px">Required</p>
		<p><button id="send" onclick="say('sent')">Send</button>
		<p><button id="redrawn" onmousedown="outerHTML += ''">Redrawn</button>
		<p><button id="menu" onmousedown="$('veil').hidden = false">Menu</button><div id="veil" hidden style="position: fixed; inset: 0"></div>`)
	agent.Must("browser_click", at("input"))
	agent.Must("browser_click", at("#send")).Match(slipped)
	agent.Site.HeardOnly()
	agent.Must("browser_click", at("#send")).Lacks(slipped)
	agent.Site.Heard("sent")
	agent.Must("browser_click", at("#redrawn")).Match(slipped)
	agent.Must("browser_click", at("#menu")).Lacks(slipped)
}

func TestWorkThatWasAlreadyRunningIsNoNews(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button>Idle</button>Count 1<a href="#" onclick="previousSibling.data = 'Count 2'; return false">Add</a><p id="clock"></p><script>let n = 0;
		setInterval(() => { $('clock').textContent = 'Ends in ' + ++n + ' s' }, 30);
		say.later = () => { fetch('/never'); (function poll() { fetch('/slow?ms=80').then(() => setTimeout(poll, 10)) })(); setTimeout(say, 600, 'running') }</script>`)
	desktop.Shared(t).User().Eval(agent.Site.URL, `say.later()`)
	agent.Site.Heard("running")
	agent.Must("browser_click", at("button")).Match(`No change`).Lacks(`Still busy`, `Ends in`)
	agent.Must("browser_click", at("a")).Match(`\+ text: Count 2`).Lacks(`Ends in`)
}

func TestALoopThatChangesNoContentIsNotWaitedOut(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button onclick="show('editing'); blink()">Edit</button><i id="caret">|</i>` + statusLine +
		`<script>function blink() { $('caret').classList.toggle('off'); setTimeout(blink, 100) }</script>`)
	agent.Must("browser_click", at("button")).Match(`\+ text: editing`).Lacks(`Still busy`)
}

func TestWaitingForAPageDoesNotHoldBackItsLoadEvent(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := agent.Site.Page(statusLine + `<img src="/slow?ms=200" alt=""><script>onload = () => setTimeout(show, 200, 'drawn on load')</script>`)
	agent.Must("browser_navigate", desktop.Args{"url": page}).Match(`drawn on load`)
}

func TestASlowTimerAfterTheLoadHoldsOnlyAnUnfinishedPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	const afterLoad = `<script>onload = () => setTimeout(() => { %s })</script>`
	text := strings.Repeat("<p>A line of text</p>", 20)
	open := func(html, script string) desktop.Reply {
		return agent.Must("browser_navigate", desktop.Args{"url": agent.Site.Page(html + fmt.Sprintf(afterLoad, script))})
	}
	const draw = `setTimeout(() => document.body.append('drawn late'), 400)`
	open(`<h1>Shell</h1>`, draw).Match(`drawn late`)
	open(text+`<p>Loading…</p>`, draw).Match(`drawn late`)
	open(`<progress></progress>`+text, draw).Match(`drawn late`)
	// Each of these timers starts the next, and together they outlast the limit.
	open(text, `(function tidy(ms) { setTimeout(tidy, ms, ms - 1); if (ms < 999) document.body.append("tidied") })(1000)`).Lacks(`Still busy`, `tidied`)
}

func TestAnEmptyMainRegionIsWaitedFor(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	open := func(main string, ticks int) desktop.Reply {
		page := `<nav>` + strings.Repeat("<p>A menu</p>", 20) + `</nav><main id="main">` + main + fmt.Sprintf(`</main><script>
			const tick = (left) => left ? setTimeout(tick, 300, left - 1) : $('main').append('drawn late');
			onload = () => setTimeout(tick, 0, %d)</script>`, ticks)
		return agent.Must("browser_navigate", desktop.Args{"url": agent.Site.Page(page)})
	}
	open(`<div></div><p hidden>Template</p>`, 2).Match(`drawn late`)
	open(``, -1).Lacks(`Still busy`)
}

func TestNothingIsLeftInThePage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button>Go</button>`)
	user := desktop.Shared(t).User()
	user.Eval(agent.Site.URL, `void (say.before = [fetch, setTimeout, print, Object.keys(window).length, document.body.outerHTML])`)
	agent.Must("browser_click", at("button"))
	same := user.Eval(agent.Site.URL, `[fetch, setTimeout, print, Object.keys(window).length, document.body.outerHTML].map((now, i) => now === say.before[i]).join()`)
	if strings.Contains(same.String(), "false") {
		t.Errorf("the page differs after a click: %s", same)
	}
}

func TestLateChangesOpenTheNextReply(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button>Idle</button>` + statusLine)
	user := desktop.Shared(t).User()
	user.Eval(agent.Site.URL, `show('Report ready')`)
	agent.Must("browser_click", at("button")).Match(`(?s)^Since your last call:.*\+ text: Report ready.*Clicked.*No change`)
	agent.Must("browser_click", at("button")).Lacks(`Since your last call`)
}

func TestChangesOnAHugePage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	var rows strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&rows, `<tr><td>Order %d<td><button onclick="show('Opened %[1]d'); this.closest('tr').remove()">Open %[1]d</button>`, n)
	}
	agent.Open(statusLine + "<table>" + rows.String() + "</table>")
	found := agent.Must("browser_find", desktop.Args{"text": "open 2500"}).Match(`Order 2500`)
	clicked := agent.Must("browser_click", at(found.Ref(`button "Open 2500"`))).Match(`\+ text: Opened 2500`, `- button "Open 2500"`)
	if len(clicked.Outcome.Changes) > 4 || len(clicked.Outcome.LateChanges) > 0 {
		t.Errorf("rows that only scrolled into view are told as changes:\n%s", clicked.Text)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	const button = `<button id="b" onclick="say('hit')">Go</button>`
	for _, c := range []struct{ page, target, want string }{
		{button + `<div style="position:fixed;inset:0" onclick="say('wall')">We use cookies</div>`, "#b", `covered by generic "We use cookies"`},
		{button + `<dialog aria-label="Survey"></dialog><script>document.querySelector('dialog').showModal()</script>`, "#b", `covered by dialog "Survey"`},
		{`<fieldset disabled>` + button, "#b", `is disabled`},
		{`<div aria-disabled="true">` + button, "#b", `is disabled`},
		{`<div hidden>` + button, "#b", `is hidden`},
		{`<ul><li>Tea ` + button + `<li>Milk ` + button, "button", `(?s)ambiguous.*\[ref=e\d+\] in "Tea".*in "Milk"`},
		{button, "#nothing", `No element matches "#nothing"`},
		{button, "div[", `not a ref or a valid CSS selector`},
		{button, "e999999999", `not on this page`},
		{button, "point:9000,1", `outside the \d+×\d+ viewport`},
		{button + `<div id="w" hidden style="position:fixed;inset:0" onclick="say('wall')">Offer</div><script>$('b').onpointerover = () => { $('w').hidden = false }</script>`, "#b", `covered by generic "Offer"`},
	} {
		agent.Open(c.page)
		agent.Refused("browser_click", at(c.target)).Match(c.want)
	}
	agent.Site.HeardOnly()
}

func TestARefKeepsToItsRecord(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	user := desktop.Shared(t).User()
	const remove = `<button onclick="say('hit')">Remove</button>`
	for _, c := range []struct {
		row, now string
		isSame   bool
	}{
		{`<ul><li><b id="x">Tea</b> ` + remove, "Milk", false},
		{`<table><tr><td id="x">Invoice 1041<td>` + remove, "Invoice 1042", false},
		{`<table><tr><td>Order<td id="x">INV-7<td>` + remove, "INV-8", false},
		{`<div class="card"><h3 id="x">Tea</h3><div>` + remove + `</div></div><div class="card"><h3>Jam</h3><div><button>Add</button></div></div>`, "Milk", false},
		{`<ul><li>Tea <span id="x">$4.00</span> ` + remove, "$4.50", true},
		{`<ul><li>Tea <span id="x">2 minutes ago</span> ` + remove, "3 minutes ago", true},
		{`<ul><li>Tea <span id="x">17</span> in stock ` + remove, "16", true},
	} {
		ref := agent.Open(c.row).Ref(`button "Remove"`)
		user.Eval(agent.Site.URL, `$('x').textContent = %v`, c.now)
		if c.isSame {
			agent.Must("browser_click", at(ref))
			continue
		}
		agent.Refused("browser_click", at(ref)).Match(`stands for something else`, c.now)
		agent.Must("browser_snapshot", nil).Lacks(ref + `\]`)
		agent.Refused("browser_click", at(ref))
	}
	agent.Site.HeardOnly("hit", "hit", "hit")
}

func TestASecondClickDoesNotDeleteTheRowThatMovedUp(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	ref := agent.Open(`<ul><li><b>Tea</b> <button>Remove</button><li><b>Jam</b> <button>Remove</button></ul><script>
		document.querySelector('button').onclick = () => { const [first, second] = document.querySelectorAll('b');
			say(first.textContent); first.textContent = second.textContent; second.parentNode.remove() }</script>`).Ref(`button "Remove"`)
	agent.Must("browser_click", at(ref))
	agent.Refused("browser_click", at(ref))
	agent.Site.HeardOnly("Tea")
}

func TestValidationIsReported(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<form><input aria-label="Name" required><input aria-label="Mail" type="email"><button>Join</button></form>`)
	agent.Type(`"Mail"`, "nope").Match(`Invalid: textbox "Mail"`).Lacks(`Invalid: textbox "Name"`)
	agent.Click(`button "Join"`).Match(`Invalid: textbox "Name"`, `Invalid: textbox "Mail"`)

	agent.Open(`<form onsubmit="$('u').ariaInvalid = true; $('why').hidden = false; return false">
		<input id="u" aria-label="User" aria-describedby="why"><p id="why" hidden>That name is taken</p><button>Join</button></form>`)
	agent.Click(`button "Join"`).Match(`Invalid: textbox "User" \[ref=e\d+\]: That name is taken`)
}

func TestDialogsWaitForAnAnswer(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button onclick="show('Hello ' + prompt('Who?', 'guest'))">Ask</button>` + statusLine)
	agent.Refused("browser_handle_dialog", desktop.Args{"accept": true}).Match(`No dialog`)
	agent.Must("browser_click", at("button")).Match(`Dialog: prompt "Who\?"`)
	agent.Must("browser_snapshot", nil).Match(`Dialog: prompt`)
	agent.Refused("browser_click", at("button")).Match(`browser_handle_dialog`)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": true, "promptText": "Kim"}).Match(`\+ text: Hello Kim`)
	agent.Must("browser_click", at("button"))
	agent.Must("browser_handle_dialog", desktop.Args{"accept": true}).Match(`\+ text: Hello guest`)

	agent.Open(`<script>alert('Welcome')</script><h1>Inside</h1>`).Match(`Dialog: alert "Welcome"`)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": true}).Match(`heading "Inside"`)

	clinging := agent.Open(`<a href="/results?q=next">Next</a><button>Touch</button><script>onbeforeunload = (event) => event.preventDefault()</script>`).Outcome.URL
	agent.Must("browser_click", at("a")).Match(`Dialog: beforeunload`)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": false}).Lacks(`hit 1`)
	agent.Must("browser_close", nil).Match(`still open`, `Dialog: beforeunload`)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": false})
	away := desktop.Args{"url": agent.Site.URL + "/results?q=away"}
	for _, kept := range []desktop.Args{away, {"url": clinging}, {"url": "about:blank"}, {"url": agent.Site.URL, "searchQuery": "lamp"}} {
		if agent.Must("browser_navigate", kept).Match(`The tab stays at`, `Dialog: beforeunload`).Lacks(`(?i)navigated`).Outcome.Navigated {
			t.Errorf("the outcome of %v says that it navigated", kept)
		}
		agent.Must("browser_handle_dialog", desktop.Args{"accept": false})
	}
	agent.Must("browser_navigate", away)
	agent.Must("browser_handle_dialog", desktop.Args{"accept": true}).Match(`away hit 1`)
	agent.Must("browser_navigate", desktop.Args{"url": "about:blank"})
	agent.Refused("browser_find", desktop.Args{"text": "hit"}).Match(`The tab is blank`)
}

func TestDownloadsAndPrinting(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	file := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		w.Header().Set("Content-Disposition", "attachment; filename=list.csv")
		fmt.Fprint(w, "x,y")
	})
	page := `<a id="plain" href="` + file + `">Get</a><a id="tab" target="_blank" href="` + file + `">Get</a><button id="print" onclick="print()">Print</button>
		<button id="blob" onclick="Object.assign(document.createElement('a'), { download: 'list.csv', href: window.URL.createObjectURL(new Blob(['x,y'], { type: 'text/csv' })) }).click()">Make</button>`
	saved := func(reply desktop.Reply) {
		t.Helper()
		reply.Match(`Download: list.*\.csv, 3 B, text/csv, saved at`).Lacks(`New tab`)
		if content, _ := os.ReadFile(reply.Outcome.Downloads[0].Path); string(content) != "x,y" {
			t.Errorf("the download holds %q", content)
		}
	}
	for _, target := range []string{"#plain", "#blob", "#tab"} {
		agent.Open(page)
		saved(agent.Must("browser_click", at(target)))
	}
	saved(agent.Must("browser_navigate", desktop.Args{"url": file}))
	saved(agent.Must("browser_navigate", desktop.Args{"url": file, "searchQuery": "x"}).Match(`did not open a page`, `The tab stays at`))
	if pdf, _ := os.ReadFile(agent.Must("browser_click", at("#print")).Outcome.PDF); !strings.HasPrefix(string(pdf), "%PDF") {
		t.Error("the print button gave no PDF")
	}
}

func TestABatchStopsAtItsFirstFailure(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(`<button onclick="say('hit')">Go</button>`)
	click := func(arguments desktop.Args) desktop.Args {
		return desktop.Args{"tool": "browser_click", "arguments": arguments}
	}
	agent.Refused("browser_batch", desktop.Args{"steps": []any{click(at("button")), click(desktop.Args{})}}).Match(`Step 2 cannot run, so no step was run`)
	agent.Refused("browser_batch", desktop.Args{"steps": []any{click(at("button")), click(at("#gone")), click(at("button"))}}).Match(`Stopped at step 2 of 3\. Step 1 is done`)
	agent.Site.HeardOnly("hit")
}
