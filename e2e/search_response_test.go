package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// searchSuggesting is a combobox whose list opens on typing with the given options, and keeps Enter for itself while open.
func searchSuggesting(options, onEnter string) string {
	return `<input name="q" id="q" role="combobox" aria-label="Search" aria-controls="list" oninput="$('list').hidden = false"
		onkeydown="if (event.key == 'Escape') $('list').hidden = true
			if (event.key == 'Enter') { if (!$('list').hidden) event.preventDefault(); else { ` + onEnter + ` } }">
		<ul id="list" role="listbox" hidden>` + options + `</ul>`
}

func TestSearchSeesEveryKindOfResponse(t *testing.T) {
	const out = `<ul id="out"></ul>` + searchShow
	const catalogue = `<ul id="all"><li><a href="/1">cello hit 1</a><li><a href="/2">viola</a><li><a href="/3">cello hit 2</a></ul>`
	eachSearch(t, map[string]string{
		"in place":                   `<form onsubmit="event.preventDefault(); fetch('/slow?ms=100').then(() => show(this.q.value))"><input type="search" name="q"></form>` + out,
		"after a long timer":         `<input type="search" onkeydown="event.key == 'Enter' && setTimeout(show, 1400, this.value)">` + out,
		"while typing, in a form":    `<form><input type="search" oninput="show(this.value)"></form>` + out,
		"a list that is narrowed":    `<input placeholder="Search" oninput="for (const li of $('all').children) li.hidden = !li.textContent.includes(this.value)">` + catalogue,
		"a new tab":                  `<input type="search" onkeydown="event.key == 'Enter' && window.open('/results?q=' + this.value)">`,
		"a frame":                    `<form action="/results" target="pane"><input type="search" name="q"></form><iframe name="pane" width="600" height="400"></iframe>`,
		"a dialog about cookies":     `<dialog id="d"><input type="search" oninput="show(this.value)"><p>Recipes for cookies</p>` + out + `</dialog><script>$('d').showModal()</script>`,
		"a post":                     `<form action="/results" method="post"><input type="search" name="q"></form>`,
		"Enter, after a dead button": `<div><input type="search" onkeydown="event.key == 'Enter' && show(this.value)"><button>Search</button></div>` + out,
		"swallowed Enter, in a form": searchForm(searchSuggesting(`<li role="option" aria-selected="true">cello case`, ``)),
		"swallowed Enter, no form":   searchSuggesting(`<li role="option">cello case`, `show(this.value)`) + out,
		"see all results":            searchSuggesting(`<li role="option"><a href="/item/9">cello case</a><li role="option"><a href="/results?q=cello">See all</a>`, ``),
		"a palette without links": `<dialog id="d"><input role="combobox" aria-label="Search docs" aria-controls="out" onkeydown="event.key == 'Enter' && say('opened a hit')"
			oninput="$('out').innerHTML = '<li role=option aria-selected=true>cello hit 1<li role=option>cello hit 2'"><ul id="out" role="listbox"></ul></dialog><script>$('d').showModal()</script>`,
		"a palette of hits": `<input role="combobox" aria-label="Search docs" aria-controls="out" onkeydown="event.key == 'Enter' && say('opened a hit')"
			oninput="show(this.value); $('out').firstChild.ariaSelected = true"><ul id="out" role="listbox"></ul>` + searchShow,
	}, func(t *testing.T, agent *desktop.Agent, page string) {
		reply := searchCello(agent, page).Match(`(link|option) "cello hit 1"`).Lacks(`Warning:`)
		wantSearched(t, reply, protocol.SearchByBox)
		if results := reply.Outcome.Results; len(results) < 2 || results[1].Title != "cello hit 2" {
			t.Errorf("want the hits as records, got %+v", results)
		}
		agent.Site.HeardOnly()
	})
}

func TestSearchSeesAResponseThatNeverNamesTheQuery(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := `<input type="search" onkeydown="event.key == 'Enter' && show('Bach suite')"><ul id="out"></ul>` + searchShow
	wantSearched(t, searchCello(agent, page).Match(`link "Bach suite hit 2"`, `Warning: none of the results names`), protocol.SearchByBox)

	agent = desktop.Shared(t).Agent(t)
	agent.Site.Mux.HandleFunc("/search", func(w http.ResponseWriter, _ *http.Request) {
		desktop.SendPage(w, `<ul>`+searchRepeat(3, `<li><a href="/№">Bach suite №</a>`)+`</ul>`)
	})
	page = `<form action="/search"><input type="search" name="q"></form>`
	wantSearched(t, searchCello(agent, page).Match(`link "Bach suite 2"`, `Warning: none of the results names`), protocol.SearchByBox)
}

