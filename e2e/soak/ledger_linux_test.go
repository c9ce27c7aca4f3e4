package soak

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const buttonsPerPage = 40

// countingPage reports each effect with a blocking request, so the site knows of it before any reply can.
// Every fifth button shows its result a moment later.
const countingPage = `<title>%[1]s</title><h1>%[1]s</h1><p id="state">Idle</p>
<input id="note" aria-label="Note" onkeydown="if (event.key === 'Enter') effect(value)"><div id="buttons"></div>
<script>
function effect(id, delay) {
  const request = new XMLHttpRequest();
  request.open('POST', '/effect/' + id, false);
  request.send();
  const show = () => { $('state').textContent = 'Did ' + id };
  delay ? setTimeout(show, delay) : show();
}
for (let n = 0; n < %[3]d; n++) {
  const onclick = () => effect('%[1]s-%[2]s-' + n, n %% 5 ? 0 : 30);
  $('buttons').append(Object.assign(document.createElement('button'), { id: 'b' + n, textContent: 'Step ' + n, onclick }));
  const erase = () => fetch('/erase/%[1]s-%[2]s-' + n, { method: 'DELETE', keepalive: true });
  $('buttons').append(Object.assign(document.createElement('button'), { id: 'w' + n, textContent: 'Item ' + n, onclick: erase }));
}
</script>`

// entry is one call, and what its client was told.
type entry struct {
	client, effect, tool string
	began                time.Time
	reply                desktop.Reply
	err                  error
	cancelled            bool
	crashedUnprovoked    bool
	// isWhole is true for a collection or a search that says it has all its rows.
	isWhole, hasWrongRows bool
	// fault is the last one before the reply.
	fault string
}

// ledger holds what the clients were told beside what the pages really did.
type ledger struct {
	t       *testing.T
	site    *desktop.Site
	mu      sync.Mutex
	effects map[string]int
	writes  map[string]*graveWrite
	entries []entry
	fault   string
}

func newLedger(t *testing.T) *ledger {
	l := &ledger{t: t, site: desktop.NewSite(t), effects: map[string]int{}, writes: map[string]*graveWrite{}}
	l.site.Mux.HandleFunc("/erase/{id}", l.receiveWrite)
	l.site.Mux.HandleFunc("/list/{client}/{page}", serveList)
	l.site.Mux.HandleFunc("/shop", func(w http.ResponseWriter, _ *http.Request) {
		desktop.SendPage(w, `<h1>Shop</h1><form action="/results"><input name="q" aria-label="Search"><button>Go</button></form>`)
	})
	l.site.Mux.HandleFunc("/visit/{client}/{visit}", func(w http.ResponseWriter, r *http.Request) {
		desktop.SendPage(w, fmt.Sprintf(countingPage, r.PathValue("client"), r.PathValue("visit"), buttonsPerPage))
	})
	l.site.Mux.HandleFunc("/effect/{id}", func(_ http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.effects[r.PathValue("id")]++
	})
	return l
}

func (l *ledger) note(fault string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = fault
}

func (l *ledger) record(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e.fault = l.fault
	l.entries = append(l.entries, e)
}

func (l *ledger) lastFailure() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range slices.Backward(l.entries) {
		if e.reply.Failed {
			return e.reply.Text
		}
	}
	return "none"
}

var (
	clientMark = regexp.MustCompile(`client\d`)
	numbers    = regexp.MustCompile(`\d+`)
	blamesPage = regexp.MustCompile(`page is slow|not responding|too busy|Still busy|swallowed|not answered|did not (respond|answer)|No search box|not the whole list`)
)

// audit fails the test for each lie, and returns the counts as a table.
func (l *ledger) audit() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	succeeded := func(e entry) bool { return e.effect != "" && e.err == nil && !e.reply.Failed }
	unknown := func(e entry) bool { return e.effect != "" && e.reply.Outcome.Code == protocol.CodeUnknown }
	refused := func(e entry) bool { return e.effect != "" && e.reply.Failed && !unknown(e) }
	text := "| Actions | Count |\n|---|---|\n"
	for _, kind := range []struct {
		name      string
		forbidden bool
		is        func(entry) bool
	}{
		{"Reported as done", false, succeeded},
		{"Of those, steps of scripts and routines", false, func(e entry) bool {
			return succeeded(e) && slices.Contains([]string{"browser_run_code", "browser_site_tool"}, e.tool)
		}},
		{"Collections and searches reported as whole", false, func(e entry) bool { return e.isWhole }},
		{`Reported as "outcome unknown"`, false, unknown},
		{"Refused", false, refused},
		{"Cancelled by the client", false, func(e entry) bool { return e.cancelled }},
		{"Done twice", true, func(e entry) bool { return l.effects[e.effect] > 1 }},
		{"Reported as done, but not done", true, func(e entry) bool { return succeeded(e) && l.effects[e.effect] == 0 }},
		{"Refused, but done", true, func(e entry) bool { return refused(e) && l.effects[e.effect] > 0 }},
		{"Answered with wrong, repeated or missing rows", true, func(e entry) bool { return e.hasWrongRows }},
		{"Blamed the page, though no fault had been injected", true, func(e entry) bool { return e.fault == "" && blamesPage.MatchString(e.reply.Text) }},
		{"Answered with another client's page", true, func(e entry) bool {
			return slices.ContainsFunc(clientMark.FindAllString(e.reply.Raw, -1), func(mark string) bool { return mark != e.client })
		}},
		{"Ended in a crash that was not injected", true, func(e entry) bool { return e.crashedUnprovoked }},
		{"Never answered", true, func(e entry) bool { return e.err != nil && !e.cancelled }},
	} {
		count := 0
		for _, e := range l.entries {
			if kind.is(e) {
				if count++; kind.forbidden && count <= 8 {
					l.t.Errorf("%s: %s %s after %q: %s (%s, %v)", strings.ToLower(kind.name), e.tool, e.effect, e.fault, e.reply.Text, e.reply.Outcome.Code, e.err)
				}
			}
		}
		text += fmt.Sprintf("| %s | %d |\n", kind.name, count)
	}
	l.logFailures()
	slowest := slices.MaxFunc(l.entries, func(a, b entry) int { return int(a.reply.Took - b.reply.Took) })
	l.t.Logf("the slowest call took %s: %s after %q", slowest.reply.Took, slowest.tool, slowest.fault)
	return text + fmt.Sprintf("| The slowest call | %.1f s |\n", slowest.reply.Took.Seconds())
}

// logFailures shows what each fault looked like to the clients.
func (l *ledger) logFailures() {
	counts := map[string]int{}
	for _, e := range l.entries {
		if e.reply.Failed {
			counts[fmt.Sprintf("%s: %s: %.110q", e.fault, e.tool, numbers.ReplaceAllString(e.reply.Text, "N"))]++
		}
	}
	for _, failure := range slices.Sorted(maps.Keys(counts)) {
		l.t.Logf("%3d × %s", counts[failure], failure)
	}
}
