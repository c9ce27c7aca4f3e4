package e2e

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// searchRepeat fills a template with the numbers from 1 to count.
func searchRepeat(count int, template string) string {
	var all strings.Builder
	for n := 1; n <= count; n++ {
		all.WriteString(strings.ReplaceAll(template, "№", fmt.Sprint(n)))
	}
	return all.String()
}

// searchSite searches a site with a long menu and a footer, whose results page has the given body.
func searchSite(agent *desktop.Agent, body string) desktop.Reply {
	menu := `<div class="top">` + searchRepeat(120, `<div class="entry"><a href="/c/№">Department number №</a></div>`) + `</div>`
	footer := `<footer><ul><li><a href="/a">Hire a cello</a><li><a href="/b">Sell a cello</a></ul></footer>`
	return searchCello(agent, menu+`<form action="`+agent.Site.Page(menu+body+footer)+`"><input type="search" name="q"></form>`+footer)
}

func TestSearchResultsAsRecords(t *testing.T) {
	type listing struct {
		body   string
		count  int
		second protocol.Record
	}
	facets := `<div><h3>Brand</h3><ul>` + searchRepeat(12, `<li><a href="?q=cello&brand=№">Cello maker №</a> (4)`) + `</ul></div>`
	card := `<div class="c-tile"><a href="/p/№"><img alt="" width="9" height="9"></a><h3><a href="/p/№">Cello №/4</a></h3><p>Spruce top</p>
		<s>1.500,00 €</s> <span>1.№99,00 €</span><button>Add to cart</button></div>`
	agent := desktop.Shared(t).Agent(t)
	for name, each := range map[string]listing{
		"a grid in rows, beside facets": {facets + searchRepeat(2, `<div class="row">`+searchRepeat(3, card)+`</div>`), 6,
			protocol.Record{Title: "Cello 2/4", URL: "/p/2", Snippet: "Spruce top", Price: "1.299,00 €"}},
		"events that are one link each": {searchRepeat(3, `<a href="/e/№" style="display:block"><time datetime="2027-03-0№">Mar №</time><div>Cello night №</div>
			<div class="venue">Hall №</div><div>From $№5</div></a>`), 3,
			protocol.Record{Title: "Cello night 2", URL: "/e/2", Price: "$25", Date: "2027-03-02", Place: "Hall 2"}},
		"events whose only link is a call to buy": {`<ul>` + searchRepeat(3, `<li><div>Mar №</div><div>Cello night №</div><a href="/e/№">Find tickets</a>`) + `</ul>`, 3,
			protocol.Record{Title: "Cello night 2", URL: "/e/2", Date: "Mar 2"}},
		"hits above the recently viewed": {`<ul>` + searchRepeat(2, `<li class="tile"><a href="/p/№">Cello bow №</a>`) + `</ul><h2>Recently viewed</h2><ul>` +
			searchRepeat(9, `<li class="tile"><a href="/v/№">Electric guitar №</a>`) + `</ul>`, 2, protocol.Record{Title: "Cello bow 2", URL: "/p/2"}},
		"another spelling": {`<p>No results for cello. Showing results for jello instead.</p><ul>` + searchRepeat(2, `<li><a href="/p/№">Jello mould №</a>`) + `</ul>`, 2,
			protocol.Record{Title: "Jello mould 2", URL: "/p/2"}},
		"a definition list": {`<dl>` + searchRepeat(4, `<dt><a href="/w/№">Page №</a></dt><dd>How to tune a <b>cello</b>, part №</dd>`) + `</dl>`, 4,
			protocol.Record{Title: "Page 2", URL: "/w/2", Snippet: "How to tune a cello, part 2"}},
		"mail without links": {`<table><tr><th>From<th>Subject<th>Sent</tr>` + searchRepeat(3, `<tr><td>Ada<td>Cello lesson №<td>2027-01-0№</tr>`) + `</table>`, 3,
			protocol.Record{Title: "Cello lesson 2", Snippet: "Ada", Date: "2027-01-02", Fields: &protocol.LabelledValues{
				{Name: "From", Value: "Ada"}, {Name: "Sent", Value: "2027-01-02"}, {Name: "Subject", Value: "Cello lesson 2"},
			}}},
		"posts with many tags": {searchRepeat(3, `<article><h2><a href="/t/№">Which strings? №</a></h2><ul>`+
			`<li><a href="/a">cello</a><li><a href="/b">cello-strings</a><li><a href="/c">cello-care</a></ul></article>`), 3,
			protocol.Record{Title: "Which strings? 2", URL: "/t/2", Snippet: "cello cello-strings cello-care"}},
		"hits that do not name the query": {`<h1>3 results</h1><div>` + searchRepeat(3, `<div><a href="/i/№">Bach suite number №</a><p>Sheet music</p></div>`) + `</div>`, 3,
			protocol.Record{Title: "Bach suite number 2", URL: "/i/2", Snippet: "Sheet music"}},
		"rows in pairs": {`<table>` + searchRepeat(3, `<tr class="story"><td><a href="/s/№">A cello synth №</a><tr><td>№ points by <a href="/u">ann</a>`) + `</table>`, 3,
			protocol.Record{Title: "A cello synth 2", URL: "/s/2", Snippet: "2 points by ann"}},
		"a table with headed columns": {`<table><tr><th>When<th>Event<th>Venue<th>Tickets` + searchRepeat(3, `<tr><td>1№ Jan 2027<td><a href="/e/№">Cello gala №</a><td>Old mill<td>№50 kr`) + `</table>`, 3,
			protocol.Record{Title: "Cello gala 2", URL: "/e/2", Price: "250 kr", Date: "12 Jan 2027", Place: "Old mill", Fields: &protocol.LabelledValues{
				{Name: "Event", Value: "Cello gala 2"}, {Name: "Tickets", Value: "250 kr"}, {Name: "Venue", Value: "Old mill"}, {Name: "When", Value: "12 Jan 2027"},
			}}},
		"JSON-LD fills the gaps": {`<ul>` + searchRepeat(2, `<li><a href="/e/№">Cello recital №</a><script type="application/ld+json">{"@type": "MusicEvent",
			"name": "Cello recital №", "url": "/e/№", "startDate": "2027-05-0№T19:30", "offers": {"price": 3№, "priceCurrency": "EUR"},
			"location": {"name": "Aula", "address": {"addressLocality": "Oslo"}}}</script>`) + `</ul>`, 2,
			protocol.Record{Title: "Cello recital 2", URL: "/e/2", Price: "32 EUR", Date: "2027-05-02T19:30", Place: "Aula, Oslo"}},
		"microdata": {searchRepeat(2, `<div itemscope><a href="/m/№"><span itemprop="name">Cello bow №</span></a>
			<meta itemprop="price" content="8№.50"><meta itemprop="priceCurrency" content="GBP"></div>`), 2,
			protocol.Record{Title: "Cello bow 2", URL: "/m/2", Price: "82.50 GBP"}},
	} {
		reply := searchSite(agent, each.body)
		if each.second.URL != "" {
			each.second.URL = agent.Site.URL + each.second.URL
		}
		if results := reply.Outcome.Results; len(results) != each.count || !reflect.DeepEqual(results[1], each.second) {
			t.Errorf("%s: want %d records, the second %+v; got %+v", name, each.count, each.second, results)
		}
		if !strings.Contains(reply.Text, each.second.Title) || len(reply.Text) > 4000 {
			t.Errorf("%s: the snapshot should go to the results:\n%s", name, reply.Text)
		}
	}
}

