package browser

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/protocol"
)

// answerMargin is the part of a call's time that the extension leaves for the way back.
const answerMargin = 400 * time.Millisecond

// Blank is the address of a tab that has no page yet.
const Blank = "about:blank"

// Tab is one call's lock on one tab. Its embedded description follows the tab's navigations.
type Tab struct {
	protocol.Tab
	service *Service
	link    bridge.Link
	call    dispatch.Call
	unlock  func()
	// hasActed is true once the call may have had an effect, or has used an approval.
	hasActed bool
	// sent lists the call's writes so far.
	sent []protocol.SentRequest
	// step names the step that is running, and resumed is one that an earlier call began and this one has finished.
	step      string
	resumed   resumedStep
	isInSteps bool
}

// Release unlocks the tab. It may be called more than once.
func (t *Tab) Release() { t.unlock() }

// Refresh reads the tab's description again.
func (t *Tab) Refresh(ctx context.Context) error {
	return t.describe(ctx, protocol.TabRequest{})
}

// Follow moves the lock to another of the caller's tabs, and makes that the current one.
func (t *Tab) Follow(ctx context.Context, id int) error {
	t.unlock()
	unlock, _, err := t.service.queues.join(ctx, queueKey{t.link.ID(), id})
	if err != nil {
		return err
	}
	t.ID, t.unlock = id, unlock
	return t.describe(ctx, protocol.TabRequest{Select: true})
}

// BeginHandover offers the tab to the user. Once they go to it, it is closed to every caller until the handover ends.
func (t *Tab) BeginHandover(ctx context.Context) error {
	return t.request(ctx, protocol.MethodShow, protocol.Show{Front: true}, nil)
}

// EndHandover takes the tab back, and reports whether the handover had ended because the login was gone.
func (t *Tab) EndHandover(ctx context.Context) (loginGone bool) {
	var shown protocol.Shown
	// The handover is over even if the user has closed the tab.
	_ = t.request(ctx, protocol.MethodShow, protocol.Show{}, &shown)
	return shown.LoginGone
}

// Admit asks the gate whether the caller may see the page that the tab shows.
func (t *Tab) Admit(ctx context.Context) error {
	if t.URL == Blank {
		return nil
	}
	return t.service.gate.Admit(ctx, t.call, t.URL)
}

func (t *Tab) describe(ctx context.Context, request protocol.TabRequest) error {
	var now protocol.Tab
	err := t.request(ctx, protocol.MethodTab, request, &now)
	if err == nil {
		t.Tab = now
	}
	return err
}

func (t *Tab) request(ctx context.Context, method protocol.Method, in, out any) error {
	left := dispatch.CallTimeout
	if deadline, ok := ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	if ctx.Err() != nil {
		return protocol.Errorf(protocol.CodeTimeout, "The call was cancelled or ran out of time before its next step, which was not sent.")
	}
	return t.link.Request(ctx, method, &protocol.Scope{
		Caller:       t.call.Caller.ID,
		Client:       t.call.Caller.Name,
		Tab:          t.ID,
		TimeoutMs:    int(max(left-answerMargin, left/2).Milliseconds()),
		Sites:        t.service.gate.Rules(t.call.Caller),
		Writes:       t.service.gate.WriteRules(t.call.Caller),
		IdleDetachMs: int(t.service.settings().IdleDetach.Milliseconds()),
		Events:       t.service.bus.Wanted(),
	}, in, out)
}

// hideIfRefused blanks the description of a tab that the caller may not see.
func (t *Tab) hideIfRefused(other *protocol.Tab) {
	if other.URL != Blank && !t.service.gate.Visible(t.call.Caller, other.URL) {
		other.URL, other.Title, other.Dialog = "", "", nil
	}
}

// report sends a request whose answer is a Report, and withholds it if the tab ended up where the caller may not look.
func (t *Tab) report(ctx context.Context, method protocol.Method, in any) (*render.Report, error) {
	var report render.Report
	if err := t.request(ctx, method, in, &report.PageReport); err != nil {
		return nil, err
	}
	for i, message := range report.PageErrors {
		report.PageErrors[i] = t.service.gate.ScrubLog(message)
	}
	t.noteSent(&report)
	for i := range report.NewTabs {
		t.hideIfRefused(&report.NewTabs[i])
	}
	if report.ReturnedTo != nil {
		t.hideIfRefused(report.ReturnedTo)
	}
	if report.Closed {
		return &report, nil
	}
	moved := report.URL != t.URL
	t.URL, t.Title, t.Dialog = report.URL, report.Title, report.Dialog
	if moved || !t.service.gate.Visible(t.call.Caller, t.URL) {
		if err := t.Admit(ctx); err != nil {
			return nil, withheld(method, err)
		}
	}
	return &report, nil
}

// withheld keeps a refusal to show the result from reading as if the action had not happened.
func withheld(method protocol.Method, refusal error) error {
	if method != protocol.MethodAct && method != protocol.MethodSendHeld {
		return refusal
	}
	return protocol.Errorf(protocol.CodeRefused, "The action was done, so do not repeat it. It led to a page that cannot be shown yet; browser_snapshot tries again. %v", refusal)
}
