package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/render"
	"github.com/pillion-mcp/pillion/daemon/internal/tool"
	"github.com/pillion-mcp/pillion/protocol"
)

func (k *Kit) formTools() []tool.Tool {
	return []tool.Tool{
		acts(tool.Tool{
			Name:        "browser_type",
			Description: "Replace a field's value and read it back. Dates are YYYY-MM-DD. {{secret:NAME}} types a stored secret. New lines never send a message.",
			InputSchema: PageSchema(Properties{
				"target": TargetSchema,
				"text":   `{"type":"string","maxLength":100000}`,
				"submit": `{"type":"boolean","description":"Then press Enter"}`,
				"slowly": `{"type":"boolean","description":"One key at a time"}`,
			}, "target", "text"),
			Handler: InTab(k, current, k.typeText),
		}),
		acts(tool.Tool{
			Name:        "browser_fill_form",
			Description: "Fill several fields in order, and read each back. A checkbox or radio takes true or false; a combobox takes an option's label.",
			InputSchema: PageSchema(Properties{
				"fields": `{"type":"array","minItems":1,"maxItems":100,"items":{"type":"object","required":["value"],"properties":{` +
					`"target":{"type":"string"},"name":{"type":"string"},"type":{"type":"string","enum":["textbox","checkbox","radio","combobox","slider"]},` +
					`"value":{"anyOf":[{"type":"string","maxLength":100000},{"type":"number"},{"type":"boolean"}]}}}}`,
			}, "fields"),
			Handler: InTab(k, current, k.fillForm),
		}),
		acts(tool.Tool{
			Name:        "browser_select_option",
			Description: "Choose options by label or value, in a native or custom select or combobox.",
			InputSchema: PageSchema(Properties{"target": TargetSchema, "values": `{"type":"array","maxItems":100,"items":{"type":"string"}}`}, "target", "values"),
			Handler:     InTab(k, current, k.selectOption),
		}),
		acts(tool.Tool{
			Name:        "browser_press_key",
			Description: "Press one key or chord on the focused element, such as Enter, ArrowDown or Control+a.",
			InputSchema: PageSchema(Properties{"key": `{"type":"string","minLength":1,"maxLength":60}`}, "key"),
			Handler:     InTab(k, current, k.pressKey),
		}),
		acts(tool.Tool{
			Name:        "browser_handle_dialog",
			Description: "Answer the open alert, confirm, prompt or leave-page dialog.",
			InputSchema: PageSchema(Properties{"accept": `{"type":"boolean"}`, "promptText": `{"type":"string"}`}, "accept"),
			Handler:     InTab(k, current, k.handleDialog),
		}),
	}
}

type typeArgs struct {
	Target string `json:"target"`
	Text   string `json:"text"`
	Submit bool   `json:"submit"`
	Slowly bool   `json:"slowly"`
}

// holds words the value that was read back, unless a warning will.
func holds(report *protocol.Report) string {
	if report.Value == nil || report.Differs {
		return ""
	}
	return " It holds " + render.Quote(*report.Value) + "."
}

func (k *Kit) typeText(ctx context.Context, tab *browser.Tab, args typeArgs) (tool.Result, error) {
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: args.Target, Text: args.Text, Submit: args.Submit, Slowly: args.Slowly})
	if err != nil {
		return tool.Result{}, err
	}
	lead := "Typed into " + render.Element(report.Element) + "." + holds(report)
	if report.Submitted {
		lead += " Then pressed Enter."
	}
	return k.reply(lead, report), nil
}

type selectArgs struct {
	Target string   `json:"target"`
	Values []string `json:"values"`
}

func (k *Kit) selectOption(ctx context.Context, tab *browser.Tab, args selectArgs) (tool.Result, error) {
	report, err := tab.Choose(ctx, args.Target, args.Values, protocol.Reporting{})
	if err != nil {
		return tool.Result{}, err
	}
	return k.reply("Selected in "+render.Element(report.Element)+"."+holds(report), report), nil
}

type keyArgs struct {
	Key string `json:"key"`
}

func (k *Kit) pressKey(ctx context.Context, tab *browser.Tab, args keyArgs) (tool.Result, error) {
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActKey, Key: args.Key})
	if err != nil {
		return tool.Result{}, err
	}
	key, on := render.Line(args.Key), render.Element(report.Element)
	if report.Sensitive && len([]rune(args.Key)) == 1 {
		key = "a key"
	}
	if report.Element != nil && report.Element.Role == "generic" && report.Element.Name == "" {
		on = "the page"
	}
	lead := "Pressed " + key + " on " + on + "."
	if report.Focused != nil {
		lead += " The focus is now on " + render.Element(report.Focused) + "."
	}
	return k.reply(lead, report), nil
}

