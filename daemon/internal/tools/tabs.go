package tools

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func (d *Deps) tabTools() []dispatch.Tool {
	return []dispatch.Tool{
		d.historyTool("browser_navigate_back", "Go back to the previous page.", nil, protocol.Navigation{Back: true}),
		d.historyTool("browser_navigate_forward", "Go forward to the next page.", nil, protocol.Navigation{Forward: true}),
		d.historyTool("browser_reload", "Load the page again.", Properties{"ignoreCache": `{"type":"boolean"}`}, protocol.Navigation{Reload: true}),
		acts(dispatch.Tool{
			Name:        "browser_tabs",
			Description: "List, open, select or close tabs, the user's too. index is the stable id from the list; every tool also takes it as tab.",
			InputSchema: PageSchema(Properties{
				"action": `{"type":"string","enum":["list","new","close","select"]}`,
				"index":  `{"type":"integer"}`,
				"url":    `{"type":"string"}`,
			}, "action"),
			Toolset: dispatch.SetRead,
			Handler: d.tabs,
		}),
		acts(dispatch.Tool{
			Name:        "browser_close",
			Description: "Close the current tab.",
			InputSchema: PageSchema(nil),
			Toolset:     dispatch.SetRead,
			Handler:     InTab(d, currentTab, closeTab),
		}),
	}
}

// historyTool declares a tool that goes to a page of the tab's history.
func (d *Deps) historyTool(name, description string, properties Properties, where protocol.Navigation) dispatch.Tool {
	run := func(ctx context.Context, tab *browser.Tab, args struct{ IgnoreCache bool }) (dispatch.Result, error) {
		navigation := where
		navigation.IgnoreCache = args.IgnoreCache
		report, err := tab.Navigate(ctx, navigation)
		if err != nil {
			return dispatch.Result{}, err
		}
		return d.reply(historyLead(where, report), report), nil
	}
	return dispatch.Tool{
		Name: name, Description: description, InputSchema: PageSchema(properties),
		Toolset: dispatch.SetRead, Gating: dispatch.GateEffect, Replaceable: !where.Back, Handler: InTab(d, currentTab, run),
	}
}

func historyLead(where protocol.Navigation, report *render.Report) string {
	address := render.Address(report.URL)
	switch {
	case !report.Navigated:
		return staysAt(report)
	case where.Back:
		return "Went back to " + address
	case where.Forward:
		return "Went forward to " + address
	}
	return "Reloaded " + address
}

// followShortcut does what the browser would for a key such as F5. The gate judges it like any navigation.
func (d *Deps) followShortcut(ctx context.Context, tab *browser.Tab, lead string, pressed *render.Report) (dispatch.Result, error) {
	report, err := tab.Navigate(ctx, *pressed.Shortcut)
	if err != nil {
		return dispatch.Result{}, err
	}
	steps := tab.Sequence()
	steps.Add(pressed)
	steps.Add(report)
	return d.reply(lead+" "+historyLead(*pressed.Shortcut, report), &steps.Report), nil
}

func closeTab(ctx context.Context, tab *browser.Tab, _ struct{}) (dispatch.Result, error) {
	report, err := tab.Close(ctx)
	if err != nil {
		return dispatch.Result{}, err
	}
	if !report.Closed {
		return render.Reply("The tab is still open.", report), nil
	}
	return render.Reply("", report), nil
}

func (d *Deps) tabs(ctx context.Context, call dispatch.Call) dispatch.Result {
	call.Arguments = maps.Clone(call.Arguments)
	if index, ok := call.Arguments["index"]; ok && (index != 0.0 || call.Arguments["tab"] == nil) {
		call.Arguments["tab"] = index
	}
	id, isNamed := call.Arguments["tab"].(float64)
	action := call.Arguments["action"]
	if isNamed && id <= 0 && (action == "select" || action == "close") || !isNamed && action == "select" {
		return dispatch.Failure(protocol.Errorf(protocol.CodeBadArgument, `index must be a tab's id, which is not its position. Get it with action "list".`))
	}
	switch action {
	case "new":
		return d.newTab(ctx, call)
	case "select":
		return InTab(d, currentTab, selectTab)(ctx, call)
	case "close":
		return InTab(d, currentTab, closeTab)(ctx, call)
	}
	tabs, err := d.Browser.List(ctx, call)
	if err != nil {
		return dispatch.Failure(err)
	}
	return listTabs(tabs)
}

func listTabs(tabs []protocol.Tab) dispatch.Result {
	lines := []string{render.Count(len(tabs), "tab") + ":"}
	for _, tab := range tabs {
		line := "- " + render.Tab(tab)
		if tab.Current {
			line += " (current)"
		}
		if !tab.Owned {
			line += " (the user's)"
		}
		lines = append(lines, line)
	}
	return dispatch.Result{Text: strings.Join(lines, "\n"), Outcome: &protocol.Outcome{Data: tabs}}
}

func (d *Deps) newTab(ctx context.Context, call dispatch.Call) dispatch.Result {
	address := browser.Blank
	if written, _ := call.Arguments["url"].(string); written != "" {
		var err error
		if address, err = browser.ParseAddress(written); err == nil && address != browser.Blank {
			err = d.Gate.Admit(ctx, call, address)
		}
		if err != nil {
			return dispatch.Failure(err)
		}
	}
	return InTab(d, protocol.TabRequest{New: true}, func(ctx context.Context, tab *browser.Tab, _ struct{}) (dispatch.Result, error) {
		lead := fmt.Sprintf("Opened tab %d, which is now current.", tab.ID)
		if address == browser.Blank {
			return dispatch.Result{Text: lead}, nil
		}
		report, err := tab.Navigate(ctx, protocol.Navigation{URL: address})
		if err != nil {
			return dispatch.Result{}, fmt.Errorf("%s %w", lead, err)
		}
		return d.reply(lead, report), nil
	})(ctx, call)
}

func selectTab(ctx context.Context, tab *browser.Tab, _ struct{}) (dispatch.Result, error) {
	if err := tab.Admit(ctx); err != nil {
		return dispatch.Result{}, err
	}
	if err := tab.Follow(ctx, tab.ID); err != nil {
		return dispatch.Result{}, err
	}
	report, err := tab.Snapshot(ctx, protocol.SnapshotRequest{})
	if err != nil {
		report = &render.Report{PageReport: protocol.PageReport{Warnings: []string{err.Error()}}}
	}
	return render.Reply("Selected tab "+render.Tab(tab.Tab)+".", report), nil
}
