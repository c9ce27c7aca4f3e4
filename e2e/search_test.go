package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	searchBox  = `<form action="/results"><input type="search" name="q"></form>`
	searchHits = `link "cello hit 1"`
	// searchSpy reports every field that is typed into.
	searchSpy = `<script>addEventListener('input', (event) => say('typed ' + event.target.name), true)</script>`
	// searchShow gives a page show(query), which lists two hits in the element with the id "out".
	searchShow = `<script>const show = (q) => { $('out').innerHTML = [1, 2].map((n) => '<li><a href="/item/' + n + '">' + q + ' hit ' + n + '</a>').join('') }</script>`
	// searchAction declares the site's search address.
	searchAction = `<script type="application/ld+json">{"@graph": [{"@type": "WebSite", "potentialAction":
		{"@type": "SearchAction", "target": {"urlTemplate": "/results?q={search_term_string}"}}}]}</script>`
)

func searchForm(inner string) string { return `<form action="/results">` + inner + `</form>` }

// searchCello opens a page and searches it.
func searchCello(agent *desktop.Agent, page string, more ...desktop.Args) desktop.Reply {
	return agent.Open(page, append(more, desktop.Args{"searchQuery": "cello"})...)
}

// eachSearch runs the cases side by side, since many of them spend their time waiting.
func eachSearch[Case any](t *testing.T, cases map[string]Case, run func(*testing.T, *desktop.Agent, Case)) {
	shared := desktop.Shared(t)
	for name, each := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, shared.Agent(t), each)
		})
	}
}

func wantSearched(t *testing.T, reply desktop.Reply, strategy protocol.SearchStrategy) {
	t.Helper()
	reply.Match(`performed search for '`)
	if performed := reply.Outcome.SearchPerformed; performed == nil || !*performed || reply.Outcome.SearchStrategy != strategy {
		t.Errorf("want a search by %q, got %s", strategy, reply.Raw)
	}
}

func wantNoSearch(t *testing.T, reply desktop.Reply, reason string) {
	t.Helper()
	reply.Match(`Warning: Could not automatically perform search\. .*`+reason, `Navigated to: `).Lacks(`Successfully`)
	if performed := reply.Outcome.SearchPerformed; performed == nil || *performed || len(reply.Outcome.Results) > 0 {
		t.Errorf("want no search, got %s", reply.Raw)
	}
}

func TestSearchFindsTheBox(t *testing.T) {
	const newsletter = `<form action="/missing" method="post"><input name="e" placeholder="Your e-mail"><button>Sign up</button></form>`
	eachSearch(t, map[string]string{
		"Korean, after a newsletter":       newsletter + searchForm(`<input name="q" placeholder="무엇을 찾고 계신가요?"><button>검색</button>`),
		"Arabic, with no form":             `<div><input id="w" placeholder="ابحث هنا"><button onclick="location = '/results?q=' + $('w').value">بحث</button></div>`,
		"what before where":                searchForm(`<input name="l" aria-label="Search by town"><input name="q" aria-label="Band or venue"><button>Find events</button>`),
		"a shadow root":                    `<site-bar><template shadowrootmode="closed">` + searchBox + `</template></site-bar>`,
		"a frame":                          `<h1>Shop</h1><iframe width="600" height="400" srcdoc='` + searchBox + `'></iframe>`,
		"drawn by a timer":                 `<p id="app">Loading…</p><script>setTimeout(() => { $('app').outerHTML = '` + searchBox + `' }, 1800)</script>`,
		"replaced on focus":                `<div id="bar"><input type="search" onfocus="$('bar').innerHTML = $('real').innerHTML"></div><template id="real">` + searchBox + `</template>`,
		"a field that hands the focus on":  `<input placeholder="Search" onfocus="$('d').open || $('d').showModal()"><dialog id="d">` + searchBox + `</dialog>`,
		"an editable element":              `<div contenteditable role="searchbox" aria-label="Search" onkeydown="if (event.key == 'Enter') location = '/results?q=' + this.textContent"></div>`,
		"a text area":                      searchForm(`<textarea name="q" rows="1" role="combobox" aria-label="Search"></textarea><button>Go</button>`),
		"one form around the page":         `<form action="/missing" method="post"><input type="hidden" name="__VIEWSTATE"><div><input id="txtSearch"><input type="button" value="Go" onclick="location = '/results?q=' + $('txtSearch').value"></div><main><input name="user"><input type="password"><button>Log in</button></main></form>`,
		"a button enabled by typing":       searchForm(`<input name="q" oninput="setTimeout(() => { $('go').disabled = false }, 400)"><button id="go" disabled>Search</button>`),
		"a button under the suggestions":   searchForm(`<input name="q" oninput="$('list').hidden = false"><br><div id="list" role="listbox" hidden style="position:absolute;width:200px;height:90px;background:#fff">cello case</div><button>Search</button>`),
		"buttons that do not submit":       searchForm(`<input type="search" name="q"><button type="button" aria-label="Search by voice" onclick="say('voice')">🎤</button><button type="reset">×</button>`),
		"a banner that leaves it free":     searchBox + `<div role="dialog" style="position:fixed;bottom:0">We use cookies <button onclick="say('accepted')">Accept</button></div>`,
		"an application's fixed shell":     `<div style="position:fixed;inset:0"><h1>Mail</h1>` + searchForm(`<input name="q" aria-label="Search mail">`) + `</div>`,
		"the second, if the first is dead": `<header role="search"><input type="search" aria-label="Search"></header>` + searchForm(`<input name="q">`),
	}, func(t *testing.T, agent *desktop.Agent, page string) {
		wantSearched(t, searchCello(agent, page).Match(searchHits).Lacks(`Warning:`), protocol.SearchByBox)
		agent.Site.HeardOnly()
	})
}

