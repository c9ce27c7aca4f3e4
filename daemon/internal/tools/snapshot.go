package tools

import (
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxSnapshotChars leaves room in a reply for the lines around the snapshot.
const maxSnapshotChars = 38_000

func (d *Deps) snapshotTools() []dispatch.Tool {
	return []dispatch.Tool{
		reads(dispatch.Tool{
			Name:        "browser_snapshot",
			Description: "The page's accessibility tree, with refs to act on. What does not fit is folded: reach it by target or cursor. Actions report their own changes, so no snapshot is needed after one.",
			InputSchema: PageSchema(Properties{
				"target":   TargetSchema,
				"depth":    `{"type":"integer","minimum":1}`,
				"boxes":    `{"type":"boolean","description":"Add [box=x,y,width,height]"}`,
				"urls":     `{"type":"boolean","description":"Add links' addresses"}`,
				"maxChars": fmt.Sprintf(`{"type":"integer","minimum":200,"default":%d}`, protocol.SnapshotChars),
				"cursor":   `{"type":"string","description":"Continue from a fold"}`,
				"filename": filenameSchema,
			}),
			Aliases: TargetAliases(),
			Handler: InTab(d, currentTab, d.snapshot),
		}),
		reads(dispatch.Tool{
			Name:        "browser_find",
			Description: "Find text anywhere on the page, in folded parts too. Returns each match with its row and refs. Give text (any letter case) or regex.",
			InputSchema: PageSchema(Properties{
				"text":     `{"type":"string","maxLength":1000}`,
				"regex":    `{"type":"string","maxLength":1000,"description":"Such as /total: \\d+/i"}`,
				"filename": filenameSchema,
			}),
			Handler: InTab(d, currentTab, d.find),
		}),
		reads(dispatch.Tool{
			Name:        "browser_wait_for",
			Description: "Wait for text to appear or go (up to 30 s), or for some seconds. Actions already wait for what they cause.",
			InputSchema: PageSchema(Properties{
				"time":     `{"type":"number","minimum":0,"description":"Seconds"}`,
				"text":     `{"type":"string"}`,
				"textGone": `{"type":"string"}`,
			}),
			Handler: InTab(d, currentTab, d.waitFor),
		}),
	}
}

type snapshotArgs struct {
	protocol.SnapshotRequest
	Filename string `json:"filename"`
}

func (d *Deps) snapshot(ctx context.Context, tab *browser.Tab, args snapshotArgs) (dispatch.Result, error) {
	if args.MaxChars > maxSnapshotChars || args.Filename != "" && args.MaxChars == 0 {
		args.MaxChars = maxSnapshotChars
	}
	report, err := tab.Snapshot(ctx, args.SnapshotRequest)
	if err != nil {
		return dispatch.Result{}, err
	}
	lead := "URL: " + render.Address(report.URL)
	if len(report.Tree) == 0 && report.Dialog == nil {
		lead += "\nThe page shows nothing that can be read."
	}
	if args.Filename == "" || report.Dialog != nil {
		return render.Reply(lead, report), nil
	}
	text, err := wholeSnapshot(ctx, tab, args.SnapshotRequest, report.Tree)
	if err != nil {
		return dispatch.Result{}, err
	}
	report.Tree = nil
	return d.deliver(render.Reply(lead, report), args.Filename, "yaml", text)
}

// wholeSnapshot follows the cursors for a file, which has no budget. Each part is one YAML document.
func wholeSnapshot(ctx context.Context, tab *browser.Tab, request protocol.SnapshotRequest, tree []protocol.Node) (string, error) {
	const mostParts = 100
	text := render.Tree(tree)
	for range mostParts {
		if request.Cursor = render.FirstCursor(tree); request.Cursor == "" || request.Depth > 0 || request.MaxChars < maxSnapshotChars {
			break
		}
		next, err := tab.Snapshot(ctx, request)
		if err != nil {
			return "", err
		}
		tree = next.Tree
		text += "\n---\n" + render.Tree(tree)
	}
	return text, nil
}

type findArgs struct {
	protocol.FindRequest
	filenameArgs
}

func (d *Deps) find(ctx context.Context, tab *browser.Tab, args findArgs) (dispatch.Result, error) {
	if (args.Text == "") == (args.Regex == "") {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "browser_find needs exactly one of text and regex.")
	}
	report, err := tab.Find(ctx, args.FindRequest)
	if err != nil {
		return dispatch.Result{}, err
	}
	matches, omitted, wanted := report.Tree, report.Omitted, render.Quote(args.Text+args.Regex)
	tree := render.Tree(matches)
	report.Tree, report.Omitted = nil, 0
	where := "on the page."
	if report.FramesLeftOut > 0 {
		where = "in the part that was searched."
		report.Warnings = append(report.Warnings, render.Count(report.FramesLeftOut, "frame")+" left out: too many, still loading, unreadable or refused by the site rules.")
	}
	switch {
	case report.Dialog != nil:
		return render.Reply("", report), nil
	case tree == "":
		return render.Reply("No match for "+wanted+" "+where, report), nil
	}
	result, err := d.deliver(render.Reply("Matches for "+wanted+":", report), args.Filename, "yaml", tree)
	if omitted > 0 {
		result.Text += fmt.Sprintf("\n… %d more matches. Search for something more exact.", omitted)
	}
	if args.Filename == "" {
		result.Outcome.Snapshot, result.Tree = tree, matches
	}
	return result, err
}

type waitArgs struct {
	Time     *float64 `json:"time"`
	Text     string   `json:"text"`
	TextGone string   `json:"textGone"`
}

func (d *Deps) waitFor(ctx context.Context, tab *browser.Tab, args waitArgs) (dispatch.Result, error) {
	const longest = 30.0
	wait := protocol.Wait{Text: args.Text, TextGone: args.TextGone}
	var lead string
	if args.Time != nil {
		wait.Ms = int(min(*args.Time, longest) * 1000)
		if lead = fmt.Sprintf("Waited %g s.", float64(wait.Ms)/1000); *args.Time > longest {
			lead += " That is the limit for one call."
		}
	}
	if args.TextGone != "" {
		lead = "The text " + render.Quote(args.TextGone) + " is gone."
	}
	if args.Text != "" {
		lead = "The text " + render.Quote(args.Text) + " is on the page."
	}
	if lead == "" {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "browser_wait_for needs time, text or textGone.")
	}
	report, err := tab.Wait(ctx, wait)
	if err != nil {
		return dispatch.Result{}, err
	}
	if report.Dialog != nil || report.Closed {
		lead = "The wait was cut short."
	}
	return d.reply(lead, report), nil
}