func TestSearchSaysWhenNothingMatches(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	popular := `<h2>Popular</h2><ul>` + searchRepeat(4, `<li><a href="/p/№">Electric guitar №</a> $№99`) + `</ul>`
	for _, notice := range []string{`<b>0</b> results for cello`, `No events found.`, `We couldn’t find “cello”`, `cello (0)`, `Results (0)`, `Leider keine Treffer`, `「cello」は見つかりませんでした`} {
		reply := searchSite(agent, `<p>`+notice+`</p>`+popular).Match(`No results:`).Lacks(`Department number 50`)
		wantSearched(t, reply, protocol.SearchByBox)
		if !reply.Outcome.NoResults || len(reply.Outcome.Results) > 0 {
			t.Errorf("%s: got %s", notice, reply.Raw)
		}
	}
	searchCello(agent, searchSuggesting(`<li>Nothing found`, ``)).Match(`No results:`)
	searchSite(agent, `<p>10 results</p><ul><li><a href="/1">No results from my cello pickup</a></ul>`).Match(`Results on this page: 1`).Lacks(`No results:`)
}

func TestSearchAgainOnAResultsPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	nothing := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		desktop.SendPage(w, fmt.Sprintf(`<form><input type="search" name="q" value=%q><button>Go</button></form><p>Nothing found.</p>`, r.FormValue("q")))
	})
	for _, earlier := range []string{"viola", "cello"} {
		call := desktop.Args{"url": nothing + "?q=" + earlier, "searchQuery": "cello"}
		wantSearched(t, agent.Must("browser_navigate", call).Match(`No results:`), protocol.SearchByBox)
	}
}

func TestSearchGivesTheNextPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	hits := `<ul>` + searchRepeat(3, `<li><a href="/i/№">Next cello №</a>`) + `</ul>`
	reply := searchSite(agent, hits+`<div class="pager"><b>1</b> <a href="/results?q=second">2</a> <a href="/results?q=second">Weiter</a></div>`)
	agent.Must("browser_click", desktop.Args{"target": reply.Ref(`^Next page: link "Weiter"`)}).Match(`second hit 1`)
	searchSite(agent, `<button>Show more</button>`+hits+`<button>Показать ещё</button>`).Match(`Next page: button "Показать ещё"`)
	searchSite(agent, hits+`<button disabled>Next</button>`).Lacks(`Next page`)
}

func TestSearchFiltersInTheForm(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	echo := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		desktop.SendPage(w, `<ul><li><a href="/1">cello `+strings.ReplaceAll(r.URL.Query().Encode(), "&", " ")+`</a></ul>`)
	})
	reply := searchCello(agent, `<form action="`+echo+`"><input type="search" name="q">
		<label>Genre <select name="genre"><option>Any<option value="cl">Classical (12)</select></label>
		<label>Size <select name="size"><option>4/4<option>3/4</select></label>
		<label>Until <input name="until" placeholder="DD.MM.YYYY"></label>
		<label>From <input type="date" name="from"></label>
		<label><input type="checkbox" name="stock"> In stock only</label><label><input type="checkbox" name="used" checked> Used</label>
		<fieldset><legend>Price</legend><input type="number" name="lo" aria-label="Min"><input type="number" name="hi" aria-label="Max"></fieldset>
		<fieldset><legend>Seats</legend><label><input type="radio" name="seats" value="s"> Stalls</label><label><input type="radio" name="seats" value="b"> Balcony</label></fieldset>
		<label>Distance <input type="range" name="km" max="100" step="5"></label>
		<label>Where <input id="town" oninput="$('towns').hidden = false"></label><input type="hidden" name="town" id="code">
		<ul id="towns" role="listbox" hidden onclick="$('code').value = event.target.id; this.hidden = true"><li role="option" id="no">Oslofjord<li role="option" id="osl">Oslo, Norway</ul>
		<details><summary>More</summary><label>Language <select name="lang"><option>en<option value="de">German</select></label></details>
		<button>Search</button></form>`, desktop.Args{"searchFilters": desktop.Args{
		"category": "classical", "size": "1/8", "until": "2027-02-01", "From": "2027-01-15", "inStock": true, "used": false,
		"price": desktop.Args{"min": 10, "max": 50}, "seats": "balcony", "distance": 25, "city": "Oslo", "language": "german", "colour": "red",
	}})
	reply.Match(`from=2027-01-15 genre=cl hi=50 km=25 lang=de lo=10 q=cello seats=b size=4%2F4 stock=on town=osl until=01.02.2027"`,
		`Warning: the filter "size" was not set. Its choices are "4/4", "3/4"`, `Warning: the filter "colour" was not set`)
	if set := reply.Outcome.SearchFilters; len(set) != 11 || slices.Contains(set, "size") {
		t.Errorf("the filters that were set: %q", set)
	}
}

