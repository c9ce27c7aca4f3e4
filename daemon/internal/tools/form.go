package tools

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const keySchema = `{"type":"string","minLength":1,"maxLength":60}`

// movesOrErases matches the keys whose effects need not be waited for before the next press.
var movesOrErases = text.Regexp(`(?i)(arrow\w+|tab|backspace|delete)$`)

func (d *Deps) formTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_type",
			Description: "Replace a field's or editor's text and read it back. With no target, type at the caret. Dates are YYYY-MM-DD. {{secret:NAME}} types a stored secret. New lines never send a message.",
			InputSchema: PageSchema(Properties{
				"target":  TargetSchema,
				"text":    `{"type":"string","maxLength":100000}`,
				"submit":  `{"type":"boolean","description":"Then press Enter"}`,
				"slowly":  `{"type":"boolean","description":"One key at a time"}`,
				"at":      `{"type":"string","enum":["end","caret"],"description":"Add the text there, and keep the rest"}`,
				"replace": `{"type":"string","maxLength":100000,"description":"Replace only this phrase"}`,
			}, "text"),
			Handler: InTab(d, currentTab, d.typeText),
		}),
		acts(dispatch.Tool{
			Name:        "browser_fill_form",
			Description: "Fill several fields in order, and read each back. A checkbox or radio takes true or false; a combobox takes an option's label.",
			InputSchema: PageSchema(Properties{
				"fields": `{"type":"array","minItems":1,"maxItems":100,"items":{"type":"object","required":["value"],"properties":{` +
					`"target":{"type":"string"},"name":{"type":"string"},"type":{"type":"string","enum":["textbox","checkbox","radio","combobox","slider"]},` +
					`"value":{"anyOf":[{"type":"string","maxLength":100000},{"type":"number"},{"type":"boolean"}]}}}}`,
			}, "fields"),
			Handler: InTab(d, currentTab, d.fillForm),
		}),
		acts(dispatch.Tool{
			Name:        "browser_select_option",
			Description: "Choose options by label or value, in a native or custom select or combobox.",
			InputSchema: PageSchema(Properties{"target": TargetSchema, "values": `{"type":"array","maxItems":100,"items":{"type":"string"}}`}, "target", "values"),
			Handler:     InTab(d, currentTab, d.selectOption),
		}),
		acts(dispatch.Tool{
			Name:        "browser_press_key",
			Description: "Press one key or chord on the focused element, such as Enter, ArrowDown or ControlOrMeta+a.",
			InputSchema: PageSchema(Properties{"key": keySchema, "times": `{"type":"integer","minimum":1,"maximum":200}`}, "key"),
			Handler:     InTab(d, currentTab, d.pressKey),
		}),
		acts(dispatch.Tool{
			Name:        "browser_handle_dialog",
			Description: "Answer the open alert, confirm, prompt or leave-page dialog.",
			InputSchema: PageSchema(Properties{"accept": `{"type":"boolean"}`, "promptText": `{"type":"string"}`}, "accept"),
			Handler:     InTab(d, currentTab, d.handleDialog),
		}),
	}
}

type typeArgs struct {
	Target  string `json:"target"`
	Text    string `json:"text"`
	Submit  bool   `json:"submit"`
	Slowly  bool   `json:"slowly"`
	At      string `json:"at"`
	Replace string `json:"replace"`
}

// holds words the value that was read back, unless a warning will.
func holds(report *render.Report) string {
	if report.Unverified {
		return " The text cannot be read back there, so it is not verified."
	}
	if report.Value == nil || report.Differs {
		return ""
	}
	return " It holds " + render.Quote(*report.Value) + "."
}

func (d *Deps) typeText(ctx context.Context, tab *browser.Tab, args typeArgs) (dispatch.Result, error) {
	if args.At != "" && args.Replace != "" {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Give at or replace, not both: at adds the text, and replace puts it in a phrase's place.")
	}
	if args.Target == "" && args.At == "" && args.Replace == "" {
		args.At = "caret"
	}
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActType, At: args.At, Replace: args.Replace, OnFocused: args.Target == "", Target: args.Target, Text: args.Text, Submit: args.Submit, Slowly: args.Slowly})
	if err != nil {
		return dispatch.Result{}, err
	}
	lead := "Typed into " + render.Element(report.Element) + "." + holds(report)
	if report.Submitted {
		lead += " Then pressed Enter."
	}
	if report.Replaced != "" {
		lead += "\nThat replaced all of its text, which was " + render.Quote(report.Replaced) + ". To keep the rest, pass replace or at."
	}
	return d.reply(lead, report), nil
}

