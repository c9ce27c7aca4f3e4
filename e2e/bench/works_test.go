package bench

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// The measured works, as the tables name them.
const (
	instantClick = "Click with an instant effect"
	siteSearch   = "Open a site, search, read the results"
	firstSearch  = "The same, from a page not searched before"
	slowClick    = "Click whose result takes 800 ms"
	tableRead    = "Snapshot of a 5,000-row table"
	tablePaging  = "Read all of that table"
	tableFind    = "Find one row there"
	tableClick   = "Click one row there"
	bareClick    = "The same click by DevTools alone"
	emptyScript  = "Empty script"
	clickScript  = "Script of 50 clicks and 50 reads"
	textsScript  = "Script that reads 5,000 rows with allInnerTexts"
	rowsScript   = "Script that reads 5,000 rows with evaluateAll"
	// huge marks the same works at ten times the rows.
	huge = " (50,000 rows)"
)

const (
	tableRows  = 5000
	resultTime = 800 * time.Millisecond
	idleTime   = 10 * time.Second
	// restTime is what each server gets to tidy up before its memory is read.
	restTime = 3 * time.Second
)

// run is one server's turn.
type run struct {
	t    *testing.T
	site *desktop.Site
	meter
	*driver
	*results
}

type work struct {
	id string
	do func()
}

func works(r *run) []work {
	quick := []work{{"click", r.instantClicks}, {"search", r.searches}, {"slow", r.slowClicks}, {"script", r.scripts}, {"collect", r.collections}}
	table := work{"table", func() { r.memory, r.pageMemory = r.table(tableRows, "") }}
	if r.server.id != "pillion" {
		return append(quick, table)
	}
	scale := work{"scale", func() { r.hugeMemory, r.hugePageMemory = r.table(10*tableRows, huge) }}
	// The browser is busy with a large page long after it has left it, so idling comes first.
	return append(quick, work{"collect-scale", r.hugeCollection}, work{"idle", r.rest}, table, scale)
}

func longRounds() int { return max(*smallRounds/5, 1) }

// time records the calls that round makes, and its verdict on their answer.
func (r *run) time(name string, round func() (right bool)) {
	r.sample = sample{}
	for _, used := range r.cpuDuring(func() { r.right = round() }) {
		r.cpu += used
	}
	r.series[name] = append(r.series[name], r.sample)
}

// cpuDuring returns the CPU time of each group of processes. It misses a process that ends meanwhile.
func (r *run) cpuDuring(work func()) map[string]time.Duration {
	before := map[int]time.Duration{}
	for _, process := range append(r.processes(), desktop.Family(r.browser)...) {
		before[process.PID] = cpuTime(process.PID)
	}
	work()
	after := map[int]time.Duration{}
	for pid := range before {
		after[pid] = cpuTime(pid)
	}
	used := map[string]time.Duration{}
	add := func(group string, pid int) { used[group] += cmp.Or(after[pid], cpuTime(pid)) - before[pid] }
	for _, process := range r.processes() {
		add(serverGroup, process.PID)
	}
	for _, process := range desktop.Family(r.browser) {
		if strings.Contains(process.Line, "--extension-process") {
			add(extensionGroup, process.PID)
		} else {
			add(browserGroup, process.PID)
		}
	}
	return used
}

// warm runs a first round that is not recorded, and then the others.
func (r *run) warm(name string, rounds int, round func(n int) bool) {
	round(0)
	for n := 1; n <= rounds; n++ {
		r.time(name, func() bool { return round(n) })
	}
}

func (r *run) refIn(snapshot, label string) string {
	for line := range strings.Lines(snapshot) {
		if strings.Contains(line, label) {
			if found := r.ref.FindStringSubmatch(line); found != nil {
				return found[1]
			}
		}
	}
	r.t.Fatalf("no ref for %s in:\n%.2000s", label, snapshot)
	return ""
}

