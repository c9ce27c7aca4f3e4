package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

var tableOrder = []string{instantClick, siteSearch, firstSearch, slowClick, tableRead, tablePaging, tableFind, tableClick, emptyScript, clickScript, textsScript, rowsScript, pagedList}

// publish prints the figures. Those of a whole run also replace the ones in docs/.
func publish(t *testing.T, all []*results, whole bool) {
	if len(all) == 0 {
		t.Fatal("no server has that name; see -servers in bench_test.go")
	}
	text := conditions() + "\n" + sideBySide(all)
	if all[0].server.id == "pillion" {
		text += targets(all[0], all[1:]) + scaling(all[0]) + collecting(all[0]) + idling(all[0]) + all[0].guardCost
	}
	fmt.Printf("\n%s\n", text)
	if whole {
		desktop.WriteFile(t, filepath.Join(desktop.Root(), "docs", "images", "performance.svg"), chart(all))
		desktop.Publish(t, "bench", text)
	}
}

func conditions() string {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); found != nil {
		processor = string(found[1])
	}
	program, _ := throwaway.Find()
	version, _ := exec.Command(program, "--version").Output()
	browser, _, _ := strings.Cut(strings.TrimSpace(string(version)), " built")
	return fmt.Sprintf("Measured on %s, on %d cores of %s (%s), with %s.\n", time.Now().Format(time.DateOnly), runtime.NumCPU(), processor, runtime.GOOS, browser)
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func header(cells ...string) string {
	return row(cells...) + "|" + strings.Repeat("---|", len(cells)) + "\n"
}