func TestSearchOpensAHiddenBox(t *testing.T) {
	hidden := `<div id="panel" hidden>` + searchBox + `</div>`
	eachSearch(t, map[string]string{
		"an unnamed icon": `<span onclick="$('panel').hidden = false"><svg class="icon-magnifier" width="20" height="20"></svg></span>` + hidden,
		"a bare drawing": `<button onclick="say('wrong')"><svg width="20" height="20"><circle cx="9" cy="9" r="8"/></svg></button>
			<button onclick="$('panel').hidden = false"><svg width="24" height="24" stroke="#000"><circle cx="11" cy="11" r="8"/><path d="m21 21-4.3-4.3"/></svg></button>` + hidden,
		"a shortcut's button": `<button onclick="$('panel').hidden = false">Anything <kbd>Ctrl K</kbd></button>` + hidden,
		"a read-only field":   `<input readonly placeholder="Rechercher…" onclick="$('d').showModal()"><dialog id="d">` + searchBox + `</dialog>`,
		"a details element":   `<details><summary>Suche</summary>` + searchBox + `</details>`,
		"a box loaded later":  `<button onclick="fetch('/slow?ms=200').then(() => { $('panel').hidden = false })">Search <kbd>/</kbd></button>` + hidden,
	}, func(t *testing.T, agent *desktop.Agent, page string) {
		wantSearched(t, searchCello(agent, page).Match(searchHits), protocol.SearchByOpener)
		agent.Site.HeardOnly()
	})
}

func TestSearchNeverTypesIntoAnotherField(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	wantNoSearch(t, searchCello(agent, searchSpy+`<h1>Research news</h1><p>`+strings.Repeat("Findings of the week. ", 90)+`</p>
		<form class="search-style" method="post"><input type="search" name="q" placeholder="Your e-mail"><button>Subscribe</button></form>
		<form><input name="s" placeholder="Find your account"><input type="password" name="p"><button>Log in</button></form>
		<form method="post"><input name="query" aria-label="Your query"><textarea name="text"></textarea><button>Send</button></form>
		<form><input name="key" placeholder="Gift card"><button>Go</button></form>
		<form action="/search"><input name="q" disabled></form>
		<form method="post"><input name="zip" aria-label="Postcode"><button type="button" onclick="say('looked up')">検索</button>
			<label><input type="checkbox" name="heard"> Web search</label><input type="password"><button>Register</button></form>
		<form><input name="topic" placeholder="Research area"><button>Next</button></form>`), `No search box`)
	agent.Site.HeardOnly()
}

