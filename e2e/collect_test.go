package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const collect = "browser_collect"

// orders serves three pages of four rows. Instead answers for the last page, if it is set.
func orders(site *desktop.Site, instead http.HandlerFunc) string {
	return site.Handle(func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("p"))
		if page == 2 && instead != nil {
			instead(w, r)
			return
		}
		body := `<table><tr><th>Id<th>Note` + searchRepeat(4, fmt.Sprintf(`<tr><td>%d№<td>=1+№`, page)) + `</table>`
		if page < 2 {
			body += fmt.Sprintf(`<a href="?p=%d">›</a>`, page+1)
		}
		desktop.SendPage(w, body)
	})
}

func wantCollected(t *testing.T, reply desktop.Reply, count int, complete bool, last string) {
	t.Helper()
	var rows []json.RawMessage
	data, _ := json.Marshal(reply.Outcome.Data)
	if json.Unmarshal(data, &rows) != nil || len(rows) != count || *reply.Outcome.Complete != complete || !strings.Contains(string(rows[count-1]), last) {
		t.Errorf("want %d rows up to %s, complete %v; got %d:\n%.1500s", count, last, complete, len(rows), reply.Text)
	}
}

func TestCollectWritesPagesToAFile(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Must("browser_navigate", desktop.Args{"url": orders(agent.Site, nil)})
	agent.Refused(collect, desktop.Args{"filename": "orders.xls"}).Match(`must end in .csv`)
	agent.Refused(collect, desktop.Args{"max": 1001}).Match(`Add a filename`)
	reply := agent.Must(collect, desktop.Args{"filename": "orders.CSV"}).Match(`^Collected 12 rows from 3 pages, to the end`, `03,=1\+3`).Lacks(`04,`)
	if saved, _ := os.ReadFile(reply.Outcome.File); !strings.HasPrefix(string(saved), "\ufeffId,Note\r\n01,'=1+1\r\n") || strings.Count(string(saved), "\n") != 13 {
		t.Errorf("the file has %q", saved)
	}
	agent.Must("browser_read", desktop.Args{"file": reply.Outcome.File}).Match(`\| 24 \|`)
}

func TestCollectStopsWithWhatItHas(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	for reason, instead := range map[string]http.HandlerFunc{
		"answered 429": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Slow down", http.StatusTooManyRequests) },
		"a login wall": func(w http.ResponseWriter, _ *http.Request) {
			desktop.SendPage(w, `<h1>Sign in</h1><input><input type="password">`)
		},
	} {
		agent.Must("browser_navigate", desktop.Args{"url": orders(agent.Site, instead)})
		wantCollected(t, agent.Must(collect, nil).Match(`Warning: this is not the whole list: .*`+reason), 8, false, `"14"`)
	}
}

const postFeed = `<ul id="l"></ul><script>let n = 0;
	const add = () => { for (const end = n + 10; n < end; n++) $('l').insertAdjacentHTML('beforeend', '<li style="height:99px"><a href="/p/' + n + '">Post number ' + n + '</a>') };
	const more = () => fetch('/slow?ms=20').then(add); add()</script>`

func TestCollectFollowsAListThatGrows(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	button := postFeed + `<button onclick="more().then(() => n == 30 && this.remove())">Load more</button>`
	agent.Open(button)
	wantCollected(t, agent.Must(collect, nil), 30, true, "Post number 29")
	agent.Open(`<iframe src="` + agent.Site.Page(button) + `" width="600" height="400"></iframe>`)
	wantCollected(t, agent.Must(collect, nil), 30, true, "Post number 29")
	// This feed misses one arrival at its end, as one does that is still busy with the last.
	agent.Open(postFeed + `<p id="end">.</p><div style="height:3000px"></div><script>let arrivals = 0;
		new IntersectionObserver((all) => all.at(-1).isIntersecting && ++arrivals != 2 && more()).observe($('end'))</script>`)
	wantCollected(t, agent.Must(collect, desktop.Args{"max": 35}).Match(`past max`), 35, false, "Post number 34")
}

func TestCollectScrollsAVirtualGridFromItsTop(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	// It fills the same twelve elements again and again, and declares no length.
	agent.Open(`<div role="grid"><div role="row"><b role="columnheader">Parcel</b> <b role="columnheader">Weight</b></div>
		<div id="pane" style="height:300px;overflow:auto"><div id="rows" style="position:relative;height:3000px">` +
		strings.Repeat(`<div role="row" style="position:absolute;height:30px"><span role="gridcell"></span> <span role="gridcell">2 kg</span></div>`, 12) + `</div></div></div>
		<script>$('pane').scrollTop = 900; ($('pane').onscroll = () => {
			const first = Math.min(Math.floor($('pane').scrollTop / 30), 88);
			for (let n = first; n < first + 12; n++) { const row = $('rows').children[n % 12]; row.style.top = n * 30 + 'px'; row.firstChild.textContent = 'No. ' + n }
		})()</script>`)
	agent.Must("extract_semantic_data", desktop.Args{"schema": desktop.Args{"t": desktop.Args{"semantic": "table"}}}).Match(`Warning: .*more rows than the 12`)
	wantCollected(t, agent.Must(collect, nil).Match(`Parcel,Weight\nNo. 0,2 kg\nNo. 1,`), 100, true, "No. 99")
}

func TestCollectWaitsForAnApproval(t *testing.T) {
	d := desktop.New(t, desktop.Options{Policy: neverWait})
	agent := d.Agent(t)
	for verb, count := range map[string]int{"approve": 20, "deny": 10} {
		agent.Open(postFeed + `<button onclick="add(); this.remove()">Pay now to load more</button>`)
		held := agent.Call(collect, nil).Match(`Collected so far: 10 rows`)
		d.MustRun(verb, isPending(t, held))
		var reply desktop.Reply
		desktop.Eventually(t, "the collection to go on", func() bool {
			reply = agent.Call(collect, resume(held))
			return reply.Outcome.Script == ""
		})
		wantCollected(t, reply, count, verb == "approve", fmt.Sprint("Post number ", count-1))
	}
}
