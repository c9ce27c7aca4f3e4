package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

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
func (f formField) fill(ctx context.Context, tab *browser.Tab) (*render.Report, error) {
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
		report, err := tab.Choose(ctx, facts.Ref, []string{value}, quiet)
		if facts.Editable && protocol.CodeOf(err) == protocol.CodeNotFound {
			return typeFreely(ctx, tab, facts.Ref, value, err)
		}
		return report, err
	case facts.Role == "combobox":
		return typeOrChoose(ctx, tab, facts.Ref, value)
	}
	return tab.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: facts.Ref, Text: value, Reporting: quiet})
}

// typeFreely types into a combobox that has no such option. One that takes only its options fails with noOption.
func typeFreely(ctx context.Context, tab *browser.Tab, ref, value string, noOption error) (*render.Report, error) {
	steps := tab.Sequence()
	typed, err := steps.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: ref, Text: value})
	if err != nil {
		return nil, err
	}
	if isKept, err := outlastsFocus(ctx, tab, steps, typed); err != nil || !isKept {
		return nil, cmp.Or(err, noOption)
	}
	return withValueOf(typed, steps), nil
}

// typeOrChoose clicks the option that the text names only if the combobox needs that. In a search box, the click would start the search.
func typeOrChoose(ctx context.Context, tab *browser.Tab, ref, value string) (*render.Report, error) {
	steps := tab.Sequence()
	typed, err := steps.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: ref, Text: value})
	if err != nil || steps.Interrupted() || !tab.Offers(ctx, ref, value) {
		return typed, err
	}
	isKept, err := outlastsFocus(ctx, tab, steps, typed)
	if err != nil {
		return nil, err
	}
	if !isKept {
		return tab.Choose(ctx, ref, []string{value}, protocol.Reporting{Quiet: true})
	}
	_, err = steps.Act(ctx, protocol.Action{Kind: protocol.ActFocus, Target: ref})
	return withValueOf(typed, steps), err
}

// outlastsFocus leaves a combobox. One that takes only its options then drops the text that was typed.
func outlastsFocus(ctx context.Context, tab *browser.Tab, steps *browser.Sequence, typed *render.Report) (bool, error) {
	_, _ = fieldChange(ctx, tab, typed)
	if err := leaveField(ctx, steps, typed); err != nil {
		return false, err
	}
	now, err := fieldChange(ctx, tab, typed)
	return err == nil && !now.Changed, nil
}

func leaveField(ctx context.Context, steps *browser.Sequence, filled *render.Report) error {
	_, err := steps.Act(ctx, protocol.Action{Kind: protocol.ActFocus, Target: filled.Element.Ref, Phase: protocol.PhaseBlur})
	return err
}

func withValueOf(typed *render.Report, steps *browser.Sequence) *render.Report {
	report := &steps.Report
	report.Value, report.Differs, report.Unverified, report.Sensitive = typed.Value, typed.Differs, typed.Unverified, typed.Sensitive
	return report
}

func (d *Deps) fillForm(ctx context.Context, tab *browser.Tab, args formArgs) (dispatch.Result, error) {
	for i, field := range args.Fields {
		if field.Target == "" && field.Ref == "" {
			return dispatch.Result{}, protocol.Errorf(protocol.CodeBadArgument, "Field %d has no target, so nothing was filled. Give each field a ref or a selector.", i+1)
		}
	}
	tab.InSteps()
	sequence := tab.Sequence()
	var filled []*render.Report
	var failure error
	for _, field := range args.Fields {
		var step *render.Report
		step, failure = field.fill(ctx, tab)
		// The calendar or the list that the last field opened may lie over this one, until that field is left.
		if protocol.CodeOf(failure) == protocol.CodeCovered && len(filled) > 0 && leaveField(ctx, sequence, filled[len(filled)-1]) == nil {
			step, failure = field.fill(ctx, tab)
		}
		if failure != nil {
			break
		}
		sequence.Add(step)
		filled = append(filled, step)
		_, _ = fieldChange(ctx, tab, step) // Later changes are measured from here.
	}
	if len(filled) == 0 {
		return dispatch.Result{}, fmt.Errorf("Stopped at field 1, with nothing filled. %w", failure)
	}
	report := sequence.Finish(ctx, protocol.Reporting{})
	var steps []protocol.Outcome
	var lines []string
	for _, step := range filled {
		if warning := recheck(ctx, tab, step); warning != "" {
			warning = render.Element(step.Element) + ": " + warning
			step.Warnings, report.Warnings = append(step.Warnings, warning), append(report.Warnings, warning)
		}
		steps = append(steps, protocol.Outcome{Success: true, URL: step.URL, Element: step.Element, Value: step.Value, Unverified: step.Unverified, Sensitive: step.Sensitive, Warnings: append([]string{}, step.Warnings...), Errors: []string{}})
		lines = append(lines, "Filled "+render.Element(step.Element)+"."+holds(step))
	}
	report.Element, report.Value, report.Differs, report.Sensitive, report.Steps = nil, nil, false, false, steps
	report.Unverified, report.Replaced = false, ""
	if failure == nil {
		return d.reply(strings.Join(lines, "\n"), report), nil
	}
	lines = append(lines, fmt.Sprintf("Stopped at field %d of %d; send only the fields from there on. %v", len(steps)+1, len(args.Fields), failure))
	return failed(d.reply(strings.Join(lines, "\n"), report), dispatch.Failure(failure)), nil
}

// fieldChange returns what a filled field shows, if the page has changed it since the last time of asking.
func fieldChange(ctx context.Context, tab *browser.Tab, step *render.Report) (protocol.FieldChange, error) {
	ref := step.Element.Ref
	return browser.Ask(ctx, tab, protocol.AskFieldChange.With(ref).InFrameOf(ref))
}

// recheck brings a step's value up to date, because leaving a field or filling another may change it. It returns a warning, or "".
func recheck(ctx context.Context, tab *browser.Tab, step *render.Report) string {
	now, err := fieldChange(ctx, tab, step)
	code := protocol.CodeOf(err)
	switch {
	case step.Unverified:
	case now.Changed:
		step.Value, step.Differs = &now.Shown, true
		return "the page changed it afterwards, and " + render.Differs(step)
	case step.Differs:
		return render.Differs(step)
	case step.Value != nil && (code == protocol.CodeGone || code == protocol.CodeNotFound):
		step.Value = nil
		return "the page removed or replaced it afterwards, so its value may be lost."
	}
	return ""
}

// failed marks a reply that tells of work partly done with the failure that stopped it.
func failed(result, failure dispatch.Result) dispatch.Result {
	result.IsError = true
	result.Outcome.Code, result.Outcome.Errors, result.Outcome.Approval = failure.Outcome.Code, failure.Outcome.Errors, failure.Outcome.Approval
	return result
}
