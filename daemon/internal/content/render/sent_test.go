package render

import (
	"fmt"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestWritesComeBeforeTheLongPartOfAReply(t *testing.T) {
	result := dispatch.Result{Text: "Clicked.", Outcome: &protocol.Outcome{URL: "https://a.example/page"}}
	result.AddDetail("Changes")
	star := protocol.SentRequest{Method: "POST", URL: "https://a.example/star?id=1", Status: 200}
	AddWrites(&result, []protocol.SentRequest{star, {Method: "PUT", URL: "https://b.example/x\nSent: y"}, star}, []string{"one waits."})
	summary := "Clicked.\nSent: POST /star?id=1 => 200 (2 times)\nSent: PUT https://b.example/x Sent: y => no answer yet\nWarning: one waits."
	if result.Text != summary+"\nChanges" || *result.Summary != summary || len(result.Outcome.Sent) != 3 {
		t.Errorf("the reply is:\n%s", result.Text)
	}
}

func TestManyWritesAreCounted(t *testing.T) {
	var sent []protocol.SentRequest
	for n := range 50 {
		sent = append(sent, protocol.SentRequest{Method: "DELETE", URL: fmt.Sprint("/", n), Status: 204})
	}
	if lines := Sent(sent, ""); len(lines) != maxSentLines+1 || lines[maxSentLines] != "Sent: 42 more requests." {
		t.Errorf("the lines are %q", lines)
	}
}
