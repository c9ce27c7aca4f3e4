package browser

import (
	"context"
	"encoding/json"
	"slices"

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

func (t *Tab) look(ctx context.Context, method protocol.Method, in any) (*protocol.Report, error) {
	if err := t.Admit(ctx); err != nil {
		return nil, err
	}
	return t.report(ctx, method, in)
}

// Snapshot returns the accessibility tree in Report.Tree.
func (t *Tab) Snapshot(ctx context.Context, request protocol.SnapshotRequest) (*protocol.Report, error) {
	return t.look(ctx, protocol.MethodSnapshot, request)
}

// Find returns the matches, each with its row, in Report.Tree.
func (t *Tab) Find(ctx context.Context, request protocol.FindRequest) (*protocol.Report, error) {
	return t.look(ctx, protocol.MethodFind, request)
}

// Wait waits, and reports what changed meanwhile.
func (t *Tab) Wait(ctx context.Context, wait protocol.Wait) (*protocol.Report, error) {
	return t.look(ctx, protocol.MethodWait, wait)
}

// Observe lets the page settle, and reports the changes that quiet actions left owing.
func (t *Tab) Observe(ctx context.Context, reporting protocol.Reporting) (*protocol.Report, error) {
	return t.look(ctx, protocol.MethodAct, protocol.Action{Kind: protocol.ActObserve, Reporting: reporting})
}

// PDF prints the page into Report.Printed.
func (t *Tab) PDF(ctx context.Context) (*protocol.Report, error) {
	return t.look(ctx, protocol.MethodPDF, nil)
}

// Emulate changes the viewport or the media features.
func (t *Tab) Emulate(ctx context.Context, emulation protocol.Emulation) (*protocol.Report, error) {
	if !t.Owned {
		return nil, protocol.Errorf(protocol.CodeRefused, "This is the user's tab, so its size and media stay as they are. Open the page with browser_tabs and action \"new\".")
	}
	return t.look(ctx, protocol.MethodEmulate, emulation)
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

// Resolve returns the page's facts about a target.
func (t *Tab) Resolve(ctx context.Context, request protocol.ResolveRequest) (*protocol.Facts, error) {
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

// Query calls a read-only function of the page script in one frame or all.
func (t *Tab) Query(ctx context.Context, query protocol.Query) ([]protocol.FrameAnswer, error) {
	answers, err := read[[]protocol.FrameAnswer](ctx, t, protocol.MethodQuery, query)
	return slices.DeleteFunc(answers, func(answer protocol.FrameAnswer) bool { return len(answer.Value) == 0 }), err
}

// Ask is Query for one frame, with the answer decoded.
func Ask[Out any](ctx context.Context, t *Tab, query protocol.Query) (Out, error) {
	var out Out
	answers, err := t.Query(ctx, query)
	if err != nil || len(answers) == 0 {
		return out, err
	}
	err = json.Unmarshal(answers[0].Value, &out)
	return out, err
}

// Text returns the visible text of the page and its frames.
func (t *Tab) Text(ctx context.Context) (string, error) {
	answers, err := t.Query(ctx, protocol.Query{Name: "text", AllFrames: true})
	all := ""
	for _, answer := range answers {
		var text string
		if json.Unmarshal(answer.Value, &text) == nil {
			all += text + "\n"
		}
	}
	return all, err
}