type selectArgs struct {
	Target string   `json:"target"`
	Values []string `json:"values"`
}

func (d *Deps) selectOption(ctx context.Context, tab *browser.Tab, args selectArgs) (dispatch.Result, error) {
	report, err := tab.Choose(ctx, args.Target, args.Values, protocol.Reporting{})
	if err != nil {
		return dispatch.Result{}, err
	}
	return d.reply("Selected in "+render.Element(report.Element)+"."+holds(report), report), nil
}

type keyArgs struct {
	Key   string `json:"key"`
	Times int    `json:"times"`
}

// pressRepeatedly has the gate judge each press, because each may land on another element than the last. It returns
// how many were done, and what stopped it.
func pressRepeatedly(ctx context.Context, tab *browser.Tab, args keyArgs) (report *render.Report, done int, err error) {
	action := protocol.Action{Kind: protocol.ActKey, Key: args.Key}
	if args.Times <= 1 {
		report, err = tab.Act(ctx, action)
		return report, 1, err
	}
	sequence := tab.Sequence()
	var first, last *render.Report
	for ; done < args.Times && !sequence.Interrupted() && !sequence.Report.Navigated; done++ {
		action.SettleMs = 0
		if done < args.Times-1 && movesOrErases().MatchString(args.Key) {
			action.SettleMs = noSettling
		}
		var step *render.Report
		if step, err = sequence.Act(ctx, action); err != nil {
			break
		}
		first, last = cmp.Or(first, step), step
	}
	if done == 0 {
		return nil, 0, err
	}
	report = sequence.Finish(ctx, protocol.Reporting{})
	report.Element, report.Sensitive, report.Focused, report.Selected = first.Element, first.Sensitive || last.Sensitive, last.Focused, last.Selected
	return report, done, err
}

func (d *Deps) pressKey(ctx context.Context, tab *browser.Tab, args keyArgs) (dispatch.Result, error) {
	report, done, err := pressRepeatedly(ctx, tab, args)
	if report == nil {
		return dispatch.Result{}, err
	}
	key, on := render.Line(args.Key), render.Element(report.Element)
	if report.Sensitive && len([]rune(args.Key)) == 1 {
		key = "a key"
	}
	if report.Element != nil && report.Element.Role == "generic" && report.Element.Name == "" {
		on = "the page"
	}
	if args.Times > 1 {
		key += " " + render.Count(done, "time")
	}
	lead := "Pressed " + key + " on " + on + "."
	if report.Shortcut != nil && !report.Navigated && report.Dialog == nil {
		return d.followShortcut(ctx, tab, lead, report)
	}
	if report.Focused != nil {
		lead += " The focus is now on " + render.Element(report.Focused) + "."
	}
	if err != nil {
		lead += fmt.Sprintf("\nStopped with %d of %d presses left; send only those. %v", args.Times-done, args.Times, err)
		return failed(d.reply(lead, report), dispatch.Failure(err)), nil
	}
	if done < args.Times {
		report.Warnings = append(report.Warnings, fmt.Sprintf("the page moved on, so %d of the %d presses were left out.", args.Times-done, args.Times))
	}
	return d.reply(lead, report), nil
}

type dialogArgs struct {
	Accept     bool    `json:"accept"`
	PromptText *string `json:"promptText"`
}

func (d *Deps) handleDialog(ctx context.Context, tab *browser.Tab, args dialogArgs) (dispatch.Result, error) {
	dialog := tab.Dialog
	action := protocol.Action{Kind: protocol.ActDialog, Accept: args.Accept, KeepText: args.PromptText == nil}
	if !action.KeepText {
		action.Text = *args.PromptText
	}
	report, err := tab.Act(ctx, action)
	if err != nil {
		return dispatch.Result{}, err
	}
	verb := "Dismissed"
	if args.Accept {
		verb = "Accepted"
	}
	return d.reply(fmt.Sprintf("%s the %s dialog.", verb, dialog.Type), report), nil
}