func TestSearchUsesDeclaredAddresses(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	reply := agent.Open(searchAction+`<h1>Shop</h1>`, desktop.Args{"searchQuery": "R&B + soul"}).Match(`R&B \+ soul hit 1`)
	wantSearched(t, reply, protocol.SearchByAddress)

	agent = desktop.Shared(t).Agent(t)
	description := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
			<Url type="application/x-suggestions+json" template="/missing?q={searchTerms}"/>
			<Url type="text/html" template="/results?q={searchTerms}&amp;page={startPage?}"/></OpenSearchDescription>`)
	})
	reply = searchCello(agent, `<link rel="search" type="application/opensearchdescription+xml" href="`+description+`"><h1>Wiki</h1>`)
	wantSearched(t, reply.Match(searchHits), protocol.SearchByAddress)

	agent = desktop.Shared(t).Agent(t)
	foreign := strings.Replace(searchAction, "/results", desktop.OnHost("other.localhost", agent.Site.URL)+"/results", 1)
	wantNoSearch(t, searchCello(agent, foreign+`<h1>Shop</h1>`), `no usable search address`)
}

func TestSearchFollowsALinkToTheSearchPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := `<form method="post"><input name="user"><input type="password"><button>Log in</button></form>
		<a href="/missing">Search tips</a> <a href="` + agent.Site.Page(searchBox) + `">Поиск</a>`
	wantSearched(t, searchCello(agent, page).Match(searchHits), protocol.SearchByPage)
}

func TestSearchRemembersWhatWorked(t *testing.T) {
	shared := desktop.Shared(t)
	agent := shared.Agent(t)
	broken := `<form action="/missing" onsubmit="say('submitted')"><input type="search" name="q"></form>`
	wantSearched(t, searchCello(agent, broken+searchAction).Lacks(`remembered`), protocol.SearchByAddress)
	wantSearched(t, searchCello(agent, broken+searchAction).Match(`\(remembered\)`, searchHits), protocol.SearchByAddress)
	agent.Site.HeardOnly("submitted")

	file := filepath.Join(filepath.Dir(shared.ConfigFile()), "search-sites.json")
	if stored, err := os.ReadFile(file); err != nil || !strings.Contains(string(stored), agent.Site.Port) || strings.Contains(string(stored), "cello") {
		t.Errorf("want the site and no query in the file, got %s (%v)", stored, err)
	}
	// A page with a box of its own is searched with that box.
	wantSearched(t, searchCello(agent, searchBox).Lacks(`remembered`), protocol.SearchByBox)
}

func TestAPlainFormIsTypedIntoOnlyOnce(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	var script atomic.Value
	script.Store("")
	var wantsReferrer atomic.Bool
	agent.Site.Mux.HandleFunc("/find", func(w http.ResponseWriter, r *http.Request) {
		if wantsReferrer.Load() && r.Referer() == "" {
			http.Error(w, "Forbidden", http.StatusForbidden)
			return
		}
		desktop.SendPage(w, fmt.Sprintf(`<h1>Results</h1><ol><li><a href="/1">%s hit 1</a><li><a href="/2">%[1]s hit 2</a></ol>`, r.FormValue("q")))
	})
	home := agent.Site.Handle(func(w http.ResponseWriter, _ *http.Request) {
		desktop.SendPage(w, `<form action="/find"><input type="hidden" name="in" value="music"><input type="search" name="q"><button>Go</button></form>`+script.Load().(string))
	})
	search := func(query string, isTyped bool) {
		t.Helper()
		reply := agent.Must("browser_navigate", desktop.Args{"url": home, "searchQuery": query})
		wantSearched(t, reply.Match(query+` hit 1`), protocol.SearchByBox)
		if (reply.Outcome.SearchButton != nil) != isTyped {
			t.Errorf("%q: want typing to be %v, got %s", query, isTyped, reply.Raw)
		}
	}
	search("cello", true)
	search("viola da gamba", false)
	search("oboe", false)
	wantsReferrer.Store(true)
	search("horn", true)
	// Another form is tried in full, and one whose script adds to the address stays that way.
	script.Store(`<script>document.forms[0].in.value = 'all'; onsubmit = (event) => { event.target.in.value = 'scripted' }</script>`)
	search("flute", true)
	search("harp", true)
}

func TestSearchForgetsWhatFails(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	linked := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("moved" + agent.Site.Port); err == nil {
			http.NotFound(w, r)
			return
		}
		desktop.SendPage(w, searchBox)
	})
	wantSearched(t, searchCello(agent, `<a href="`+linked+`">Search</a>`), protocol.SearchByPage)
	moved := `<script>document.cookie = 'moved` + agent.Site.Port + `=1; path=/'</script><h1>Shop</h1>`
	wantSearched(t, searchCello(agent, moved+searchAction).Lacks(`remembered`, `404`), protocol.SearchByAddress)
	searchCello(agent, moved+searchAction).Match(`declared search URL \(remembered\)`)
}

func TestSearchSelectors(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := searchBox + `<input id="own"><b id="run" onclick="location = '/results?q=own+' + $('own').value">»</b><input id="pin" type="password" oninput="say('typed')">`
	reply := searchCello(agent, page, desktop.Args{"searchBoxSelector": "#own", "searchButtonSelector": "#run"})
	wantSearched(t, reply.Match(`own cello hit 1`), protocol.SearchBySelector)

	reply = searchCello(agent, page, desktop.Args{"searchBoxSelector": "#absent", "searchButtonSelector": "#gone"})
	wantSearched(t, reply.Match(`Warning: searchBoxSelector "#absent" was not used`, `Warning: searchButtonSelector "#gone"`), protocol.SearchByBox)

	wantNoSearch(t, searchCello(agent, page, desktop.Args{"searchBoxSelector": "#pin"}), `password field`)
	call := desktop.Args{"url": agent.Site.Page(page), "searchQuery": "cello", "searchBoxSelector": "input[["}
	agent.Refused("browser_navigate", call).Match(`Bad searchBoxSelector`)
	desktop.Shared(t).Agent(t, "--toolsets", "read").Refused("browser_navigate", call).Match(`needs the "act" toolset`)
	agent.Site.HeardOnly()
}

func TestSearchArguments(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(searchBox, desktop.Args{"query": " jazz\nà Köln "}).Match(`performed search for 'jazz à Köln'`, `jazz à Köln hit 3`)
	searchCello(agent, searchBox, desktop.Args{"autoSearch": false}).Lacks(`hit 1`, `Warning`)
	agent.Open(searchBox, desktop.Args{"searchFilters": desktop.Args{"city": "Oslo"}}).Match(`Warning: .*searchQuery is missing`)
	searchCello(agent, searchForm(`<input type="search" name="q" maxlength="4">`)).Match(`Warning: the search box took the query as "cell"`)
	agent.Refused("browser_navigate", desktop.Args{"url": "not a url", "searchQuery": "cello"}).Match(`is not a URL`)
}

func TestSearchAsksOnlyAtACheckpoint(t *testing.T) {
	d := desktop.New(t, desktop.Options{Policy: neverWait + "[[policy.checkpoint]]\ntitle = \"Metered\"\nelement = \"^Find\""})
	agent := d.Agent(t)
	for _, page := range []string{
		searchForm(`<input name="q" placeholder="Search"><button>Submit</button>`),
		`<form action="/results" method="post"><input name="q" placeholder="Search orders"><button>Go</button></form>`,
	} {
		wantSearched(t, searchCello(agent, page).Match(searchHits), protocol.SearchByBox)
	}

	metered := desktop.Args{"url": agent.Site.Page(`<title>Metered</title>` + searchForm(`<input type="search" name="q"><button>Find</button>`)), "searchQuery": "cello"}
	question := isPending(t, agent.Call("browser_navigate", metered))
	if again := isPending(t, agent.Call("browser_navigate", metered)); again != question {
		t.Errorf("the repeat asked %s in place of %s", again, question)
	}
	d.MustRun("approve", question)
	wantSearched(t, agent.Must("browser_navigate", metered).Match(searchHits), protocol.SearchByBox)

	results := agent.Site.Page(`<title>Metered</title><ul><li><a href="/1">cello bow</a></ul>
		<form action="/results"><label>Brand <select name="q"><option>any<option>stentor cello</select></label><button>Find and apply</button></form>`)
	filtered := desktop.Args{"url": agent.Site.Page(`<form action="` + results + `"><input type="search" name="q"></form>`),
		"searchQuery": "cello", "searchFilters": desktop.Args{"brand": "stentor"}}
	d.MustRun("approve", isPending(t, agent.Call("browser_navigate", filtered)))
	agent.Must("browser_navigate", filtered).Match(`Filters set: brand`, `stentor cello hit 1`)
}
