// Package frontends tries auto-search on real search front ends. `make frontends` runs them all.
package frontends

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

var (
	measure = flag.Bool("measure", false, "search every front end")
	logFile = flag.String("log", "", "keep the daemon's log, which has every move and the facts of every verdict, in this file")
)

func TestMain(m *testing.M) {
	desktop.Main(m)
}

// always names the front ends that are searched without -measure too. They are small, and need nothing from npm.
var always = []string{"MkDocs", "Doxygen", "gi-docgen"}

// absent is a query that nothing matches, however fuzzy the search.
const absent = "zqxjkvw"

type grade string

const (
	right  grade = "right"
	honest grade = "honest failure"
	untrue grade = "false"
)

// gradeHits is for a query that has hits. Where all of them are known, any other record makes the answer false.
func (site frontEnd) gradeHits(outcome protocol.Search) grade {
	wanted := regexp.MustCompile(site.hit)
	isHit := func(record protocol.Record) bool { return wanted.MatchString(record.Title) }
	isOther := func(record protocol.Record) bool { return !isHit(record) }
	titles := map[string]bool{}
	for _, record := range outcome.Results {
		titles[record.Title] = true
	}
	switch {
	case !*outcome.SearchPerformed:
		return honest
	case outcome.NoResults, !slices.ContainsFunc(outcome.Results, isHit):
		return untrue
	case site.count > 0 && (len(titles) != site.count || slices.ContainsFunc(outcome.Results, isOther)):
		return untrue
	default:
		return right
	}
}

func gradeAbsent(outcome protocol.Search) grade {
	switch {
	case len(outcome.Results) > 0:
		return untrue
	case outcome.NoResults:
		return right
	default:
		return honest
	}
}

func TestFrontEnds(t *testing.T) {
	witness := filepath.Join(desktop.Root(), "e2e", "frontends", "testdata", "witness")
	shared := desktop.New(t, desktop.Options{Settings: "port = 0\nlog_level = \"debug\"", Extensions: []string{witness}})
	var table strings.Builder
	// lags are the times from the page's last change until the reply, in ms: with hits, and with none.
	var lags [2][]int
	for _, site := range frontEnds {
		if !*measure && !slices.Contains(always, site.name) {
			continue
		}
		t.Run(site.name, func(t *testing.T) {
			agent := shared.Agent(t)
			address := agent.Site.URL + site.serve(t, agent.Site.Mux)
			search := func(query string, gradeOf func(protocol.Search) grade, lags *[]int) string {
				reply := agent.Must("browser_navigate", desktop.Args{"url": address, "searchQuery": query})
				ms := agent.Must("browser_evaluate", desktop.Args{"function": fmt.Sprintf("() => msSinceChange(%d)", time.Now().UnixMilli())}).Outcome.Data.(float64)
				lag := int(ms)
				*lags = append(*lags, lag)
				got := gradeOf(reply.Outcome.Search)
				if got != right {
					t.Errorf("%q: %s\nrecords: %.600s\n%.900s", query, got, fmt.Sprint(reply.Outcome.Results), reply.Text)
				}
				return fmt.Sprintf("%s (%.1f s, %d ms after the last change)", got, reply.Took.Seconds(), lag)
			}
			fmt.Fprintf(&table, "| %s | %s | %s |\n", site.name, search(site.query, site.gradeHits, &lags[0]), search(absent, gradeAbsent, &lags[1]))
		})
	}
	if *logFile != "" {
		desktop.WriteFile(t, *logFile, shared.Log())
	}
	fmt.Print("| Front end | A query with hits | A query with none |\n|---|---|---|\n", &table)
	if len(lags[1]) > 0 {
		fmt.Printf("| Median time after the last change | %d ms | %d ms |\n", median(lags[0]), median(lags[1]))
	}
}

func median(values []int) int { return slices.Sorted(slices.Values(values))[len(values)/2] }
