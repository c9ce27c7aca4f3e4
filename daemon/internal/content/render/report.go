package render

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/pillion-mcp/pillion/protocol"
)

// Report is everything that one call found out: the page's report, and what the daemon adds to it.
type Report struct {
	protocol.PageReport
	protocol.Search
	Approval    *protocol.ApprovalState
	Destination *protocol.Element
	// PDF is the path at which Printed was saved, and File that of any other output.
	PDF, File string
	Steps     []protocol.Outcome
}

// AsksBeforeLeaving is true while the page's leave-page dialog keeps the tab where it is.
func (r *Report) AsksBeforeLeaving() bool { return r.Dialog != nil && r.Dialog.Type == "beforeunload" }

// Outcome turns a report into the public form of the same facts.
func (r *Report) Outcome() protocol.Outcome {
	warnings := slices.Clip(r.Warnings)
	if r.Differs && r.Value != nil {
		warnings = append([]string{Differs(r)}, warnings...)
	}
	if r.Status >= http.StatusBadRequest {
		warnings = append(warnings, "the server answered HTTP "+status(r.Status)+".")
	}
	return protocol.Outcome{
		Success: true, URL: r.URL, Title: r.Title, Tab: r.Tab, Warnings: warnings, Approval: r.Approval,
		Element: r.Element, Destination: r.Destination, Point: r.Point, Focused: r.Focused,
		Submitted: r.Submitted, Value: r.Value, Sensitive: r.Sensitive,
		Unverified: r.Unverified, Replaced: r.Replaced, Selected: r.Selected, Dragged: r.Dragged,
		Navigated: r.Navigated, Status: r.Status, Snapshot: Tree(r.Tree),
		Changes: Diff(r.Diff, r.Omitted), LateChanges: Diff(r.Late, 0), Suggestions: r.Suggestions, Scrolled: r.Scrolled,
		NewTabs: r.NewTabs, ReturnedTo: r.ReturnedTo, Closed: r.Closed, Dialog: r.Dialog,
		Downloads: r.Downloads, FileChooser: r.FileChooser, PDF: r.PDF, File: r.File, Copied: r.Copied,
		Invalid: r.Invalid, PageErrors: r.PageErrors, FailedRequests: r.FailedRequests,
		Busy: busy(r.Busy), NeedsUser: r.NeedsUser, Search: r.Search, Data: r.Data, Steps: r.Steps, Message: r.message(), PageTools: r.PageTools,
	}
}

func (r *Report) message() (text string) {
	var visit func(node protocol.Node, inMessage bool)
	visit = func(node protocol.Node, inMessage bool) {
		inMessage = inMessage || node.Role == "alert" || node.Role == "status"
		if inMessage && node.Text != "" {
			text = node.Text
			return
		}
		for _, child := range node.Children {
			visit(child, inMessage)
		}
	}
	for _, change := range r.Diff {
		if change.Added {
			visit(change.Node, false)
		}
	}
	return text
}

// busy words the first few pieces of unfinished work, each once.
func busy(pending []protocol.PendingWork) (lines []string) {
	const most = 5
	for _, work := range pending {
		if line := pendingWork(work); len(lines) < most && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func pendingWork(work protocol.PendingWork) string {
	switch work.Kind {
	case protocol.WorkScript:
		return "a slow script, which keeps the page from answering"
	case protocol.WorkTimers:
		return "the page's timers"
	case protocol.WorkLongTimer:
		return "a timer of over 1 s, which the action set"
	case protocol.WorkLoad:
		if work.URL == "" {
			return "loading a page"
		}
		return "loading " + work.URL
	}
	address, err := url.Parse(work.Request.URL)
	if err != nil {
		return work.Request.Method + " " + Clip(work.Request.URL, 120)
	}
	origin := ""
	if !work.SameOrigin {
		origin = address.Scheme + "://" + address.Host
	}
	return work.Request.Method + " " + origin + Clip(address.EscapedPath(), 120)
}