func TestSearchFiltersOnTheResultsPage(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	results := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		values := r.URL.Query()
		kept := ""
		for _, name := range []string{"q", "brand"} {
			kept += fmt.Sprintf(`<input type="hidden" name=%q value=%q>`, name, values.Get(name))
		}
		desktop.SendPage(w, `<aside><h3>Brand</h3><ul><li><a href="?q=cello&brand=y">Yamaha (3)</a><li><a href="?q=cello&brand=s">Stentor (9)</a></ul>
			<form>`+kept+`<label>Price from <input name="lo"></label><label>Price to <input name="hi"></label><button>Apply</button></form></aside>
			<form method="post"><label><input type="checkbox" onclick="say('ticked')"> Offers</label><button>Subscribe</button></form>
			<ul><li><a href="/1">cello `+strings.ReplaceAll(values.Encode(), "&", " ")+`</a></ul>`)
	})
	filters := desktop.Args{"searchFilters": desktop.Args{"brand": "Stentor", "price": "100-900", "offers": true}}
	reply := searchCello(agent, `<form action="`+results+`"><input type="search" name="q"></form>`, filters)
	reply.Match(`Filters set: brand, price`, `Warning: the filter "offers"`)
	if got := reply.Outcome.Results; len(got) != 1 || got[0].Title != "cello brand=s hi=900 lo=100 q=cello" {
		t.Errorf("want the filtered result, got %+v", got)
	}
	agent.Site.HeardOnly()
}

func TestSearchFiltersInAFormThatSendsItself(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		desktop.SendPage(w, fmt.Sprintf(`<form onchange="submit()"><input type="search" name="q" value=%q>
			<div><button type="button" onclick="$('menu').hidden = false">Sort</button><div id="menu" hidden>
			<label role="option"><input hidden type="radio" name="sort" value="new">Newest</label>
			<label role="option"><input hidden type="radio" name="sort" value="old">Oldest</label></div></div></form>
			<ul><li><a href="/1">%[1]s by %s</a></ul>`, r.FormValue("q"), r.FormValue("sort")))
	})
	call := desktop.Args{"url": page, "searchQuery": "cello", "searchFilters": desktop.Args{"sort": "oldest"}}
	agent.Must("browser_navigate", call).Match(`link ".*cello.* by old"`).Lacks(`Warning`)
}

func TestSearchFiltersThatActAtOnce(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := agent.Site.Handle(func(w http.ResponseWriter, r *http.Request) {
		values := r.URL.Query()
		body := `<form><input type="search" name="q"><select name="city" aria-label="City" onchange="form.submit()"><option>Any<option>Oslo</select><button>Go</button></form>`
		if values.Has("q") {
			body += `<div><button onclick="$('menu').hidden = false">Sort</button><div id="menu" hidden>` +
				`<a href="?` + values.Encode() + `&by=new">Newest</a> <a href="?` + values.Encode() + `&by=old">Oldest</a></div></div>` +
				`<ul><li><a href="/1">cello ` + strings.ReplaceAll(values.Encode(), "&", " ") + `</a></ul>`
		}
		desktop.SendPage(w, body)
	})
	call := desktop.Args{"url": page, "searchQuery": "cello", "searchFilters": desktop.Args{"location": "oslo", "sortBy": "oldest"}}
	agent.Must("browser_navigate", call).Match(`link "cello by=old city=Oslo q=cello"`).Lacks(`Warning`)
}
