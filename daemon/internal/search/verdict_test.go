package search

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestVerdicts(t *testing.T) {
	var cases []struct {
		Name      string
		Observed  protocol.SearchObservation
		Context   evidence
		Responded bool
	}
	raw, err := os.ReadFile("testdata/verdicts.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(raw, &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		if got := responds(c.Observed, c.Context); got != c.Responded {
			t.Errorf("%s: responded is %v", c.Name, got)
		}
	}
}

func TestOnlyARequestThatWasOpenCountsAsFailedSince(t *testing.T) {
	busy := []protocol.PendingWork{{Kind: protocol.WorkRequest, Request: protocol.Request{Index: 2}}, {Kind: protocol.WorkTimers}}
	failed := failedAmong(busy, []protocol.Request{{Index: 0, Status: 500}, {Index: 1, URL: "/find", Status: 500}, {Index: 2, URL: "/find", Status: 503}})
	if len(failed) != 1 || failed[0].Index != 2 {
		t.Errorf("got %+v", failed)
	}
}
