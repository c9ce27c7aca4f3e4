package script

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/protocol"
)

// reader is one kind of read. Reads are too many and too small to be steps, so they go straight to the tab,
// which applies the site rules and Pause.
type reader struct {
	toolset string
	// where says what to do first about the tab.
	where protocol.TabRequest
	read  func(r *run, ctx context.Context, tab *browser.Tab, data json.RawMessage) (any, error)
}

// decoded gives a read its argument as a typed value.
func decoded[In, Out any](read func(context.Context, *browser.Tab, In) (Out, error)) func(*run, context.Context, *browser.Tab, json.RawMessage) (any, error) {
	return func(_ *run, ctx context.Context, tab *browser.Tab, data json.RawMessage) (any, error) {
		var in In
		if err := json.Unmarshal(data, &in); err != nil {
			return nil, protocol.Errorf(protocol.CodeBadArgument, "An argument has the wrong type: %v", err)
		}
		return read(ctx, tab, in)
	}
}

var readers = map[string]reader{
	"tab":      {toolset: dispatch.SetAct},
	"select":   {toolset: dispatch.SetRead, where: protocol.TabRequest{Select: true}},
	"tabs":     {toolset: dispatch.SetRead, read: (*run).ownTabs},
	"observe":  {toolset: dispatch.SetAct, read: (*run).observe},
	"change":   {toolset: dispatch.SetAct, read: decoded(awaitChange)},
	"locate":   {toolset: dispatch.SetRead, read: decoded(locate)},
	"view":     {toolset: dispatch.SetRead, read: decoded(view)},
	"snapshot": {toolset: dispatch.SetRead, read: decoded(snapshot)},
	"requests": {toolset: dispatch.SetDebug, read: decoded(requestsSince)},
	"request":  {toolset: dispatch.SetDebug, read: decoded(requestDetail)},
}

// readAnswer always has the tab, so that the script knows its address and any dialog without asking.
type readAnswer struct {
	Tab   protocol.Tab `json:"tab"`
	Value any          `json:"value"`
}

func (r *run) may(toolset string) error {
	if !(dispatch.Tool{Toolset: toolset}).In(r.Call.Caller.Toolsets) {
		return protocol.Errorf(protocol.CodeRefused, "This needs the %q toolset, which is off for this client. Add it to --toolsets.", toolset)
	}
	return nil
}

func (r *run) read(method string, asked request) (any, error) {
	how, known := readers[method]
	if !known {
		return nil, protocol.Errorf(protocol.CodeInternal, "Scripts have no request named %.40q.", method)
	}
	if err := r.may(how.toolset); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Ctx, dispatch.CallTimeout)
	defer cancel()
	tab, err := r.deps.Browser.Open(ctx, r.Nested(ToolName, asked.Tab, nil), how.where)
	if err != nil {
		return nil, err
	}
	defer tab.Release()
	var value any
	if how.read != nil && (tab.Dialog == nil || method == "tabs") {
		if value, err = how.read(r, ctx, tab, asked.Data); err != nil {
			return nil, r.scrubbed(err)
		}
	}
	if method != "tabs" {
		r.deps.Gate.NoteRead(r.Call.Caller, tab.URL, string(asked.Data), []any{tab.URL, tab.Dialog, value})
	}
	return readAnswer{r.describe(tab), redact.ScrubAll(r.deps.Gate.Redactor, value)}, nil
}

// scrubbed masks an error, which may quote the page.
func (r *run) scrubbed(err error) error {
	clean := protocol.Errorf(protocol.CodeOf(err), "%s", r.deps.Gate.Scrub(err.Error()))
	clean.Approval = dispatch.Failure(err).Outcome.Approval
	return clean
}

// describe returns what the caller may know of a tab.
func (r *run) describe(tab *browser.Tab) protocol.Tab {
	if tab.URL != browser.Blank && !r.deps.Gate.Visible(r.Call.Caller, tab.URL) {
		return protocol.Tab{ID: tab.ID}
	}
	return redact.ScrubAll(r.deps.Gate.Redactor, tab.Tab)
}

func (r *run) ownTabs(ctx context.Context, _ *browser.Tab, _ json.RawMessage) (any, error) {
	tabs, err := r.deps.Browser.List(ctx, r.Nested(ToolName, 0, nil))
	return slices.DeleteFunc(tabs, func(tab protocol.Tab) bool { return !tab.Owned }), err
}

// observe waits for any load that has begun, and returns what has happened in the tab since the last report.
func (r *run) observe(ctx context.Context, tab *browser.Tab, _ json.RawMessage) (any, error) {
	if tab.URL == browser.Blank {
		return protocol.Outcome{}, nil
	}
	report, err := tab.Observe(ctx, protocol.Reporting{Quiet: true, SettleMs: -1, LoadMs: int(maxWait.Milliseconds())})
	if err != nil {
		return nil, err
	}
	report.Late = nil
	outcome := report.Outcome()
	r.log.noteEffects(&outcome, 0)
	r.deps.Gate.NoteFiles(r.Call.Caller, &outcome)
	return outcome, nil
}

func locate(ctx context.Context, tab *browser.Tab, asked protocol.LocatorRequest) (any, error) {
	return tab.Locate(ctx, asked)
}

func view(ctx context.Context, tab *browser.Tab, asked protocol.ViewRequest) (any, error) {
	return tab.View(ctx, asked)
}

func awaitChange(ctx context.Context, tab *browser.Tab, ms int) (any, error) {
	tab.Release()
	tab.AwaitChange(ctx, time.Duration(ms)*time.Millisecond)
	return nil, nil
}

type snapshotRequest struct {
	protocol.SnapshotRequest
	Refs bool
}

func snapshot(ctx context.Context, tab *browser.Tab, asked snapshotRequest) (string, error) {
	const mostChars = 100_000
	asked.MaxChars = mostChars
	report, err := tab.Snapshot(ctx, asked.SnapshotRequest)
	if err != nil {
		return "", err
	}
	if !asked.Refs {
		dropRefs(report.Tree)
	}
	return render.Tree(report.Tree), nil
}

// dropRefs keeps the cursors of folds.
func dropRefs(nodes []protocol.Node) {
	for i := range nodes {
		if nodes[i].More == 0 {
			nodes[i].Ref = ""
		}
		dropRefs(nodes[i].Children)
	}
}

func requestsSince(ctx context.Context, tab *browser.Tab, since int64) ([]protocol.Request, error) {
	requests, err := tab.Requests(ctx, protocol.LogRequest{All: true})
	requests = slices.DeleteFunc(requests, func(request protocol.Request) bool { return request.StartedAt < since })
	for i := range requests {
		requests[i].URL = redact.URL(requests[i].URL)
	}
	return requests, err
}

func requestDetail(ctx context.Context, tab *browser.Tab, asked protocol.LogRequest) (protocol.RequestDetail, error) {
	detail, err := tab.Request(ctx, asked)
	redact.Request(&detail)
	return detail, err
}