func TestSearchIsNotClaimedWithoutAResponse(t *testing.T) {
	type silent struct{ page, reason string }
	const about = `<h1>Strings</h1><ul><li><a href="/1">cello lessons</a><li><a href="/2">viola lessons</a></ul>`
	eachSearch(t, map[string]silent{
		"a clock and a carousel":  {`<input type="search">` + about + `<p id="c"></p><script>setInterval(() => { $('c').textContent = 'Offer ' + Date.now() }, 90)</script>`, `did not respond`},
		"a feed that grows":       {`<input type="search"><ul id="f"></ul><script>setInterval(() => $('f').insertAdjacentHTML('beforeend', '<li><a href="/' + Date.now() + '">Headline ' + Date.now() + '</a>'), 600)</script>`, `did not respond`},
		"the same page again":     {`<form><input type="search" name="q"></form>` + about, `no sign of the query`},
		"suggestions alone":       {searchSuggesting(`<li role="option">cello case`, ``), `did not respond`},
		"an echo of the typing":   {`<input type="search" oninput="$('e').textContent = 'Press Enter to search for ' + this.value"><p id="e"></p>`, `did not respond`},
		"earlier searches":        {`<input type="search" oninput="$('e').innerHTML = '<h3>Recent searches</h3><ul><li><a href=/1>cello</a><li><a href=/2>cello bow</a></ul>Keyword: cello ×'"><div id="e"></div>`, `did not respond`},
		"a heading, then a crash": {`<form onsubmit="event.preventDefault(); $('e').textContent = 'Results for cello'; draw()"><input type="search"><button>Go</button></form><h1 id="e"></h1>`, `an error`},
		"a missing page":          {`<form action="/missing"><input type="search" name="q"></form>`, `HTTP status 404`},
		"an error message":        {`<input type="search" oninput="$('e').textContent = 'Something went wrong with ' + this.value"><p id="e"></p>`, `an error`},
		"a required field":        {searchForm(`<input type="search" name="q"><input type="date" aria-label="Day" required><button>Search</button>`), `refused .*"Day"`},
		"an alert":                {`<form onsubmit="alert('Closed today'); return false"><input type="search"><button>Go</button></form>`, `opened a dialog`},
	}, func(t *testing.T, agent *desktop.Agent, each silent) {
		wantNoSearch(t, searchCello(agent, each.page), each.reason)
	})
}

func TestSearchIsNotClaimedForAnotherPage(t *testing.T) {
	type answer struct{ body, reason, shown string }
	eachSearch(t, map[string]answer{
		"a refusal":         {`<p>You cannot use search now. Please try again in 15 seconds.</p>`, `an error`, `15 seconds`},
		"the query ignored": {`<ul>` + searchRepeat(3, `<li><a href="/№">Electric guitar №</a>`) + `</ul>`, `no sign of the query`, `guitar 3`},
		"a holding page":    {`<meta http-equiv="refresh" content="9"><p>We are looking for cello.</p>`, `still loading`, `looking for`},
	}, func(t *testing.T, agent *desktop.Agent, each answer) {
		page := `<form action="` + agent.Site.Page(each.body) + `"><input type="search" name="q"></form>`
		wantNoSearch(t, searchCello(agent, page, desktop.Args{"waitTimeout": 1000}).Match(each.shown), each.reason)
	})
}

func TestSearchReportsWalls(t *testing.T) {
	type walled struct{ page, reason string }
	const accept = `<button onclick="say('accepted')">Alle akzeptieren</button>`
	const backdrop = `<div style="position:fixed;inset:0;background:#0008"></div>`
	eachSearch(t, map[string]walled{
		"a modal dialog":     {searchBox + `<dialog id="d" aria-label="Datenschutz">` + accept + `</dialog><script>$('d').showModal()</script>`, `consent wall \("Datenschutz"\)`},
		"an overlay":         {searchBox + backdrop + `<div style="position:fixed;inset:30%"><h2>Cookies</h2>` + accept + `</div>`, `consent wall \("Cookies"\)`},
		"a banner on top":    {searchBox + `<div style="position:fixed;top:0;left:0;width:100%;height:90px">Wir nutzen Cookies ` + accept + `</div>`, `consent wall`},
		"a frame":            {searchBox + `<div style="position:fixed;inset:0"><iframe title="Consent message" style="width:100%;height:100%"></iframe></div>`, `consent wall`},
		"a login page":       {`<h1>Sign in</h1><form method="post"><input name="user"><input type="password"><button>Continue</button></form>`, `login wall`},
		"a bot check":        {`<h1>One more step</h1><label><input type="checkbox" onclick="say('ticked')"> Verify you are human</label>`, `bot check`},
		"a consent page too": {`<h1>Your privacy choices</h1>` + accept, `consent wall`},
	}, func(t *testing.T, agent *desktop.Agent, each walled) {
		wantNoSearch(t, searchCello(agent, searchSpy+searchAction+each.page), each.reason)
		agent.Site.HeardOnly()
	})
}

