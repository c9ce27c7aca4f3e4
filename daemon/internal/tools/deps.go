// Package tools holds the built-in tools. A handler states facts; the render package words them.
package tools

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/menus"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

// Deps is what the tools work with. The zero value is enough to list them.
type Deps struct {
	Home       config.Home
	Settings   func() *config.Config
	Browser    *browser.Service
	Gate       *gate.Gate
	Dispatcher *dispatch.Dispatcher
	Menus      *menus.Memory
}

// All returns the built-in page tools.
func All(d *Deps) []dispatch.Tool {
	return slices.Concat(
		[]dispatch.Tool{d.navigateTool()},
		d.snapshotTools(), d.pointerTools(), d.deviceTools(), d.formTools(), d.fileTools(), d.tabTools(),
		d.readingTools(), d.viewTools(), d.debugTools(),
		[]dispatch.Tool{d.batchTool()}, d.handoverTools(),
	)
}

// InTab makes a handler that decodes the arguments into Args, turns plugin targets into built-in
// ones, and runs with the call's tab locked.
func InTab[Args any](d *Deps, request protocol.TabRequest, run func(context.Context, *browser.Tab, Args) (dispatch.Result, error)) dispatch.Handler {
	return func(ctx context.Context, call dispatch.Call) dispatch.Result {
		var args Args
		if err := d.applyStrategies(ctx, call, call.Arguments); err != nil {
			return dispatch.Failure(err)
		}
		if err := call.Decode(&args); err != nil {
			return dispatch.Failure(err)
		}
		tab, err := d.Browser.Open(ctx, call, request)
		if err != nil {
			return dispatch.Failure(err)
		}
		defer tab.Release()
		var result dispatch.Result
		resumed, err := tab.Resume(ctx)
		if resumed != nil && err == nil {
			result = d.reply(resumedLead(resumed), resumed)
		} else if err == nil {
			err = tab.WhenReady(ctx, func() (err error) {
				result, err = run(ctx, tab, args)
				return err
			})
		}
		if err != nil {
			result = d.failure(ctx, call, tab, err)
		}
		if result.Outcome == nil {
			result.Outcome = &protocol.Outcome{}
		}
		if result.Outcome.Tab == 0 {
			result.Outcome.Tab = tab.ID
		}
		if result.Outcome.URL == "" && d.Gate.Visible(call.Caller, tab.URL) {
			result.Outcome.URL, result.Outcome.Title = tab.URL, tab.Title
		}
		d.Gate.NoteFiles(call.Caller, result.Outcome)
		result = d.foldMenus(ctx, call, tab, result)
		sent, warnings := tab.TakeWrites()
		render.AddWrites(&result, sent, warnings)
		return result
	}
}

// resumedLead opens the reply to a call that only had to send the request which its first try had left waiting.
func resumedLead(report *render.Report) string {
	lead := "Approved, and done."
	if report.Approval != nil {
		lead = "Approved, and done: " + report.Approval.Action + "."
	}
	if report.Data != nil {
		value, _ := json.Marshal(report.Data)
		lead += "\nResult:\n" + render.Fence("json", render.Clip(string(value), maxListingChars))
	}
	return lead
}
