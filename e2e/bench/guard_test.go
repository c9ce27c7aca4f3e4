package bench

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const (
	quietClick  = "A click that sends nothing"
	firstClick  = "The first such click on a page, which starts the pausing of requests"
	busyPage    = "A page of 100 requests, opened after a click"
	busyLink    = "The same page, opened by a click"
	pageParts   = 100
	guardRounds = 4
)

// guardCost compares a desktop that judges requests with one that does not. They take turns, round by round,
// so that a busy machine slows both alike.
func guardCost(t *testing.T) string {
	site := desktop.NewSite(t)
	site.Mux.HandleFunc("/part/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprint(w, "done()")
	})
	// Half are scripts, which are never paused, and half are fetches, which can be.
	busy := site.Page(fmt.Sprintf(`<p id="state">Loading</p><script>let left = %d; const done = () => { if (--left === 0) $('state').textContent = 'All loaded' };
		for (let n = 0; n < %d; n++) { fetch('/part/data' + n).then((r) => r.text()).then(done); document.head.append(Object.assign(document.createElement('script'), { src: '/part/' + n })) }</script>`, pageParts, pageParts/2))
	start := site.Page(`<button onclick="this.nextSibling.textContent++">Add one</button><p>0</p><a href="` + busy + `">Next</a>`)

	var runs [2]*run
	for side, policy := range []string{`approvals = "off"`, `approvals = "risky"`} {
		runs[side] = &run{t: t, results: &results{series: map[string]series{}}}
		runs[side].driver = pillionWith(t, &runs[side].meter, policy)
	}
	for round := range guardRounds * *smallRounds {
		for turn := range runs {
			r := runs[(turn+round)%2]
			isLoaded := func(tool string, with args) func() bool {
				return func() bool { return strings.Contains(r.call(tool, with), "All loaded") }
			}
			r.call("browser_navigate", args{"url": start})
			for _, work := range []string{firstClick, quietClick} {
				r.time(work, func() bool { return strings.Contains(r.click("button"), "Clicked") })
			}
			if round%2 == 0 {
				r.time(busyPage, isLoaded("browser_navigate", args{"url": busy}))
			} else {
				r.time(busyLink, isLoaded("browser_click", args{"target": "a"}))
			}
		}
	}

	text := "\n" + header("The cost of judging requests", "Approvals off", "Default", "Target", "")
	for _, work := range []string{quietClick, firstClick, busyPage, busyLink} {
		off, on := runs[0].series[work], runs[1].series[work]
		target, allowed := "10% more", off.ms()*1.1
		if work == quietClick || work == firstClick {
			target, allowed = "2 ms more", off.ms()+2
		}
		text += row(work, fmt.Sprintf("%.1f ms", off.ms()), fmt.Sprintf("%.1f ms", on.ms()), target, verdict(off.usable() && on.usable() && on.ms() <= allowed))
	}
	return text
}
