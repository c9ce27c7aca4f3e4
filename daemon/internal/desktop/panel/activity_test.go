package panel

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

var (
	claude     = dispatch.Caller{ID: "c1", Name: "claude-ai"}
	onlyClaude = []protocol.PanelClient{{ID: claude.ID}}
	note       = &protocol.Element{Name: "Gift\nnote"}
	typing     = called("browser_type", map[string]any{"text": "for Ada"}, protocol.Outcome{Success: true, Element: note, Value: new("for Ada")})
)

func called(tool string, arguments map[string]any, outcome protocol.Outcome) dispatch.Event {
	return dispatch.Event{
		Caller: claude, Call: &dispatch.Call{ID: "1", Tool: tool, Arguments: arguments},
		Result: &dispatch.Result{Text: "private", IsError: !outcome.Success, Outcome: &outcome},
	}
}

func TestStepsAreWordedFromTheOutcomeAndHoldNoSecret(t *testing.T) {
	private := map[string]any{"text": "private", "url": "https://shop.example/private", "key": "Shift+q"}
	sent := []protocol.SentRequest{{Method: "POST", URL: "/save"}}
	for want, event := range map[string]dispatch.Event{
		"Type in “Gift note” [{Gift note for Ada}] []":  typing,
		"Type in “Gift note” [{Gift note [masked]}] []": called("browser_type", private, protocol.Outcome{Success: true, Element: note, Value: new("private"), Sensitive: true}),
		"Type [] [] not_found":                          called("browser_type", private, protocol.Outcome{Code: protocol.CodeNotFound}),
		"Press a key [] []":                             called("browser_press_key", private, protocol.Outcome{Success: true}),
		"Press Control+Enter [] [{POST /save 0 }]":      called("browser_press_key", map[string]any{"key": "Control+Enter"}, protocol.Outcome{Success: true, Sent: sent}),
		"Open a page [] []":                             called("browser_navigate", private, protocol.Outcome{Success: true, URL: "https://me:private@shop.example/?q=private"}),
		"Search for “lamp” [] []":                       called("browser_navigate", nil, protocol.Outcome{Success: true, Search: protocol.Search{SearchQuery: "lamp", SearchPerformed: new(true)}}),
		"Open “Shop” [] []":                             called("browser_navigate", nil, protocol.Outcome{Success: true, Title: "Shop", Search: protocol.Search{SearchQuery: "lamp", SearchPerformed: new(false)}}),
		"Fill in a form [{Gift note a} { [masked]}] []": called("browser_fill_form", private, protocol.Outcome{Success: true, Steps: []protocol.Outcome{{Element: note, Value: new("a")}, {Sensitive: true}}}),
		"End of the script [] []":                       called("browser_run_code", private, protocol.Outcome{Success: true, Sent: sent, Steps: []protocol.Outcome{{Sent: sent}}}),
		"Use the tool weather [] [] internal":           called("weather", private, protocol.Outcome{}),
	} {
		step, _ := describe(event)
		whole, _ := json.Marshal(step)
		if got := strings.TrimSpace(fmt.Sprintln(step.Text, step.Entered, step.Sent, step.Code)); got != want || strings.Contains(string(whole), "private") {
			t.Errorf("got %q, want %q, in %s", got, want, whole)
		}
	}
}

func TestATextThatLaterProvesSecretIsMasked(t *testing.T) {
	var a activity
	a.end(typing)
	steps, _ := a.read(onlyClaude)
	if got := scrubbed(steps, strings.NewReplacer("Ada", "***").Replace)[0].Entered[0].Value; got != "for ***" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheLatestStepsAreKeptAndAHeldOneCountsOnce(t *testing.T) {
	var a activity
	for range 2 * maxActions {
		a.begin(typing)
		a.end(typing)
	}
	for _, status := range []protocol.ApprovalStatus{protocol.ApprovalPending, protocol.ApprovalPending, protocol.ApprovalApproved} {
		a.end(called("browser_click", nil, protocol.Outcome{Approval: &protocol.ApprovalState{Status: status}}))
	}
	steps, _ := a.read(onlyClaude)
	if len(steps) != maxActions || steps[0].Approval != protocol.ApprovalApproved || steps[1].Approval != "" || steps[0].Client != "Claude Desktop" {
		t.Errorf("got %d steps, starting with %v", len(steps), steps[:2])
	}
}

func TestACallerWithNoSessionIsListedUnlessItHasLeft(t *testing.T) {
	var a activity
	a.end(typing)
	if got := len(a.withSessionless(nil)) + len(a.withSessionless([]control.Session{{ID: claude.ID}})); got != 2 {
		t.Errorf("it is in two lists %d times", got)
	}
	a.leave(claude)
	a.end(typing)
	if got := a.withSessionless(nil); len(got) > 0 {
		t.Errorf("a late step brought back %v", got)
	}
}

func TestOnlyTheUsersOwnJobsLeaveAResult(t *testing.T) {
	var a activity
	user := protocol.PanelCaller + "p"
	for _, each := range []struct {
		job  protocol.PanelJob
		want string
	}{
		{protocol.PanelJob{ID: "a", Owner: claude.ID}, "a"},
		{protocol.PanelJob{ID: "b", Owner: user}, "ab"},
		{protocol.PanelJob{ID: "a", Owner: claude.ID, Ended: true, Headline: "Done"}, "b"},
		{protocol.PanelJob{ID: "b", Owner: user, Ended: true, Headline: "Done"}, "b"},
		{protocol.PanelJob{ID: "c", Owner: user}, "c"},
	} {
		a.noteJob(each.job)
		_, jobs := a.read(nil)
		var got string
		for _, job := range jobs {
			got += job.ID
		}
		if got != each.want {
			t.Errorf("after %+v the jobs are %q, want %q", each.job, got, each.want)
		}
	}
}

// BenchmarkNotingACall measures what the panel adds to each call's path.
func BenchmarkNotingACall(b *testing.B) {
	var a activity
	for b.Loop() {
		a.begin(typing)
		a.end(typing)
	}
}
