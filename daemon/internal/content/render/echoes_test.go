package render

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestADiffDoesNotRepeatTheValue(t *testing.T) {
	for _, c := range []struct {
		name, value string
		now         protocol.Node
		isShown     bool
	}{
		{"the same value", "a\n b", protocol.Node{Ref: "e1", Text: "a b"}, false},
		{"a long value", "a b c", protocol.Node{Ref: "e1", Text: "a b…"}, false},
		{"a value that changed afterwards", "a", protocol.Node{Ref: "e1"}, true},
		{"a new state", "a", protocol.Node{Ref: "e1", Text: "a", States: []string{"invalid"}}, true},
		{"a new ref", "a", protocol.Node{Ref: "e2", Text: "a"}, true},
	} {
		c.now.Role = "textbox"
		reply := Reply("Typed.", &Report{PageReport: protocol.PageReport{
			Element: &protocol.Element{Role: "textbox", Ref: "e1"}, Value: &c.value, Compared: true,
			Diff: []protocol.Change{{Node: protocol.Node{Role: "textbox", Text: "old"}}, {Added: true, Node: c.now}},
		}})
		if strings.Contains(reply.Text, "+ textbox") != c.isShown || !c.isShown && reply.Text != "Typed." || len(reply.Outcome.Changes) != 2 {
			t.Errorf("%s: %s\n%q", c.name, reply.Text, reply.Outcome.Changes)
		}
	}
}
