package tools

import (
	"context"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/menus"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// crowdingChars is the room that menus must take in a snapshot for the page to be read again without them.
const crowdingChars = protocol.SnapshotChars / 3

// NewMenuMemory makes a memory that forgets a caller when its session ends.
func NewMenuMemory(bus *dispatch.Bus) *menus.Memory {
	memory := &menus.Memory{}
	bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { memory.Forget(event.Caller.ID) })
	return memory
}

// foldMenus folds the menus that the caller knows in the snapshot after a navigation, and has those of
// any snapshot remembered once it is delivered.
func (d *Deps) foldMenus(ctx context.Context, call dispatch.Call, tab *browser.Tab, result dispatch.Result) dispatch.Result {
	if d.Menus == nil || !call.IsForReader() {
		return result
	}
	caller, outcome := call.Caller.ID, result.Outcome
	d.Menus.Outdate(caller, slices.Concat(outcome.LateChanges, outcome.Changes))
	if !showsPage(call, result) || result.Summary == nil {
		return result
	}
	var page *menus.Page
	if outcome.Navigated && !hasSearched(outcome) {
		page = d.Menus.Fold(caller, outcome.URL, result.Tree)
		result.Text = *result.Summary
		if freed := len(outcome.Snapshot) - len(render.Tree(page.Tree)); page.IsCut && freed > crowdingChars && readFurther(ctx, tab, &result, freed) {
			page = d.Menus.Fold(caller, outcome.URL, result.Tree)
		}
		result.Summary = nil
		result.AddDetail(render.Snapshot(page.Tree))
	} else {
		page = d.Menus.Whole(caller, outcome.URL, result.Tree)
	}
	result.Delivered = func() { d.Menus.Remember(caller, page) }
	return result
}

// readFurther replaces a result's tree with one that has more room, and adds what else happened meanwhile to its text.
func readFurther(ctx context.Context, tab *browser.Tab, result *dispatch.Result, extraChars int) bool {
	report, err := tab.Snapshot(ctx, protocol.SnapshotRequest{MaxChars: protocol.SnapshotChars + extraChars})
	if err != nil {
		return false
	}
	since, outcome := report.Outcome(), result.Outcome
	result.Text = strings.Join(append([]string{result.Text}, render.Effects(&since)...), "\n")
	outcome.NewTabs, outcome.Downloads = append(outcome.NewTabs, since.NewTabs...), append(outcome.Downloads, since.Downloads...)
	outcome.Dialog = since.Dialog
	if len(report.Tree) == 0 || report.URL != outcome.URL {
		return false
	}
	result.Tree, outcome.Snapshot = report.Tree, since.Snapshot
	return true
}

// showsPage is true for a reply with a plain snapshot of the page, and not of a part of it.
func showsPage(call dispatch.Call, result dispatch.Result) bool {
	return len(result.Tree) > 0 && call.Tool != "browser_find" && (call.Tool != "browser_snapshot" || asksForPage(call))
}

func asksForPage(call dispatch.Call) bool {
	return call.Tool == "browser_snapshot" && !slices.ContainsFunc([]string{"target", "cursor", "depth", "boxes", "filename"}, func(name string) bool {
		value := call.Arguments[name]
		return value != nil && value != "" && value != false
	})
}

func hasSearched(outcome *protocol.Outcome) bool {
	return outcome.SearchPerformed != nil && *outcome.SearchPerformed
}
