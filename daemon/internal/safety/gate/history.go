package gate

import (
	"cmp"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	theUser  = history.User
	resultOK = "ok"
	// maxRecordedURL keeps one long address from rotating the rest of the history away.
	maxRecordedURL  = 500
	maxRecordedSent = 20
)

// historyNote is what the gate knows about a call that its outcome does not say.
type historyNote struct{ action, url, approval, by string }

// noteForHistory keeps the last thing judged in a call, except that an action that needed approval is replaced only by another such.
func (g *Gate) noteForHistory(call dispatch.Call, c historyNote) {
	if call.ID == "" {
		return
	}
	if earlier, ok := g.notes.Load(call.ID); !ok || earlier.(historyNote).by == "" || c.by != "" || c.approval != "" {
		g.notes.Store(call.ID, c)
	}
}

func (g *Gate) recordCall(event dispatch.Event) {
	noted, _ := g.notes.LoadAndDelete(event.Call.ID)
	c, _ := noted.(historyNote)
	outcome := event.Result.Outcome
	result := resultOK
	if event.Result.IsError {
		result = cmp.Or(string(outcome.Code), "failed")
		if outcome.Approval != nil {
			result = string(outcome.Approval.Status)
		}
	}
	// After a refused navigation, the outcome has the address at which the tab stayed.
	asked, _ := event.Call.Arguments["url"].(string)
	g.record(history.Entry{
		Client: event.Caller.Name, Caller: event.Caller.ID, Tool: render.Clip(event.Call.Tool, maxName),
		Action: c.action, URL: cmp.Or(c.url, asked, outcome.URL), Result: result, Approval: c.approval, By: c.by, Sent: ownSent(outcome),
	})
}

// ownSent leaves out the writes of a batch or a script, whose steps have their own entries.
func ownSent(outcome *protocol.Outcome) []protocol.SentRequest {
	if slices.ContainsFunc(outcome.Steps, func(step protocol.Outcome) bool { return len(step.Sent) > 0 }) {
		return nil
	}
	return outcome.Sent
}

func (g *Gate) record(entry history.Entry) {
	entry.Sent = slices.Clone(entry.Sent[:min(len(entry.Sent), maxRecordedSent)])
	for at := range entry.Sent {
		entry.Sent[at].URL = render.Clip(entry.Sent[at].URL, maxRecordedURL)
	}
	entry.Action, entry.URL = g.Scrub(entry.Action), render.Clip(g.Redactor.ScrubAddress(entry.URL), maxRecordedURL)
	g.History.Add(entry)
}
