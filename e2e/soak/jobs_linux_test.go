package soak

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	stepsPerJob            = 3
	listPages, rowsPerPage = 3, 10
)

var clickSteps = fmt.Sprintf(`for (let n = first; n < first + %d; n++) await page.locator('#b' + n).click();`, stepsPerJob)

// stepsRoutine does what a worker's script does, on any worker's site.
func stepsRoutine() string {
	var hosts []string
	for n := range clientCount {
		hosts = append(hosts, fmt.Sprintf("'client%d.localhost'", n))
	}
	return fmt.Sprintf("export const meta = { site: [%s], parameters: { first: { type: 'integer' } } };\nexport default async (page, { first }) => { %s };",
		strings.Join(hosts, ", "), clickSteps)
}

// runSteps has a script or a routine click several buttons, and records what the reply says of each.
func (w *worker) runSteps(asRoutine bool) bool {
	first := w.next
	w.next += stepsPerJob
	tool, args := "browser_run_code", desktop.Args{"code": fmt.Sprintf("async (page) => { const first = %d; %s }", first, clickSteps)}
	if asRoutine {
		tool, args = "browser_site_tool", desktop.Args{"name": "steps", "arguments": desktop.Args{"first": first}}
	}
	call := w.try(tool, args, false)
	done := len(slices.DeleteFunc(slices.Clone(call.reply.Outcome.Steps), func(step protocol.Outcome) bool { return !step.Success }))
	for n := range stepsPerJob {
		step := call
		step.effect = w.effectOf(first + n)
		step.reply.Failed = call.reply.Failed && n >= done
		if !step.reply.Failed {
			step.reply.Outcome.Code = ""
		}
		w.ledger.record(step)
	}
	return w.conclude(call)
}

func serveList(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.PathValue("page"))
	html := "<table><tr><th>Order<th>Owner"
	for n := range rowsPerPage {
		html += fmt.Sprintf("<tr><td>%d<td>%s", page*rowsPerPage+n, r.PathValue("client"))
	}
	html += "</table>"
	if page+1 < listPages {
		html += fmt.Sprintf(`<a rel="next" href="%d">Next</a>`, page+1)
	}
	desktop.SendPage(w, html)
}

// collect walks a list of several pages. Whatever befalls it, its rows must be the list's first, each once.
func (w *worker) collect() bool {
	w.next = buttonsPerPage
	if !w.call("", "browser_navigate", desktop.Args{"url": w.onOwnHost("/list/" + w.name + "/0")}, false) {
		return false
	}
	call := w.try("browser_collect", nil, false)
	outcome := call.reply.Outcome
	rows, _ := outcome.Data.([]any)
	call.isWhole = outcome.Complete != nil && *outcome.Complete
	call.hasWrongRows = call.isWhole && len(rows) != listPages*rowsPerPage
	for n, row := range rows {
		call.hasWrongRows = call.hasWrongRows || row.(map[string]any)["Order"] != strconv.Itoa(n)
	}
	w.ledger.record(call)
	return w.conclude(call)
}

// search may fail, but if it reports a search then it must have the three hits.
func (w *worker) search() bool {
	w.next = buttonsPerPage
	query := fmt.Sprintf("%s lamp%d", w.name, w.visit)
	call := w.try("browser_navigate", desktop.Args{"url": w.onOwnHost("/shop"), "searchQuery": query}, false)
	if outcome := call.reply.Outcome; outcome.SearchPerformed != nil && *outcome.SearchPerformed {
		call.isWhole = true
		call.hasWrongRows = len(outcome.Results) != 3 || !strings.HasPrefix(outcome.Results[0].Title, query)
	}
	w.ledger.record(call)
	return w.conclude(call)
}