// shows lets a server whose reply lacks the text take one snapshot, as a model would.
func (r *run) shows(reply, text string) bool {
	return strings.Contains(reply, text) || strings.Contains(r.snapshot(), text)
}

// happenedOnce asks the page, not the server. It makes no call, so it adds no time.
func (r *run) happenedOnce(effect string) bool {
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline) && !slices.Contains(r.site.Said(), effect); {
		time.Sleep(time.Millisecond)
	}
	return len(slices.DeleteFunc(r.site.Said(), func(said string) bool { return said != effect })) == 1
}

// reporter tells the site of effects from a loop of its own, so that no click has a request to wait for.
const reporter = `<script>const effects = []; setInterval(() => effects.splice(0).forEach(say), 100)</script>`

func (r *run) instantClicks() {
	r.open(r.site.Page(reporter + `<script>let n = 0</script><h1>Basket</h1>
		<button onclick="effects.push('click ' + n); $('count').textContent = 'Count is ' + ++n">Add one</button><p id="count">Count is 0</p>`))
	button := r.refIn(r.snapshot(), `button "Add one"`)
	r.warm(instantClick, *smallRounds, func(n int) bool {
		reply := r.click(button)
		// Only Pillion promises a report, so only Pillion is held to one.
		return r.happenedOnce(fmt.Sprint("click ", n)) && (r.server.id != "pillion" || strings.Contains(reply, fmt.Sprint("Count is ", n+1)))
	})
}

func (r *run) searches() {
	const shop = `<title>Shop</title><nav><a href="/">Home</a> <a href="/offers">Offers</a> <a href="/help">Help</a></nav><h1>Welcome</h1>
		<form action="/results"><input name="q" aria-label="Search products"><button>Go</button></form>`
	search := func(home string, n int) bool {
		query := fmt.Sprint("lamp", n)
		if r.search != nil {
			return strings.Contains(r.search(home, query), query+" hit 3")
		}
		r.open(home)
		return r.shows(r.submit(r.refIn(r.snapshot(), `textbox "Search products"`), query), query+" hit 3")
	}
	home := r.site.Page(shop)
	r.warm(siteSearch, *smallRounds, func(n int) bool { return search(home, n) })
	// Pillion types into a plain form only the first time.
	r.warm(firstSearch, *smallRounds, func(n int) bool { return search(r.site.Page(shop), 100+n) })
}

func (r *run) slowClicks() {
	page := r.site.Page(fmt.Sprintf(`<h1>Report</h1><p id="state">Idle</p>
		<button onclick="fetch('/slow?ms=%d').then((r) => r.text()).then((text) => { $('state').textContent = text })">Load</button>`, resultTime.Milliseconds()))
	for range 2*longRounds() - 1 {
		r.open(page)
		button := r.refIn(r.snapshot(), `button "Load"`)
		r.time(slowClick, func() bool { return r.shows(r.clickAndLook(button), "slow answer") })
	}
}

// Each script sums up what it read, so the time is that of reading and not of a long reply.
func (r *run) scripts() {
	if r.script == nil {
		return
	}
	gives := func(want, body string) func(int) bool {
		return func(int) bool { return strings.Contains(r.script("async (page) => {"+body+"}"), want) }
	}
	r.open(r.site.Page(`<button onclick="$('count').textContent++">Add one</button><p id="count">0</p>`))
	r.warm(emptyScript, *smallRounds, gives("42", `return 6 * 7`))
	r.warm(clickScript, longRounds(), gives("50 in a row", `const counts = [];
		for (let n = 0; n < 50; n++) {
			await page.getByRole('button', { name: 'Add one' }).click();
			counts.push(Number(await page.locator('#count').innerText()));
		}
		return counts.filter((count, n) => count === counts[0] + n).length + ' in a row'`))
	r.open(r.site.Page(stockTable(tableRows)))
	r.warm(textsScript, *smallRounds, gives("5000 in stock", `const rows = await page.locator('tr').allInnerTexts();
		return rows.filter((row, n) => row.startsWith('Item ' + n + '\tIn stock')).length + ' in stock'`))
	r.warm(rowsScript, *smallRounds, gives("5000 in stock", `const rows = await page.locator('tr').evaluateAll((rows) =>
			rows.map((row) => ({ link: row.querySelector('a').getAttribute('href'), state: row.cells[1].innerText })));
		return rows.filter((row, n) => row.link === '/item/' + n && row.state === 'In stock').length + ' in stock'`))
}

