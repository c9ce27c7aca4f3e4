package mcp

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func TestAnOversizedMessageIsRefusedUnderItsOwnID(t *testing.T) {
	params := `"params":{"id":1,"text":"` + strings.Repeat("x", MaxMessageBytes) + `","id":2}`
	for message, want := range map[string]any{
		`{"jsonrpc":"2.0","id":7,"method":"tools/call",` + params + `}`:       7.0,
		`{"method":"tools/call",` + params + `,"jsonrpc":"2.0","id":"a-1"}`:   "a-1",
		`{"method":"tools/call",` + params + `, "id": 0, "jsonrpc": "2.0"}  `: 0.0,
		`{"jsonrpc":"2.0","method":"notice",` + params + `}`:                  nil,
	} {
		var refusals strings.Builder
		passed, err := io.ReadAll(newMessageReader(strings.NewReader("\uFEFF{}\r\n\r\n"+message+"\n[]"), &refusals))
		if err != nil || string(passed) != "{}\r\n[]" {
			t.Errorf("passed on %.40q, %v", passed, err)
		}
		var refusal struct {
			ID    any
			Error struct{ Message string }
		}
		if err := json.Unmarshal([]byte(refusals.String()), &refusal); err != nil || refusal.ID != want || !strings.Contains(refusal.Error.Message, "4 MiB") {
			t.Errorf("refused with %q; want the id %v", &refusals, want)
		}
	}
}

func FuzzRefusalIsJSON(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":12,`), []byte(`},"id":"a"}`))
	f.Fuzz(func(t *testing.T, head, tail []byte) {
		if refusal := tooLarge(requestID(head, tail)); !json.Valid([]byte(refusal)) {
			t.Fatal(refusal)
		}
	})
}
