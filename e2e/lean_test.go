package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

func menuOf(count int) string {
	var menu strings.Builder
	for n := range count {
		fmt.Fprintf(&menu, `<a href="#%d" onclick="say('section %[1]d')">Section %[1]d</a> `, n)
	}
	return "<div>" + menu.String() + "</div>"
}

func batchStep(tool string, arguments desktop.Args) desktop.Args {
	return desktop.Args{"tool": tool, "arguments": arguments}
}

func TestASeenMenuIsFoldedAndStaysInReach(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	agent.Open(menuOf(30) + `<h1>First</h1>`).Match(`Section 15`)
	reply := agent.Open(menuOf(30)+`<h1>Second</h1>`).Match(`30 menu items as before`, `Second`).Lacks(`Section 15`)
	if !strings.Contains(reply.Outcome.Snapshot, "Section 15") {
		t.Error("the outcome's snapshot is folded too")
	}
	cursor := regexp.MustCompile(`cursor=(e\d+)`).FindStringSubmatch(reply.Text)[1]
	agent.Must("browser_snapshot", desktop.Args{"cursor": cursor}).Match(`link "Section 0"`, `Section 15`)
	agent.Must("browser_snapshot", desktop.Args{}).Match(`Section 15`)
	agent.Must("browser_click", at("text:Section 15"))
	agent.Site.HeardOnly("section 15")
}

func TestThePageGetsTheRoomOfALargeMenu(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := menuOf(200) + strings.Repeat("<p>A line of the page's own text, of some length.</p>", 170) + "<p>The end</p>"
	agent.Open(page).Lacks(`The end`)
	agent.Open(page).Match(`as before`, `The end`)
}

func TestABatchLeavesOutTheSnapshotsThatItReadsPast(t *testing.T) {
	agent := desktop.Shared(t).Agent(t)
	page := agent.Site.Page(menuOf(30) + `<p role="alert">Quota reached</p><p>Total: 12</p>
		<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<button onclick="this.after(\'Loaded\')">Late</button>'), 1500)</script>`)
	reply := agent.Must("browser_batch", desktop.Args{"steps": []any{
		batchStep("browser_navigate", desktop.Args{"url": page}), batchStep("browser_click", at("button")), batchStep("browser_find", desktop.Args{"text": "Total"}),
	}}).Match(`Total: 12`, `Quota reached`).Lacks(`Page Snapshot`)
	if steps := reply.Outcome.Steps; !steps[0].Navigated || !strings.Contains(strings.Join(steps[1].Changes, ""), "Loaded") {
		t.Errorf("the steps' outcomes are %+v", steps)
	}
	// A snapshot that was left out has not been seen, and one that a batch delivers has.
	open := func() desktop.Reply {
		return agent.Must("browser_batch", desktop.Args{"steps": []any{batchStep("browser_navigate", desktop.Args{"url": agent.Site.Page(menuOf(30))})}})
	}
	open().Match(`Section 15`)
	open().Lacks(`Section 15`)
}
