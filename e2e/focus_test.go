package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const sentence = "the quick brown fox jumps over a red dog"

// waysToOpenATab are pages with a control that opens /new. Where Pillion opens the tab itself, the user loses nothing.
var waysToOpenATab = []struct {
	name, html, request string
	isByPage            bool
}{
	{name: "a link", html: `<a id="go" href="/new?q=1" target="_blank">Go</a>`, request: "GET q=1 referred same-origin"},
	{name: "a posted form", request: "POST action=caf%C3%A9&submit=yes referred same-origin",
		html: `<form action="/new" method="post" target="_blank"><input name="action" value="café"><button id="go" name="submit" value="yes">Go</button></form>`},
	{name: "window.open with noopener", html: `<button id="go" onclick="window.open('/new', '_blank', 'noreferrer')">Go</button>`, request: "GET   same-origin"},
	{name: "window.open", html: `<button id="go" onclick="window.open('/new')">Go</button>`, request: "GET  referred same-origin", isByPage: true},
	{name: "a popup window", html: `<button id="go" onclick="window.open('/new', 'login', 'width=400,height=400')">Go</button>`, request: "GET  referred same-origin", isByPage: true},
}

// typist is a user who writes in their own tab, with real keys, while an agent works.
type typist struct {
	*desktop.Agent
	t      *testing.T
	user   desktop.User
	screen *desktop.Screen
	url    string
	tab    int
}

func newTypist(t *testing.T, d *desktop.Desktop, screen *desktop.Screen) *typist {
	w := &typist{Agent: d.Agent(t), t: t, user: d.For(t).User(), screen: screen}
	w.url = desktop.OnHost("own.localhost", w.Site.Page(`<textarea id="own"></textarea>`))
	w.tab = w.user.OpenTab(w.url)
	t.Cleanup(func() { _ = w.user.CloseTabs(":" + w.Site.Port + "/") })
	return w
}

func (w *typist) written() string { return w.user.Eval(w.url, `$('own').value`).String() }

// awaitKeys presses a key until the user's own field gets it, by when it has also got all earlier keys.
func (w *typist) awaitKeys() {
	desktop.Eventually(w.t, "the user's keys to reach their tab", func() bool {
		w.screen.Type(".", 0)()
		return strings.HasSuffix(w.written(), ".")
	})
}

// lostDuring types the sentence while work runs, and returns how many of its characters went elsewhere.
func (w *typist) lostDuring(interval time.Duration, work func()) int {
	w.user.Eval(w.url, `$('own').value = ''; $('own').focus()`)
	w.awaitKeys()
	typed := w.screen.Type(sentence, interval)
	work()
	typed()
	w.awaitKeys()
	return len(sentence) - len(strings.ReplaceAll(w.written(), ".", ""))
}

func (w *typist) window(change string) string {
	return w.user.Chrome(`chrome.tabs.get(%v).then(({windowId}) => chrome.windows.update(windowId, `+change+`)).then(({state}) => state)`, w.tab).String()
}

// tabsShown counts the times that a tab came forward or a window got the focus since the last call.
func (w *typist) tabsShown() int {
	return w.user.Chrome(`(() => {
		if (self.shown === undefined) {
			chrome.tabs.onActivated.addListener(() => self.shown++);
			chrome.windows.onFocusChanged.addListener((id) => id > 0 && self.shown++);
		}
		const count = self.shown ?? 0;
		self.shown = 0;
		return count;
	})()`).Int()
}

// serveNewTab has the site tell how /new was asked for. That page writes to its opener, if it has one.
func serveNewTab(site *desktop.Site) <-chan string {
	requests := make(chan string, 100)
	site.Mux.HandleFunc("/new", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseMultipartForm(1 << 20)
		referred := map[bool]string{true: "referred"}[strings.Contains(r.Referer(), "/page/")]
		requests <- fmt.Sprint(r.Method, " ", r.Form.Encode(), " ", referred, " ", r.Header.Get("Sec-Fetch-Site"))
		desktop.SendPage(w, `<title>New</title><input autofocus><script>opener?.postMessage('token', '*'); say('entries ' + history.length)</script>`)
	})
	return requests
}

