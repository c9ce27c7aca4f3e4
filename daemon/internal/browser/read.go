package browser

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func read[Out any](ctx context.Context, t *Tab, method protocol.Method, in any) (Out, error) {
	var out Out
	if err := t.Admit(ctx); err != nil {
		return out, err
	}
	err := t.request(ctx, method, in, &out)
	return out, err
}

func (t *Tab) readReport(ctx context.Context, method protocol.Method, in any) (*render.Report, error) {
	if err := t.Admit(ctx); err != nil {
		return nil, err
	}
	return t.report(ctx, method, in)
}

// Snapshot returns the accessibility tree in Report.Tree.
func (t *Tab) Snapshot(ctx context.Context, request protocol.SnapshotRequest) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodSnapshot, request)
}

// Find returns the matches, each with its row, in Report.Tree.
func (t *Tab) Find(ctx context.Context, request protocol.FindRequest) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodFind, request)
}

// Wait waits, and reports what changed meanwhile.
func (t *Tab) Wait(ctx context.Context, wait protocol.Wait) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodWait, wait)
}

// Observe lets the page settle, and reports the changes that quiet actions deferred.
func (t *Tab) Observe(ctx context.Context, reporting protocol.Reporting) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodAct, protocol.Action{Kind: protocol.ActObserve, Reporting: reporting})
}

// KeepWaiting waits up to limit for the page to do anything more, and then observes it. The report's open and
// failed requests include those of the last action.
func (t *Tab) KeepWaiting(ctx context.Context, limit time.Duration, reporting protocol.Reporting) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodAct, protocol.Action{Kind: protocol.ActObserve, AwaitMs: int(max(limit.Milliseconds(), 1)), Reporting: reporting})
}

// PDF prints the page into Report.Printed.
func (t *Tab) PDF(ctx context.Context) (*render.Report, error) {
	return t.readReport(ctx, protocol.MethodPDF, nil)
}

// Emulate changes the viewport or the media features.
func (t *Tab) Emulate(ctx context.Context, emulation protocol.Emulation) (*render.Report, error) {
	if !t.Owned {
		return nil, protocol.Errorf(protocol.CodeRefused, "This is the user's tab, so its size and media stay as they are. Open the page with browser_tabs and action \"new\".")
	}
	return t.readReport(ctx, protocol.MethodEmulate, emulation)
}

// Screenshot takes a picture.
func (t *Tab) Screenshot(ctx context.Context, request protocol.ScreenshotRequest) (protocol.Screenshot, error) {
	return read[protocol.Screenshot](ctx, t, protocol.MethodScreenshot, request)
}

// Console returns the tab's console log.
func (t *Tab) Console(ctx context.Context, request protocol.LogRequest) ([]protocol.ConsoleMessage, error) {
	return read[[]protocol.ConsoleMessage](ctx, t, protocol.MethodConsole, request)
}

// Requests returns the tab's network log.
func (t *Tab) Requests(ctx context.Context, request protocol.LogRequest) ([]protocol.Request, error) {
	return read[[]protocol.Request](ctx, t, protocol.MethodRequests, request)
}

// Request returns one entry of the network log in full.
func (t *Tab) Request(ctx context.Context, request protocol.LogRequest) (protocol.RequestDetail, error) {
	return read[protocol.RequestDetail](ctx, t, protocol.MethodRequest, request)
}

// Locate reads from the elements that a locator matches.
func (t *Tab) Locate(ctx context.Context, request protocol.LocatorRequest) (protocol.LocatorAnswer, error) {
	return read[protocol.LocatorAnswer](ctx, t, protocol.MethodLocate, request)
}

// View opens, reads from or closes a read-only view of a frame's DOM.
func (t *Tab) View(ctx context.Context, request protocol.ViewRequest) (protocol.ViewAnswer, error) {
	return read[protocol.ViewAnswer](ctx, t, protocol.MethodView, request)
}

// Resolve returns the page's facts about a target.
func (t *Tab) Resolve(ctx context.Context, request protocol.ResolveRequest) (*protocol.Facts, error) {
	request.Locator = t.call.WantsTree || t.service.settings().Tasks.Record
	facts, err := read[protocol.Facts](ctx, t, protocol.MethodResolve, request)
	event := dispatch.Event{Name: dispatch.EventElementFound, Caller: t.call.Caller, Data: map[string]any{"target": request.Target, "url": t.URL}}
	switch protocol.CodeOf(err) {
	case "":
		t.service.bus.Emit(event)
		return &facts, nil
	case protocol.CodeNotFound, protocol.CodeGone:
		event.Name = dispatch.EventElementNotFound
		t.service.bus.Emit(event)
	}
	return nil, err
}