func TestSearchReportsAWallAfterTheSubmit(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	for wall, page := range map[string]string{
		"login wall": `<h1>Members only</h1><form method="post"><input name="user"><input type="password"><button>Log in</button></form>`,
		"bot check":  `<p>We have seen unusual traffic from your network.</p>`,
	} {
		reply := searchCello(agent, searchAction+`<form action="`+agent.Site.Page(page)+`"><input type="search" name="q"></form>`)
		wantNoSearch(t, reply.Match(`browser_handover`), wall)
	}
}

func TestSearchWaits(t *testing.T) {
	// Each step is longer than settling follows.
	trickle := func(status string) string {
		return `<input type="search" onkeydown="event.key == 'Enter' && more(1)"><p id="status"></p><ul id="out"></ul><script>function more(n) {
			$('out').insertAdjacentHTML('beforeend', '<li><a href="/' + n + '">cello hit ' + n + '</a>')
			$('status').textContent = n < 2 ? '` + status + `' : ''
			if (n < 2) setTimeout(more, 1200, n + 1) }</script>`
	}
	eachSearch(t, map[string]func(*testing.T, *desktop.Agent){
		"for minResults": func(_ *testing.T, agent *desktop.Agent) {
			searchCello(agent, trickle(""), desktop.Args{"minResults": 2}).Match(`cello hit 2`).Lacks(`Warning`)
		},
		"all of a waitTimeout that is given": func(_ *testing.T, agent *desktop.Agent) {
			page := `<input type="search" onkeydown="event.key == 'Enter' && setTimeout(show, 3200, this.value)"><ul id="out"></ul>` + searchShow
			searchCello(agent, page, desktop.Args{"waitTimeout": 20000}).Match(`performed search`, searchHits)
		},
		"while the page says so": func(_ *testing.T, agent *desktop.Agent) {
			searchCello(agent, trickle("Searching…")).Match(`cello hit 2`).Lacks(`Warning`)
		},
		"no longer than waitTimeout": func(_ *testing.T, agent *desktop.Agent) {
			searchCello(agent, searchBox, desktop.Args{"minResults": 9, "waitTimeout": 2500}).Match(searchHits, `Warning: only 3 of the 9`)
		},
		"for a document that never ends": func(_ *testing.T, agent *desktop.Agent) {
			endless := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
				desktop.SendPage(w, `<p>first of many</p>`+strings.Repeat(" ", 4000))
				_ = http.NewResponseController(w).Flush()
				<-r.Context().Done()
			})
			page := fmt.Sprintf(`<form action=%q><input type="search" name="q"></form>`, endless)
			searchCello(agent, page, desktop.Args{"waitTimeout": 2500}).Match(`first of many`, `Warning:|Still busy:`)
		},
		"for a server that never answers": func(t *testing.T, agent *desktop.Agent) {
			reply := searchCello(agent, `<form action="/never"><input type="search" name="q"></form>`, desktop.Args{"waitTimeout": 800})
			wantNoSearch(t, reply, `waitTimeout`)
		},
		"for a request that never ends": func(t *testing.T, agent *desktop.Agent) {
			page := `<form onsubmit="$('e').textContent = 'Results for cello'; fetch('/never'); return false"><input type="search"><button>Go</button></form><h1 id="e"></h1>`
			wantNoSearch(t, searchCello(agent, page, desktop.Args{"waitTimeout": 800}), `waitTimeout`)
		},
		"not at all": func(t *testing.T, agent *desktop.Agent) {
			page := `<form onsubmit="say('sent'); fetch('/never'); return false"><input type="search"><button>Go</button></form>`
			if reply := searchCello(agent, page, desktop.Args{"waitForResults": false}).Match(`without waiting`); *reply.Outcome.SearchPerformed {
				t.Error("a search that nobody saw respond is called performed")
			}
			agent.Site.HeardOnly("sent")
		},
	}, func(t *testing.T, agent *desktop.Agent, run func(*testing.T, *desktop.Agent)) { run(t, agent) })
}
