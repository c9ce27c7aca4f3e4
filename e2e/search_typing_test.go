package e2e

import (
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// searchPanel is a list that hangs from the box above it.
	searchPanel = `<ul id="out" style="position:absolute;margin:0"></ul>` + searchShow
	// searchArticle is what a hit leads to.
	searchArticle = `<title>Cello hit 1</title><h1>Cello care</h1><p>Keep your cello dry.</p>`
)

func wantHits(t *testing.T, reply desktop.Reply) {
	t.Helper()
	var titles []string
	for _, record := range reply.Outcome.Results {
		titles = append(titles, record.Title)
	}
	if !slices.Equal(titles, []string{"cello hit 1", "cello hit 2"}) {
		t.Errorf("got the records %q:\n%s", titles, reply.Text)
	}
}

func TestSearchKeepsWhatTheTypingBrought(t *testing.T) {
	// Each page gets the address of an article.
	eachSearch(t, map[string]func(string) string{
		"Enter opens the first hit": func(article string) string {
			return `<input type="search" oninput="show(this.value); for (const a of document.links) a.href = '` + article + `'"
				onkeydown="event.key == 'Enter' && document.links[0].click()">` + searchPanel
		},
		"Enter opens a hit that is no link": func(article string) string {
			return `<input type="search" oninput="$('out').innerHTML = '<li>cello hit 1<li>cello hit 2'"
				onkeydown="if (event.key == 'Enter') location = '` + article + `'">` + searchPanel
		},
		"the button closes the panel": func(string) string {
			return `<form onsubmit="$('out').innerHTML = ''; return false"><input type="search" oninput="show(this.value)"><button>Go</button></form>` + searchPanel
		},
		"Enter reloads the page": func(string) string {
			return `<form><input type="search" oninput="setTimeout(show, 1200, this.value)"></form><ul id="out"></ul>` + searchShow
		},
		"placeholders come first": func(string) string {
			return `<input type="search" oninput="$('out').innerHTML = ('<li class=result>' + '. '.repeat(30)).repeat(3); setTimeout(show, 1500, this.value)">
				<ul id="out"></ul>` + searchShow
		},
		"a menu names the hits too": func(string) string {
			return `<div><a href="/item/1">cello hit 1</a> <a href="/item/2">cello hit 2</a> <a href="/item/3">viola</a></div>
				<input type="search" oninput="show(this.value)"><ul id="out"></ul>` + searchShow
		},
	}, func(t *testing.T, agent *desktop.Agent, page func(string) string) {
		wantHits(t, searchCello(agent, page(agent.Site.Page(searchArticle))).Lacks(`Warning:`))
	})
}

func TestSearchDoesNotCallAnArticleTheResults(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := `<input type="search" onkeydown="if (event.key == 'Enter') location = '` + agent.Site.Page(searchArticle) + `'">`
	wantNoSearch(t, searchCello(agent, page).Match(`Keep your cello dry`), `opened one page, "Cello hit 1"`)
}

func TestSearchOpensABoxByItsShortcut(t *testing.T) {
	const palette = `<dialog id="d"><input type="search" oninput="show(this.value)"><ul id="out"></ul></dialog>` + searchShow
	eachSearch(t, map[string]string{
		"a slash, named":  `<p>Press / to search</p><script>onkeydown = (event) => { if (event.key == '/') { $('d').showModal(); return false } }</script>`,
		"Ctrl+K, unnamed": `<h1>Notes</h1><script>onkeydown = (event) => { if (event.key == 'k' && (event.ctrlKey || event.metaKey)) $('d').showModal() }</script>`,
	}, func(t *testing.T, agent *desktop.Agent, page string) {
		reply := searchCello(agent, page+palette)
		wantSearched(t, reply, protocol.SearchByShortcut)
		wantHits(t, reply)
	})
}

func TestSearchPressesNoShortcutInAField(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := `<h1>Diary</h1><textarea id="entry" aria-label="Entry" onkeydown="say('key')"></textarea><script>$('entry').focus()</script>`
	wantNoSearch(t, searchCello(agent, page), `No search box`)
	agent.Site.HeardOnly()
}

func TestSearchWaitsForAnApplicationToStart(t *testing.T) {
	const app = `<input type="search" id="q"><ul id="out"></ul>` + searchShow
	eachSearch(t, map[string]string{
		"behind a splash screen": app + `<div id="splash" style="position:fixed;inset:0;background:#fff">Loading…</div>
			<script>fetch('/slow?ms=2000').then(() => { $('q').oninput = () => show($('q').value); $('splash').remove() })</script>`,
		"with its first list on the way": app + `<script>fetch('/slow?ms=1600').then(() => { show('viola'); $('q').oninput = () => show($('q').value) })</script>`,
	}, func(t *testing.T, agent *desktop.Agent, page string) { wantHits(t, searchCello(agent, page)) })
}

func TestSearchFindsFiltersThatAreOutOfTheWay(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := `<div role="search"><input type="search" oninput="show(this.value)"><button onclick="$('more').hidden = false">Options</button></div><main>
		<div id="more" hidden><label><input type="checkbox" onclick="say('notes')">Notes</label></div>
		<aside><h2>Maker</h2><div><div><div><ul>` + searchRepeat(2, `<li><div><label><input type="checkbox" onclick="say('maker №')">Shop №</label></div>`) +
		`</ul></div></div></div></aside><ul id="out"></ul></main>` + searchShow
	searchCello(agent, page, desktop.Args{"searchFilters": desktop.Args{"notes": true, "maker": "Shop 2"}}).Match(`Filters set: maker, notes`)
	agent.Site.HeardOnly("maker 2", "notes")
}

func TestSearchSubmitsAgainForAnOptionThatActsOnTheNextSearch(t *testing.T) {
	page := `<input type="search" onkeydown="if (event.key == 'Enter') $('notes').checked ? show(this.value) : $('toast').hidden = false">
		<p id="toast" hidden>No results</p>
		<a href="#" onclick="$('more').hidden = false; return false">Options</a><ul id="out"></ul>` + searchRepeat(13, `<a href="/№">№</a> `) +
		`<p id="more" hidden><label><input type="checkbox" id="notes">Notes</label></p>` + searchShow
	wantHits(t, searchCello(desktop.Shared(t).Agent(t), page, desktop.Args{"searchFilters": desktop.Args{"notes": true}}))
}
