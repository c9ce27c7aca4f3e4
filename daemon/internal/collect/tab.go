package collect

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// readyWait is how long a click waits for a control that is covered or switched off while a page loads.
const readyWait = 5 * time.Second

// listTab is the page of a real tab. Its clicks and scrolls are ordinary calls, so the gate judges them.
type listTab struct {
	job    *job.Job
	deps   *tools.Deps
	target string
	// request goes with every reading. Once the list is found, it names the list's kind.
	request protocol.ListRequest
	inFrame bool
	// latest describes the tab, and has its address only if the caller may know it.
	latest protocol.Tab
}

func (t *listTab) locked(work func(context.Context, *browser.Tab) error) error {
	return t.job.UntilAnswered(func() error {
		ctx, cancel := context.WithTimeout(t.job.Ctx, dispatch.CallTimeout)
		defer cancel()
		tab, err := t.deps.Browser.Open(ctx, t.job.Nested(ToolName, t.latest.ID, nil), protocol.TabRequest{})
		if err != nil {
			return err
		}
		defer tab.Release()
		if t.latest = (protocol.Tab{ID: tab.ID}); t.deps.Gate.Visible(t.job.Call.Caller, tab.URL) {
			t.latest = tab.Tab
		}
		return work(ctx, tab)
	})
}

func (t *listTab) read(most int) (part protocol.ListPart, err error) {
	err = t.locked(func(ctx context.Context, tab *browser.Tab) error {
		request, target := t.request, ""
		if request.Max = most; request.Like == nil {
			target = t.target
		}
		found, err := tools.ReadList(ctx, tab, target, request, request.Like == nil || t.inFrame)
		if part = found.Answer; part.Kind != nil {
			t.request.Like, t.inFrame = part.Kind, found.Host != ""
		}
		part.Rows = redact.ScrubAll(t.deps.Gate.Redactor, part.Rows)
		return err
	})
	return part, err
}

func (t *listTab) rewind(ref string) error {
	t.request.Collection += " again"
	_, err := t.scroll(ref, "top", 0)
	return err
}

func (t *listTab) scroll(ref, direction string, pixels int) (*protocol.Outcome, error) {
	arguments := map[string]any{"target": ref, "direction": direction}
	if pixels > 0 {
		arguments["amount"] = float64(pixels)
	}
	return t.step("browser_scroll", arguments)
}

func (t *listTab) click(ref string) (*protocol.Outcome, error) {
	return t.step("browser_click", map[string]any{"target": ref})
}

func (t *listTab) step(tool string, arguments map[string]any) (outcome *protocol.Outcome, err error) {
	err = t.job.UntilAnswered(func() error {
		call := t.job.Nested(tool, t.latest.ID, arguments)
		call.Step.Quiet, call.Step.Wait, call.WantsTree = true, readyWait, false
		result := t.deps.Dispatcher.Call(t.job.Ctx, call)
		if outcome = result.Outcome; result.IsError {
			return &protocol.Error{Code: outcome.Code, Message: result.Text, Approval: outcome.Approval}
		}
		return nil
	})
	return outcome, err
}

func (t *listTab) awaitChange(limit time.Duration) time.Duration {
	started := time.Now()
	// If the tab cannot be opened, the next reading says why.
	_ = t.locked(func(ctx context.Context, tab *browser.Tab) error {
		tab.Release()
		tab.AwaitChange(ctx, limit)
		return nil
	})
	return time.Since(started)
}

// dropDiff forgets what the steps changed, so that the caller's next action is not blamed for it.
func (t *listTab) dropDiff() {
	_ = t.locked(func(ctx context.Context, tab *browser.Tab) error {
		_, err := browser.Ask(ctx, tab, protocol.AskDropDiff.With(protocol.NoArgs{}))
		return err
	})
}