// TestTheUsersTyping measures the loss at a typist's speed, that many times, when TYPING_ROUNDS is set.
func TestTheUsersTyping(t *testing.T) {
	screen := desktop.NewScreen(t)
	d := desktop.New(t, desktop.Options{Screen: screen, Policy: neverWait})
	interval, rounds := 8*time.Millisecond, 1
	if n, err := strconv.Atoi(os.Getenv("TYPING_ROUNDS")); err == nil {
		interval, rounds = 50*time.Millisecond, n
	}
	for _, way := range waysToOpenATab {
		t.Run(way.name, func(t *testing.T) {
			w := newTypist(t, d, screen)
			requests := serveNewTab(w.Site)
			var losses []int
			for range rounds {
				w.Open(way.html + `<script>onmessage = ({data}) => say(data)</script>`)
				w.tabsShown()
				losses = append(losses, w.lostDuring(interval, func() { w.Must("browser_click", on("#go")).Match(`/new`) }))
				if got := <-requests; got != way.request {
					t.Errorf("the site got %q, want %q", got, way.request)
				}
				if shown := w.tabsShown(); !way.isByPage && (shown > 0 || losses[len(losses)-1] > 0) {
					t.Errorf("a tab or window came forward %d times", shown)
				}
				if w.Site.Heard("entries 1"); way.isByPage {
					w.Site.Heard("token")
				}
				_ = w.user.CloseTabs(w.Site.Port + "/new")
			}
			t.Logf("characters lost of %d: %v", len(sentence), losses)
		})
	}

	t.Run("a minimised window", func(t *testing.T) {
		w := newTypist(t, d, screen)
		serveNewTab(w.Site)
		isMinimised := func() bool { return w.window(`{}`) == "minimized" }
		defer w.window(`{state: 'normal', focused: true}`)
		for _, way := range []int{0, 3} {
			w.Open(waysToOpenATab[way].html)
			w.window(`{state: 'minimized'}`)
			desktop.Eventually(t, "the window to be minimised", isMinimised)
			w.tabsShown()
			w.Must("browser_click", on("#go")).Match(`/new`)
			if !waysToOpenATab[way].isByPage && w.tabsShown() > 0 {
				t.Error("the window was raised")
			}
			desktop.Eventually(t, "the window to be minimised still", isMinimised)
		}
	})

	t.Run("the user has moved on when a late popup opens", func(t *testing.T) {
		w := newTypist(t, d, screen)
		serveNewTab(w.Site)
		url := w.Open(`<button id="go">Go</button>`).Outcome.URL
		w.Must("browser_click", on("#go"))
		next := newTypist(t, d, screen)
		w.user.Eval(url, `void window.open('/new')`)
		w.Site.Heard("entries 1")
		// This fails unless the keys come back to the tab that the user has moved to.
		next.lostDuring(0, func() {})
	})

	t.Run("the approval window opens beside the browser", func(t *testing.T) {
		w := newTypist(t, d, screen)
		w.window(`{left: 0, top: 0, width: 800}`)
		w.Open(`<form method="post"><button id="go">Delete my account</button></form>`)
		var id string
		lost := w.lostDuring(interval, func() {
			id = isPending(t, w.Call("browser_click", on("#go")))
			desktop.Eventually(t, "the window to move", func() bool { return w.user.ApprovalWindow().Eval(`screenX`).Int() >= 780 })
		})
		if lost > 0 {
			t.Errorf("the user lost %d characters", lost)
		}
		d.MustRun("deny", id)
		w.user.ApprovalWindow().AwaitClosed()
	})

	const login = `<h1>Welcome</h1><form method="post" action="/in"><input id="name" name="name" aria-label="Name" autofocus><input type="password" name="password"><button>Sign in</button></form>`
	signIn := desktop.Args{"reason": "Please sign in"}
	// goToTab is the user's way from the approval window to the agent's tab, where Done then shows.
	goToTab := func(w *typist, url string) {
		w.user.ApprovalWindow().Click("Go to the tab")
		desktop.Eventually(w.t, "Done in the tab", func() bool { return showsDone(w.user, url) })
		w.user.Eval(url, `$('name').focus()`)
		desktop.Eventually(w.t, "keys to reach the tab", func() bool {
			screen.Type(".", 0)()
			return w.user.Eval(url, `$('name').value`).String() != ""
		})
	}

	t.Run("a handover waits for the user, and Done is theirs alone", func(t *testing.T) {
		w := newTypist(t, d, screen)
		url := w.Open(login).Outcome.URL
		w.tabsShown()
		if lost := w.lostDuring(interval, func() { isPending(t, w.Call("browser_handover", signIn)) }); lost > 0 {
			t.Errorf("the user lost %d characters", lost)
		}
		goToTab(w, url)
		screen.Type("ada lovelace", 0)()
		for _, tool := range []string{"browser_snapshot", "browser_take_screenshot", "browser_network_requests"} {
			w.Refused(tool, nil).Match(`user has this tab`)
		}
		w.Refused("browser_press_key", desktop.Args{"key": "Enter"}).Match(`user has this tab`)
		var at [2]int
		w.user.Eval(url, `(() => {
			const bar = document.querySelector('html > :popover-open'), box = bar.getBoundingClientRect();
			bar.click();
			bar.shadowRoot?.querySelector('button').click();
			return [screenX + box.right - 45, screenY + outerHeight - innerHeight + box.y + box.height / 2].map(Math.round);
		})()`).Into(&at)
		isPending(t, w.Call("browser_handover", signIn))
		keepPictures(t, w.user.Page(url), "handover")
		screen.Click(at[0], at[1])
		w.user.ApprovalWindow().AwaitClosed()
		w.Must("browser_handover", signIn).Match(`they are done`, `textbox "Name".*••`).Lacks(`lovelace`, `Pillion:`)
	})

	t.Run("a handover ends when the login has gone", func(t *testing.T) {
		w := newTypist(t, d, screen)
		w.Site.Mux.HandleFunc("/in", func(out http.ResponseWriter, r *http.Request) {
			desktop.SendPage(out, `<h1>Your inbox</h1><script>console.log('`+r.FormValue("name")+`'); say('`+r.FormValue("password")+`')</script>`)
		})
		url := w.Open(login).Outcome.URL
		isPending(t, w.Call("browser_handover", signIn))
		goToTab(w, url)
		screen.Type("lovelace\tengine42\n", 0)()
		w.Site.Heard("engine42")
		w.user.ApprovalWindow().AwaitClosed()
		w.Must("browser_handover", signIn).Match(`login has gone`, `Your inbox`)
		w.Must("browser_console_messages", nil).Lacks(`lovelace`)
		w.Must("browser_network_request", desktop.Args{"index": 2}).Match(`POST`).Lacks(`lovelace`, `engine42`)
	})

	t.Run("the keys return to another program", func(t *testing.T) {
		w := newTypist(t, d, screen)
		serveNewTab(w.Site)
		w.Open(`<h1>First</h1>`)
		// A second browser stands for that program. The agent stays with the one in which it began.
		other := *w
		other.user = d.For(t).StartProfile(t.TempDir())
		defer other.user.Close()
		other.user.OpenTab(w.url)
		for _, way := range waysToOpenATab[2:] {
			var losses []int
			for range rounds {
				w.window(`{state: 'normal'}`)
				other.user.Chrome(`chrome.windows.getLastFocused().then(({id}) => chrome.windows.update(id, {focused: true}))`)
				other.lostDuring(0, func() {})
				w.Must("browser_tabs", desktop.Args{"action": "new", "url": w.Site.Page(way.html)})
				losses = append(losses, other.lostDuring(interval, func() { w.Must("browser_click", on("#go")).Match(`/new`) }))
				// The agent can go on in a window that has been minimised.
				w.Must("browser_take_screenshot", nil)
				_ = w.user.CloseTabs(w.Site.Port + "/new")
			}
			if t.Logf("%s: characters lost of %d: %v", way.name, len(sentence), losses); !way.isByPage && slices.Max(losses) > 0 {
				t.Error("the user lost characters")
			}
		}
	})
}

