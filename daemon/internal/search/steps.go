package search

import (
	"context"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// actionSettle bounds the wait for what one action caused. Results get the rest of Request.Wait afterwards.
	actionSettle = 3 * time.Second
	// noSettle returns as soon as the input is delivered.
	noSettle = -time.Millisecond
	// waitSlice bounds one wait for a change, because the worker does not see the changes in other frames.
	waitSlice    = 400 * time.Millisecond
	maxRedirects = 3
)

// timeLeft is how long the search may go on and still leave time for the reply.
func timeLeft(ctx context.Context) time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return dispatch.CallTimeout
	}
	return time.Until(deadline) - replyReserve
}

// quietly reports nothing but facts, and keeps both waits within the call's time.
func quietly(ctx context.Context, settle, load time.Duration) protocol.Reporting {
	left := max(timeLeft(ctx), time.Second)
	return protocol.Reporting{Quiet: true, SettleMs: int(min(settle, left).Milliseconds()), LoadMs: int(min(load, left).Milliseconds())}
}

// forResults is the reporting of an action that should bring results.
func (r *run) forResults(ctx context.Context) protocol.Reporting {
	if r.NoWait {
		return quietly(ctx, time.Millisecond, r.Wait)
	}
	return quietly(ctx, min(actionSettle, r.Wait), r.Wait)
}

func (r *run) open(ctx context.Context, address string, settle time.Duration) error {
	return r.navigate(ctx, protocol.Navigation{URL: address, Reporting: quietly(ctx, settle, 0)})
}

func (r *run) navigate(ctx context.Context, navigation protocol.Navigation) error {
	r.noteLoad()
	return r.note(r.tab.Navigate(ctx, navigation))
}

func (r *run) act(ctx context.Context, action protocol.Action) error {
	report, err := r.tab.Act(ctx, action)
	r.wasJudged = r.wasJudged || err != nil || report.Approval != nil
	return r.note(report, err)
}

// note keeps what an action's report says about the tab.
func (r *run) note(report *render.Report, err error) error {
	r.page = nil
	if protocol.CodeOf(err) == protocol.CodeLoadFailed || err == nil && report.Status != 0 {
		r.noteLoad()
	}
	if err != nil {
		return err
	}
	r.last = report
	if report.Navigated {
		r.moved, r.status = true, report.Status
	}
	return nil
}

func (r *run) noteLoad() {
	r.moved = true
	r.loads++
}

// interruption is the failure for a tab in which nothing more can be done.
func (r *run) interruption() error {
	if r.tab.Dialog != nil {
		return &failure{reason: "The page opened a dialog, which must be answered first.", final: true}
	}
	return nil
}

// refusedByPage reports whether an action failed on the page's account, so that another way may still work.
// A refusal of the gate, a pause and a lost link are not of this kind: they end the call.
func refusedByPage(err error) bool {
	switch protocol.CodeOf(err) {
	case protocol.CodeNotFound, protocol.CodeAmbiguous, protocol.CodeGone, protocol.CodeChanged, protocol.CodeHidden,
		protocol.CodeCovered, protocol.CodeDisabled, protocol.CodeNotReached,
		protocol.CodeLoadFailed, protocol.CodeUnreadable, protocol.CodeTimeout:
		return true
	default:
		return false
	}
}

// replaced reports whether an element failed because the page has drawn it anew.
func replaced(err error) bool {
	code := protocol.CodeOf(err)
	return code == protocol.CodeGone || code == protocol.CodeChanged || code == protocol.CodeHidden || code == protocol.CodeNotReached
}

func (r *run) isBusy() bool { return len(r.last.Busy) > 0 }

// keepWaiting has the worker go on waiting for what the last action caused, or for any change of the page.
func (r *run) keepWaiting(ctx context.Context, limit time.Duration) error {
	before, slice := r.last, min(limit, waitSlice)
	// Settling gets a whole slice even at the end of a wait, or it would always find the page busy.
	err := r.note(r.tab.KeepWaiting(ctx, slice, quietly(ctx, waitSlice, max(limit, time.Second))))
	if protocol.CodeOf(err) == protocol.CodeGone {
		return r.awaitNavigation(ctx)
	}
	if err != nil || r.last.Status != 0 {
		return err
	}
	r.last.PageErrors = append(before.PageErrors, r.last.PageErrors...)
	r.last.Downloads = append(before.Downloads, r.last.Downloads...)
	r.last.Warnings = slices.Compact(append(before.Warnings, r.last.Warnings...))
	if len(before.Busy) == 0 {
		// A request that an idle page starts by itself, such as a long poll, is not the search's.
		r.last.Busy = slices.DeleteFunc(r.last.Busy, func(work protocol.PendingWork) bool {
			return work.Kind == protocol.WorkRequest && !hasQuery(work.Request.URL, r.Query)
		})
	}
	return nil
}

// awaitNavigation waits for a navigation that the page began by itself.
func (r *run) awaitNavigation(ctx context.Context) error {
	r.noteLoad()
	return r.note(r.tab.Observe(ctx, r.forResults(ctx)))
}

// askPage asks the top frame, and the others too unless its answer is enough: a page may have dozens of
// advertisements. It asks again if the page redirects meanwhile.
func askPage[Value any](ctx context.Context, r *run, query protocol.BoundQuery[Value], enough func(top browser.Frame[Value]) bool) ([]browser.Frame[Value], error) {
	for redirects := 0; ; {
		frames, err := browser.AskFrames(ctx, r.tab, query)
		if err == nil && len(frames) == 0 {
			err = protocol.Errorf(protocol.CodeGone, "The page kept changing its address.")
		}
		switch {
		case err == nil && !query.AllFrames && !enough(frames[0]):
			query.AllFrames = true
		case protocol.CodeOf(err) == protocol.CodeGone && redirects < maxRedirects:
			redirects++
			if err := r.awaitNavigation(ctx); err != nil {
				return nil, err
			}
		default:
			return frames, err
		}
	}
}

// Name words an element for a reply, without its ref, which a search outdates.
func Name(element protocol.Element) string {
	if element.Name == "" {
		return element.Role
	}
	return element.Role + " " + render.Quote(element.Name)
}
