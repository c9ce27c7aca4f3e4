package tools

import (
	"context"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxExtractedRecords bounds the results that one extraction reads.
const maxExtractedRecords = 200

// scopeOf returns the ref of a target, or "" for none.
func scopeOf(ctx context.Context, tab *browser.Tab, target string) (string, error) {
	if target == "" {
		return "", nil
	}
	facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: target})
	if err != nil {
		return "", err
	}
	return facts.Ref, nil
}

// ReadList reads the list in a target. With none, it reads the top frame's, or with anyFrame the best of all frames.
func ReadList(ctx context.Context, tab *browser.Tab, target string, request protocol.ListRequest, anyFrame bool) (best browser.Frame[protocol.ListPart], err error) {
	if request.Scope, err = scopeOf(ctx, tab, target); err != nil {
		return best, err
	}
	query := protocol.AskList.With(request).InFrameOf(request.Scope)
	query.AllFrames = anyFrame && target == ""
	frames, err := browser.AskFrames(ctx, tab, query)
	for i, frame := range frames {
		if i == 0 || frame.Answer.Kind != nil && (best.Answer.Kind == nil || frame.Answer.Score > best.Answer.Score) {
			best = frame
		}
	}
	return best, err
}

func (e *extraction) results(ctx context.Context, key, selector string) (any, error) {
	frame, err := ReadList(ctx, e.tab, selector, protocol.ListRequest{Max: maxExtractedRecords}, true)
	list, found := frame.Answer, []protocol.Record{}
	for _, row := range list.Rows {
		if row.Record != nil {
			found = append(found, *row.Record)
		}
	}
	switch isVirtual := list.Scroll != nil && (list.Scroll.UndrawnAbove || list.Scroll.UndrawnBelow); {
	case len(found) == 0:
		e.note(key, "no list of results was found.")
	case list.Total > len(found):
		e.notePart(key, protocol.PartialTable{Drawn: len(found), Total: list.Total})
	case list.Unread || isVirtual:
		e.notePart(key, protocol.PartialTable{Drawn: len(found)})
	}
	return found, err
}

// notePartialTables warns if one of the extracted tables is a window on a longer one.
func (e *extraction) notePartialTables(ctx context.Context, key, selector string) error {
	scope, err := scopeOf(ctx, e.tab, selector)
	if err != nil {
		return err
	}
	query := protocol.AskPartialTables.With(scope).InFrameOf(scope)
	query.AllFrames = scope == ""
	frames, err := browser.AskFrames(ctx, e.tab, query)
	for _, frame := range frames {
		for _, table := range slices.Compact(frame.Answer) {
			e.notePart(key, table)
		}
	}
	return err
}

func (e *extraction) notePart(key string, part protocol.PartialTable) {
	if part.Total == 0 {
		e.note(key, "a list has more rows than the %d that were read. Use browser_collect for all of them.", part.Drawn)
		return
	}
	e.note(key, "only %d of a list's %d rows were read. Use browser_collect for all of them.", part.Drawn, part.Total)
}