func size(bytes int) string {
	switch {
	case bytes < 1000:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1000_000:
		return fmt.Sprintf("%.1f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

func (s series) String() string {
	if len(s) == 0 {
		return "–"
	}
	sorted, middle := s.sorted(), s.median()
	text := fmt.Sprintf("%.0f ms (%.0f–%.0f), %s", s.ms(), milliseconds(sorted[0].took), milliseconds(sorted[len(s)-1].took), size(middle.bytes))
	if middle.calls > 1 {
		text += fmt.Sprintf(", %d calls", middle.calls)
	}
	if s.wrong() > 0 {
		return fmt.Sprintf("**wrong** in %d of %d; %s", s.wrong(), len(s), text)
	}
	return text
}

func sideBySide(all []*results) string {
	across := func(first string, cell func(*results) string) []string {
		cells := []string{first}
		for _, r := range all {
			cells = append(cells, cell(r))
		}
		return cells
	}
	text := header(across("Work", func(r *results) string { return r.server.name })...)
	for _, name := range tableOrder {
		text += row(across(name, func(r *results) string { return r.series[name].String() })...)
	}
	text += row(across("Server memory after that page", func(r *results) string { return fmt.Sprintf("%.0f MiB", r.memory) })...)
	text += "\n" + header(across("CPU time, server and browser together", func(r *results) string { return r.server.name })...)
	for _, name := range tableOrder {
		text += row(across(name, func(r *results) string {
			if !r.series[name].usable() {
				return "–"
			}
			return fmt.Sprintf("%.0f ms", r.series[name].cpuMs())
		})...)
	}
	return text
}

// least returns the smallest figure among the peers whose id has the prefix, or 0 if none has a figure.
func least(peers []*results, prefix string, figure func(*results) float64) (best float64) {
	for _, peer := range peers {
		if value := figure(peer); strings.HasPrefix(peer.server.id, prefix) && value > 0 && (best == 0 || value < best) {
			best = value
		}
	}
	return best
}

func timeOf(work string) func(*results) float64 {
	return func(r *results) float64 {
		if !r.series[work].usable() {
			return 0
		}
		return r.series[work].ms()
	}
}

func searchBytes(r *results) float64 {
	if !r.series[siteSearch].usable() {
		return 0
	}
	return float64(r.series[siteSearch].median().bytes)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func targets(pillion *results, peers []*results) string {
	text := "\n" + header("Pillion's target", "Measured", "")
	if ours, theirs := timeOf(instantClick)(pillion), least(peers, "agent-browser", timeOf(instantClick)); theirs > 0 {
		const frameMs = 1000.0 / 60
		met := ours > 0 && ours <= max(0.8*theirs, frameMs+5)
		text += row("A click in 0.8 of agent-browser's time, or within 5 ms of one frame", fmt.Sprintf("%.1f ms against %.1f ms", ours, theirs), verdict(met))
	}
	for _, target := range []struct {
		name, against string
		figure        func(*results) float64
		times         float64
	}{
		{"A search in 0.8 of agent-browser's time", "agent-browser", timeOf(siteSearch), 1 / 0.8},
		{"The same, from a page not searched before", "agent-browser", timeOf(firstSearch), 1 / 0.8},
		{"Clicking a row no slower than agent-browser", "agent-browser", timeOf(tableClick), 1},
		{"A search in fewer bytes than every other", "", searchBytes, 1},
		{"The table's snapshot 25 times faster than the best", "", timeOf(tableRead), 25},
		{"Finding a row 10 times faster than the best", "", timeOf(tableFind), 10},
		{"Clicking a row 25 times faster than Playwright MCP", "playwright", timeOf(tableClick), 25},
		{"A script of clicks and reads no slower than on Playwright MCP", "playwright", timeOf(clickScript), 1},
		{"allInnerTexts within twice Playwright MCP's time", "playwright", timeOf(textsScript), 0.5},
		{"evaluateAll within twice Playwright MCP's time", "playwright", timeOf(rowsScript), 0.5},
		{"Collecting no slower than a hand-written Playwright loop", "playwright", timeOf(pagedList), 1},
		{"Under a third of the memory of the best", "", func(r *results) float64 { return r.memory }, 3},
	} {
		switch ours, theirs := target.figure(pillion), least(peers, target.against, target.figure); {
		case theirs == 0:
		case ours == 0:
			text += row(target.name, "a wrong answer", verdict(false))
		default:
			text += row(target.name, fmt.Sprintf("the other server needs %.2f times as much as Pillion", theirs/ours), verdict(theirs/ours >= target.times))
		}
	}
	if slow := pillion.series[slowClick]; len(slow) > 0 {
		after := slow.ms() - milliseconds(resultTime)
		text += row("A slow result reported within 60 ms", fmt.Sprintf("%.0f ms after it", after), verdict(slow.usable() && after <= 60))
	}
	if empty := pillion.series[emptyScript]; len(empty) > 0 {
		text += row("An empty script under 15 ms", fmt.Sprintf("%.1f ms", empty.ms()), verdict(empty.usable() && empty.ms() < 15))
	}
	return text
}

func scaling(r *results) string {
	if r.memory == 0 || r.hugeMemory == 0 {
		return ""
	}
	text := "\n" + header("Pillion at ten times the rows", "5,000 rows", "50,000 rows", "Growth")
	line := func(name, unit string, small, large float64) {
		text += row(name, fmt.Sprintf("%.0f %s", small, unit), fmt.Sprintf("%.0f %s", large, unit), fmt.Sprintf("%.1f times", large/small))
	}
	for _, work := range [][2]string{{"Snapshot", tableRead}, {"Find", tableFind}, {"Click", tableClick}, {"The browser's share of that click", bareClick}} {
		if r.series[work[1]+huge].wrong() > 0 {
			work[0] += " (**wrong**)"
		}
		line(work[0], "ms", r.series[work[1]].ms(), r.series[work[1]+huge].ms())
	}
	ownShare := func(suffix string) float64 { return r.series[tableClick+suffix].ms() - r.series[bareClick+suffix].ms() }
	line("Pillion's share, which should at most double", "ms", ownShare(""), ownShare(huge))
	line("Server memory", "MiB", r.memory, r.hugeMemory)
	line("Browser memory, the page included", "MiB", r.pageMemory, r.hugePageMemory)
	return text
}

func idling(r *results) string {
	if r.idle == nil {
		return ""
	}
	text := "\n" + header("Idle, with a client connected", fmt.Sprintf("CPU time in %s", idleTime))
	for _, group := range []string{serverGroup, extensionGroup, browserGroup} {
		text += row(group, fmt.Sprintf("%d ms", r.idle[group].Milliseconds()))
	}
	return text
}
