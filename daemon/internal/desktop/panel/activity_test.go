package panel

import (
	"fmt"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

var typing = dispatch.Event{
	Caller: dispatch.Caller{Name: "claude-ai"},
	Call:   &dispatch.Call{ID: "1", Tool: "browser_type", Arguments: map[string]any{"text": "private"}},
	Result: &dispatch.Result{Text: "private", Outcome: &protocol.Outcome{
		URL: "https://user:private@shop.example/?q=private", Value: new("private"), Element: &protocol.Element{Name: "Gift\nnote"},
	}},
}

func TestOnlyTheLatestActionsAreKeptAndNothingTyped(t *testing.T) {
	a := activity{running: map[string]bool{}}
	for range 2 * maxActions {
		a.begin(typing)
		a.end(typing)
	}
	_, recent := a.read()
	got := fmt.Sprintln(len(recent), len(a.running), recent[0].Client, recent[0].Text, recent[0].Site)
	if want := "20 0 Claude Desktop type “Gift note” shop.example\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// BenchmarkNotingACall measures what the panel adds to each call's path.
func BenchmarkNotingACall(b *testing.B) {
	a := activity{running: map[string]bool{}}
	for b.Loop() {
		a.begin(typing)
		a.end(typing)
	}
}
