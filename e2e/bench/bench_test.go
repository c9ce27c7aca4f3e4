// Package bench measures Pillion beside other browser MCP servers. Run it with `make bench`.
package bench

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

var (
	measure     = flag.Bool("measure", false, "run the benchmark")
	onlyServers = flag.String("servers", "", "run only these: pillion, playwright, playwright-0, devtools, agent-browser")
	onlyWorks   = flag.String("works", "", "run only these: click, search, slow, script, collect, collect-scale, table, scale, idle, guard")
	smallRounds = flag.Int("rounds", 15, "rounds of each quick work; the others get a fifth as many")
)

func TestMain(m *testing.M) {
	testenv.OptIn(measure, "TestSideBySide")
	desktop.Main(m)
}

func chosen(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

// The servers run one after another, so that none takes a core from the next.
func TestSideBySide(t *testing.T) {
	var all []*results
	for _, server := range servers() {
		if !chosen(*onlyServers, server.id) {
			continue
		}
		t.Run(server.id, func(t *testing.T) {
			r := &run{t: t, site: desktop.NewSite(t), results: &results{server: server, series: map[string]series{}}}
			all = append(all, r.results)
			r.driver = server.start(t, &r.meter)
			for _, work := range works(r) {
				if chosen(*onlyWorks, work.id) {
					work.do()
				}
			}
		})
	}
	if len(all) > 0 && all[0].server.id == "pillion" && chosen(*onlyWorks, "guard") {
		t.Run("guard", func(t *testing.T) { all[0].guardCost = guardCost(t) })
	}
	publish(t, all, *onlyServers+*onlyWorks == "" && !t.Failed())
}

// sample is one round of one work.
type sample struct {
	took time.Duration
	// cpu is the time that the server and the browser computed, over all their processes.
	cpu          time.Duration
	calls, bytes int
	right        bool
}

// meter adds up the calls of a round, as the client sees them.
type meter struct {
	client *desktop.Client
	sample
}

func (m *meter) call(tool string, args desktop.Args) string {
	reply := m.client.Call(tool, args)
	m.took, m.calls, m.bytes = m.took+reply.Took, m.calls+1, m.bytes+len(reply.Text)
	return reply.Text
}

type series []sample

func (s series) sorted() series {
	return slices.SortedFunc(slices.Values(s), func(a, b sample) int { return int(a.took - b.took) })
}

func (s series) median() sample { return s.sorted()[len(s)/2] }

func (s series) ms() float64 { return milliseconds(s.median().took) }

// cpuMs is the median of the rounds' CPU times.
func (s series) cpuMs() float64 {
	return milliseconds(slices.SortedFunc(slices.Values(s), func(a, b sample) int { return int(a.cpu - b.cpu) })[len(s)/2].cpu)
}

func (s series) wrong() (count int) {
	for _, round := range s {
		if !round.right {
			count++
		}
	}
	return count
}

// usable is false for a work that was not run or had a wrong answer: its time then counts for nothing.
func (s series) usable() bool { return len(s) > 0 && s.wrong() == 0 }

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// results is all that was measured of one server.
type results struct {
	server server
	series map[string]series
	// memory is the server's PSS in MiB after the table, and hugeMemory that after the huge one.
	memory, hugeMemory float64
	// pageMemory and hugePageMemory are the same for the browser.
	pageMemory, hugePageMemory float64
	// collectMemory and hugeCollectMemory are the server's peaks while it collects.
	collectMemory, hugeCollectMemory float64
	// guardCost is the table of what judging requests costs.
	guardCost string
	// idle is CPU time, by group of processes.
	idle map[string]time.Duration
}
