package bench

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const (
	pagedList   = "Collect 5,000 rows over 50 pages"
	rowsPerPage = 100
)

// handWrittenLoop is what a programmer who knows the site would write for Playwright.
const handWrittenLoop = `async (page) => {
	const rows = [];
	for (;;) {
		rows.push(...await page.locator('tbody tr').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText))));
		const next = page.getByRole('link', { name: 'Next' });
		if (await next.count() === 0) return 'Collected ' + new Set(rows.map(String)).size + ' rows';
		await next.click();
		await page.waitForLoadState();
	}
}`

func (r *run) orders(rows int) string {
	return r.site.Handle(func(w http.ResponseWriter, request *http.Request) {
		first, _ := strconv.Atoi(request.FormValue("from"))
		var html strings.Builder
		html.WriteString(`<h1>Orders</h1><table><thead><tr><th>Order<th>Buyer<th>Total<th>State<tbody>`)
		for n := first; n < first+rowsPerPage; n++ {
			fmt.Fprintf(&html, `<tr><td><a href="/order/%d">Order %[1]d</a><td>Buyer %d<td>%d.50<td>Paid`, n, n%53, n%400)
		}
		html.WriteString(`</table>`)
		if next := first + rowsPerPage; next < rows {
			fmt.Fprintf(&html, `<a href="?from=%d">Next</a>`, next)
		}
		desktop.SendPage(w, html.String())
	})
}

// collectOrders times one collection, and returns the most memory that the server used meanwhile.
func (r *run) collectOrders(name string, rows int) (peak float64) {
	r.open(r.orders(rows))
	processes, done, measured := r.processes(), make(chan struct{}), make(chan float64)
	go func() {
		for most := 0.0; ; {
			select {
			case <-time.After(time.Second):
				most = max(most, pss(processes))
			case <-done:
				measured <- max(most, pss(processes))
				return
			}
		}
	}()
	r.time(name, func() bool { return strings.Contains(r.collect(), fmt.Sprintf("Collected %d rows", rows)) })
	close(done)
	return <-measured
}

func (r *run) collections() {
	if r.collect == nil {
		return
	}
	for range longRounds() {
		r.collectMemory = r.collectOrders(pagedList, tableRows)
	}
}

func (r *run) hugeCollection() { r.hugeCollectMemory = r.collectOrders(pagedList+huge, 10*tableRows) }

func collecting(r *results) string {
	if len(r.series[pagedList+huge]) == 0 {
		return ""
	}
	return "\n" + header("Collecting into a CSV file", "5,000 rows", "50,000 rows") +
		row("Time", r.series[pagedList].String(), r.series[pagedList+huge].String()) +
		row("Peak server memory", fmt.Sprintf("%.0f MiB", r.collectMemory), fmt.Sprintf("%.0f MiB", r.hugeCollectMemory))
}