// The browser saves each group that is open when it quits, and no extension can delete a saved group.
func TestTheGroupExistsOnlyWhileAgentsWork(t *testing.T) {
	d := desktop.New(t, desktop.Options{Settings: "port = 0\nidle_detach = \"1s\""})
	agent, user := d.Agent(t), d.User()
	user.Chrome(`(self.groups = '', chrome.tabGroups.onCreated.addListener(() => groups += '+'), chrome.tabGroups.onRemoved.addListener(() => groups += '-'))`)
	url := agent.Open(`<h1>Report</h1>`).Outcome.URL
	desktop.Eventually(t, "the group to come and go", func() bool { return strings.HasSuffix(user.Chrome(`groups`).String(), "+-") })
	user.Chrome(`groups = ''`)
	agent.Must("browser_snapshot", nil).Match("Report")
	desktop.Eventually(t, "the group to come and go again", func() bool { return user.Chrome(`groups`).String() == "+-" })
	agent.Close()
	user.Page(url).AwaitClosed()

	// One of the user's own tabs stays marked.
	agent = d.Agent(t)
	agent.Must("browser_tabs", desktop.Args{"action": "list"})
	own := user.OpenTab(agent.Site.Page(`<button id="go">Go</button>`))
	user.Popup().Click("Give this tab")
	awaitPlace(t, user, own, "Pillion")
	agent.Must("browser_click", on("#go"))
	user.Chrome(`groups = ''`)
	desktop.Eventually(t, "the debugger to leave", func() bool { return !isDebugged(user, own) })
	agent.Must("browser_snapshot", nil)
	if changes := user.Chrome(`groups`).String(); changes != "" {
		t.Errorf("the group changed: %s", changes)
	}
}

func TestATabThatPillionOpensForAPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	requests := serveNewTab(agent.Site)
	other := desktop.OnHost("other.localhost", agent.Site.URL+"/new")
	for _, test := range []struct{ name, header, html, request string }{
		{"another site", "Referrer-Policy: unsafe-url", `<a id="go" target="_blank" href="` + other + `">Go</a>`, "GET  referred cross-site"},
		{"the page's referrer policy", "Referrer-Policy: no-referrer", `<base target="_blank"><a id="go" href="/new">Go</a>`, "GET   same-origin"},
		{"a handler that changes the link", "X: y", `<a id="go" target="_blank" href="/old" onclick="href = '/new?a=b'; event.stopPropagation()">Go</a>`, "GET a=b referred same-origin"},
		{"a form that a script sends", "Content-Security-Policy: form-action 'self'", `<form id="f" action="/new" method="post" enctype="multipart/form-data" target="_blank">
			<textarea name="t">a&#10;b</textarea></form><button id="go" onclick="$('f').submit()">Go</button>`, "POST t=a%0D%0Ab referred same-origin"},
		{"a form that the page's policy forbids", "Content-Security-Policy: form-action 'self'", `<form action="` + other + `" target="_blank"><button id="go">Go</button></form>`, ""},
		{"a cancelled click", "X: y", `<a id="go" target="_blank" href="/new">Go</a><script>onclick = () => false</script>`, ""},
	} {
		agent.Must("browser_navigate", desktop.Args{"url": agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
			name, value, _ := strings.Cut(test.header, ": ")
			w.Header().Set(name, value)
			desktop.SendPage(w, test.html)
		})})
		reply := agent.Must("browser_click", on("#go"))
		if test.request == "" {
			reply.Lacks(`(?i)new tab.*/(new|page)`)
		} else if reply.Match(`(?i)new tab.*/new`); <-requests != test.request {
			t.Errorf("%s: the site did not get %q", test.name, test.request)
		}
		if len(requests) > 0 {
			t.Errorf("%s: the site also got %q", test.name, <-requests)
		}
	}
}

func TestAHandoverOutlastsTheWorkerButNotTheDaemon(t *testing.T) {
	d := desktop.New(t, desktop.Options{Policy: neverWait})
	agent, user := d.Agent(t), d.User()
	handOver := func() string {
		opened := agent.Must("browser_tabs", desktop.Args{"action": "new", "url": agent.Site.Page(`<h1>Welcome</h1>`)}).Outcome
		isPending(t, agent.Call("browser_handover", desktop.Args{"reason": "Please choose"}))
		user.Chrome(`chrome.tabs.update(%v, {active: true})`, opened.Tab)
		desktop.Eventually(t, "Done in the tab", func() bool { return showsDone(user, opened.URL) })
		return opened.URL
	}
	url := handOver()
	d.MustRun("stop")
	desktop.Eventually(t, "Done to leave the tab", func() bool { return !showsDone(user, url) })
	d.StartDaemon()
	d.AwaitBrowsers(1)
	agent.Must("browser_snapshot", nil).Match(`Welcome`)

	handOver()
	user.ApprovalWindow().Shows(`Please choose`)
	user.RestartWorker()
	agent.Refused("browser_snapshot", nil).Match(`user has this tab`)
}

func showsDone(user desktop.User, url string) bool {
	return user.Eval(url, `!!document.querySelector('html > :popover-open')`).String() == "true"
}
