package risk

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

// The facts are what the page script gave for the controls in e2e/testdata/controls, whose README says how to record them again.
func TestLabelledControls(t *testing.T) {
	for _, set := range []string{"tuning", "held-out"} {
		raw, err := os.ReadFile("testdata/" + set + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		total := map[string]int{}
		for line := range strings.Lines(string(raw)) {
			var control struct {
				Label, Action string
				Facts         protocol.Facts
			}
			if err := json.Unmarshal([]byte(line), &control); err != nil {
				t.Fatal(err)
			}
			total[control.Label]++
			if kind := judge(control.Action, &control.Facts); (kind != None) != (control.Label == "hold") {
				t.Errorf("%s: got %q for %s", set, kind, line)
			}
		}
		t.Logf("%s has %d risky controls and %d harmless ones", set, total["hold"], total["pass"])
	}
}

func judge(action string, facts *protocol.Facts) Kind {
	switch action {
	case "enter":
		return OfEnter(facts, false).Kind
	case "select":
		return OfChoice(facts).Kind
	}
	return OfPress(facts).Kind
}
