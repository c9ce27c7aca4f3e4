package tools

import (
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const keySchema = `{"type":"string","minLength":1,"maxLength":60}`

func (d *Deps) formTools() []dispatch.Tool {
	return []dispatch.Tool{
		acts(dispatch.Tool{
			Name:        "browser_type",
			Description: "Replace a field's value and read it back. Dates are YYYY-MM-DD. {{secret:NAME}} types a stored secret. New lines never send a message.",
			InputSchema: PageSchema(Properties{
				"target": TargetSchema,
				"text":   `{"type":"string","maxLength":100000}`,
				"submit": `{"type":"boolean","description":"Then press Enter"}`,
				"slowly": `{"type":"boolean","description":"One key at a time"}`,
				"at":     `{"type":"string","enum":["end","caret"],"description":"Add the text there, and keep the rest"}`,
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
			Description: "Press one key or chord on the focused element, such as Enter, ArrowDown or Control+a.",
			InputSchema: PageSchema(Properties{"key": keySchema}, "key"),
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
	Target string `json:"target"`
	Text   string `json:"text"`
	Submit bool   `json:"submit"`
	Slowly bool   `json:"slowly"`
	At     string `json:"at"`
}

// holds words the value that was read back, unless a warning will.
func holds(report *render.Report) string {
	if report.Value == nil || report.Differs {
		return ""
	}
	return " It holds " + render.Quote(*report.Value) + "."
}

func (d *Deps) typeText(ctx context.Context, tab *browser.Tab, args typeArgs) (dispatch.Result, error) {
	if args.Target == "" && args.At == "" {
		args.At = "caret"
	}
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActType, At: args.At, OnFocused: args.Target == "", Target: args.Target, Text: args.Text, Submit: args.Submit, Slowly: args.Slowly})
	if err != nil {
		return dispatch.Result{}, err
	}
	lead := "Typed into " + render.Element(report.Element) + "." + holds(report)
	if report.Submitted {
		lead += " Then pressed Enter."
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
	Key string `json:"key"`
}

func (d *Deps) pressKey(ctx context.Context, tab *browser.Tab, args keyArgs) (dispatch.Result, error) {
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActKey, Key: args.Key})
	if err != nil {
		return dispatch.Result{}, err
	}
	key, on := render.Line(args.Key), render.Element(report.Element)
	if report.Sensitive && len([]rune(args.Key)) == 1 {
		key = "a key"
	}
	if report.Element != nil && report.Element.Role == "generic" && report.Element.Name == "" {
		on = "the page"
	}
	lead := "Pressed " + key + " on " + on + "."
	if report.Shortcut != nil && !report.Navigated && report.Dialog == nil {
		return d.followShortcut(ctx, tab, lead, report)
	}
	if report.Focused != nil {
		lead += " The focus is now on " + render.Element(report.Focused) + "."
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