func stockTable(rows int) string {
	var html strings.Builder
	for n := range rows {
		fmt.Fprintf(&html, `<tr><td><a href="/item/%d">Item %[1]d</a><td>In stock<td><button onclick="effects.push(location.pathname + ' %[1]d')">Edit %[1]d</button>`, n)
	}
	return `<h1>Stock</h1><table>` + html.String() + `</table>`
}

// table loads the page anew for each round, so that no answer comes from a cache. It returns the memory used afterwards.
func (r *run) table(rows int, suffix string) (server, browser float64) {
	for round := range longRounds() {
		page := r.site.Page(reporter + stockTable(rows))
		row := rows*4/5 + round
		label := fmt.Sprintf(`button "Edit %d"`, row)
		r.open(page)
		var seen, found string
		r.time(tableRead+suffix, func() bool { seen = r.snapshot(); return strings.Contains(seen, `link "Item 0"`) })
		first := r.sample
		if r.find != nil {
			r.time(tableFind+suffix, func() bool { found = r.find(fmt.Sprint("Edit ", row)); return strings.Contains(found, label) })
		}
		button := r.refIn(found+"\n"+seen, label)
		r.time(tableClick+suffix, func() bool {
			r.click(button)
			return r.happenedOnce(fmt.Sprint(strings.TrimPrefix(page, r.site.URL), " ", row))
		})
		if r.clickBare != nil {
			r.time(bareClick+suffix, func() bool {
				began := time.Now()
				r.clickBare(page, row/2)
				r.took = time.Since(began)
				return r.happenedOnce(fmt.Sprint(strings.TrimPrefix(page, r.site.URL), " ", row/2))
			})
		}
		switch {
		case suffix != "":
		case r.server.id == "pillion":
			r.time(tablePaging, func() bool { return r.pageThrough() == rows })
		default:
			first.right = countRows(seen, map[string]bool{}) == rows
			r.series[tablePaging] = append(r.series[tablePaging], first)
		}
	}
	time.Sleep(restTime)
	return pss(r.processes()), pss(desktop.Family(r.browser))
}

var (
	rowButton = regexp.MustCompile(`button "Edit \d+"`)
	cursor    = regexp.MustCompile(`cursor[=: ]+"?([\w.:-]*\w)`)
)

func countRows(snapshot string, seen map[string]bool) int {
	for _, button := range rowButton.FindAllString(snapshot, -1) {
		seen[button] = true
	}
	return len(seen)
}

// pageThrough follows Pillion's cursors with the largest budget, and counts the rows that it saw.
func (r *run) pageThrough() int {
	seen := map[string]bool{}
	for next := (args{"maxChars": 40_000}); r.calls < 200; {
		text := r.call("browser_snapshot", next)
		countRows(text, seen)
		found := cursor.FindStringSubmatch(text)
		if found == nil {
			break
		}
		next["cursor"] = found[1]
	}
	return len(seen)
}

func pss(processes []desktop.Process) (mib float64) {
	for _, process := range processes {
		mib += desktop.PSS(process.PID)
	}
	return mib
}

// The groups of processes whose CPU time is measured.
const (
	serverGroup    = "Daemon and stdio process"
	extensionGroup = "Extension"
	browserGroup   = "Rest of the browser"
)

// rest measures a connected client that has just used a page, which is the costliest way to be idle.
func (r *run) rest() {
	r.open(r.site.Page(`<h1>Nothing to do</h1>`))
	time.Sleep(idleTime)
	r.idle = r.cpuDuring(func() { time.Sleep(idleTime) })
}