type dialogArgs struct {
	Accept     bool   `json:"accept"`
	PromptText string `json:"promptText"`
}

func (k *Kit) handleDialog(ctx context.Context, tab *browser.Tab, args dialogArgs) (tool.Result, error) {
	dialog := tab.Dialog
	report, err := tab.Act(ctx, protocol.Action{Kind: protocol.ActDialog, Accept: args.Accept, Text: args.PromptText})
	if err != nil {
		return tool.Result{}, err
	}
	verb := "Dismissed"
	if args.Accept {
		verb = "Accepted"
	}
	return k.reply(fmt.Sprintf("%s the %s dialog.", verb, dialog.Type), report), nil
}

type formField struct {
	Target string `json:"target"`
	Ref    string `json:"ref"`
	Type   string `json:"type"`
	Value  any    `json:"value"`
}

type formArgs struct {
	Fields []formField `json:"fields"`
}

var truth = map[string]bool{"true": true, "on": true, "yes": true, "checked": true, "1": true, "false": false, "off": false, "no": false, "unchecked": false, "0": false, "": false}

// fill sets one field. What the page says it is counts for more than the type that the caller gave.
func (f formField) fill(ctx context.Context, tab *browser.Tab) (*protocol.Report, error) {
	quiet := protocol.Reporting{Quiet: true}
	value := fmt.Sprint(f.Value)
	if number, ok := f.Value.(float64); ok {
		value = strings.TrimRight(strings.TrimRight(fmt.Sprintf("%f", number), "0"), ".")
	}
	target := cmp.Or(f.Target, f.Ref)
	facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: target})
	if err != nil {
		return nil, err
	}
	on, isTruth := truth[strings.ToLower(strings.TrimSpace(value))]
	switch {
	case facts.Checked != nil && !isTruth && !strings.EqualFold(value, facts.Name):
		return nil, protocol.Errorf(protocol.CodeBadArgument, "%s takes true or false.", render.Element(&facts.Element))
	case facts.Checked != nil:
		return tab.SetChecked(ctx, facts.Ref, on || !isTruth, quiet)
	case facts.Tag == "select" || f.Type == "combobox" || f.Type == "radio" || facts.Role == "combobox" && !facts.Editable:
		return tab.Choose(ctx, facts.Ref, []string{value}, quiet)
	}
	return tab.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: facts.Ref, Text: value, Reporting: quiet})
}

func (k *Kit) fillForm(ctx context.Context, tab *browser.Tab, args formArgs) (tool.Result, error) {
	for i, field := range args.Fields {
		if field.Target == "" && field.Ref == "" {
			return tool.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Field %d has no target, so nothing was filled. Give each field a ref or a selector.", i+1)
		}
	}
	sequence := tab.Sequence()
	var steps []protocol.Outcome
	var lines []string
	var failure error
	for _, field := range args.Fields {
		var step *protocol.Report
		if step, failure = field.fill(ctx, tab); failure != nil {
			break
		}
		if step.Differs {
			step.Warnings = append(step.Warnings, render.Element(step.Element)+": "+render.Differs(&step.Outcome))
		}
		sequence.Add(step)
		steps = append(steps, protocol.Outcome{Success: true, URL: step.URL, Element: step.Element, Value: step.Value, Sensitive: step.Sensitive, Warnings: append([]string{}, step.Warnings...), Errors: []string{}})
		lines = append(lines, "Filled "+render.Element(step.Element)+"."+holds(step))
	}
	if len(steps) == 0 {
		return tool.Result{}, fmt.Errorf("Stopped at field 1, with nothing filled. %w", failure)
	}
	report := sequence.Finish(ctx, protocol.Reporting{})
	report.Element, report.Value, report.Differs, report.Sensitive, report.Steps = nil, nil, false, false, steps
	if failure == nil {
		return k.reply(strings.Join(lines, "\n"), report), nil
	}
	lines = append(lines, fmt.Sprintf("Stopped at field %d of %d; send only the fields from there on. %v", len(steps)+1, len(args.Fields), failure))
	return failed(k.reply(strings.Join(lines, "\n"), report), tool.Failure(failure)), nil
}

// failed marks a reply that tells of work partly done with the failure that stopped it.
func failed(result, failure tool.Result) tool.Result {
	result.IsError = true
	result.Outcome.Code, result.Outcome.Errors, result.Outcome.Approval = failure.Outcome.Code, failure.Outcome.Errors, failure.Outcome.Approval
	return result
}
