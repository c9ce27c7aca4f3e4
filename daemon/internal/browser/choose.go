package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// SetChecked ticks or unticks a checkbox, radio button or switch, clicking only if it must.
func (t *Tab) SetChecked(ctx context.Context, target string, on bool, reporting protocol.Reporting) (*render.Report, error) {
	return t.once(ctx, nameOf("check", target, on), func() (*render.Report, error) { return t.setChecked(ctx, target, on, reporting) })
}

func (t *Tab) setChecked(ctx context.Context, target string, on bool, reporting protocol.Reporting) (*render.Report, error) {
	facts, err := t.Resolve(ctx, protocol.ResolveRequest{Target: target})
	if err != nil {
		return nil, err
	}
	if facts.Checked == nil {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "%s %q is nothing that can be ticked. Check the field's type and target.", facts.Role, facts.Name)
	}
	if *facts.Checked == on {
		return &render.Report{PageReport: protocol.PageReport{URL: t.URL, Element: &facts.Element, Value: new(fmt.Sprint(on))}}, nil
	}
	report, err := t.Act(ctx, protocol.Action{Kind: protocol.ActClick, Target: facts.Ref, Reporting: reporting})
	if err != nil {
		return nil, err
	}
	// A page may draw the control anew or move on, and then there is nothing to read back.
	if now, err := t.Resolve(ctx, protocol.ResolveRequest{Target: facts.Ref}); err == nil && now.Checked != nil {
		report.Value, report.Differs = new(fmt.Sprint(*now.Checked)), *now.Checked != on
	}
	return report, nil
}

// Choose picks options by label or value, in a native select or in one that the page draws itself.
func (t *Tab) Choose(ctx context.Context, target string, values []string, reporting protocol.Reporting) (*render.Report, error) {
	if len(values) > 1 {
		// Each value may be a step of its own, and a repeat skips those that are already chosen.
		t.InSteps()
		return t.choose(ctx, target, values, reporting)
	}
	return t.once(ctx, nameOf("choose", target, values), func() (*render.Report, error) { return t.choose(ctx, target, values, reporting) })
}

func (t *Tab) choose(ctx context.Context, target string, values []string, reporting protocol.Reporting) (*render.Report, error) {
	facts, err := t.Resolve(ctx, protocol.ResolveRequest{Target: target, Kind: protocol.ActSelect, Values: values})
	if err != nil {
		return nil, err
	}
	if facts.Tag == "select" {
		return t.Act(ctx, protocol.Action{Kind: protocol.ActSelect, Target: facts.Ref, Values: values, Reporting: reporting})
	}
	if len(values) == 0 || facts.Submits || facts.Href != "" && !strings.HasSuffix(facts.Href, "#") {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "%s %q is no select, or no value was given. Use browser_click for buttons and links.", facts.Role, facts.Name)
	}
	steps := t.Sequence()
	var labels []string
	for _, value := range values {
		label, err := steps.pick(ctx, facts.Ref, value)
		if err != nil && steps.Report.URL != "" {
			steps.Finish(ctx, reporting)
			return nil, fmt.Errorf("%w The list may still be open or filtered, and %d of the values were chosen.", err, len(labels))
		}
		if err != nil {
			return nil, err
		}
		if labels = append(labels, label); steps.Interrupted() || steps.Report.Navigated {
			break
		}
	}
	shown, err := Ask(ctx, t, protocol.AskShownChoice.With(facts.Ref).InFrameOf(facts.Ref))
	report := steps.Finish(ctx, reporting)
	report.Element, report.Suggestions, report.Value, report.Differs = &facts.Element, nil, nil, false
	if err == nil {
		// A closed select often shows only the start of its option's text.
		report.Value = &shown
		report.Differs = slices.ContainsFunc(labels, func(label string) bool {
			label, shown := strings.ToLower(label), strings.ToLower(shown)
			return shown == "" || !strings.Contains(shown, label) && !strings.Contains(label, shown)
		})
	}
	return report, nil
}

func (t *Tab) findChoice(ctx context.Context, ref, value string, required bool) (protocol.Choice, error) {
	return Ask(ctx, t, protocol.AskChoice.With(protocol.ChoiceRequest{Ref: ref, Value: value, Required: required}).InFrameOf(ref))
}

// Offers reports whether a list that the page draws shows an option for the value now.
func (t *Tab) Offers(ctx context.Context, ref, value string) bool {
	found, err := t.findChoice(ctx, ref, value, false)
	return err == nil && found.Option != ""
}

// pick opens the list if need be, filters it if the option is not in view, and clicks the option.
func (s *Sequence) pick(ctx context.Context, ref, value string) (label string, err error) {
	find := func(required bool) (protocol.Choice, error) { return s.tab.findChoice(ctx, ref, value, required) }
	do := func(action protocol.Action, required bool) (protocol.Choice, error) {
		if _, err := s.Act(ctx, action); err != nil {
			return protocol.Choice{}, err
		}
		return find(required)
	}
	found, err := find(false)
	if found.IsTyped {
		_, err = s.Act(ctx, protocol.Action{Kind: protocol.ActType, Target: cmp.Or(found.Field, ref), Text: value})
		return value, err
	}
	if err == nil && !found.IsOpen {
		found, err = do(protocol.Action{Kind: protocol.ActClick, Target: ref}, false)
	}
	if err == nil && found.Option == "" {
		var notFound error
		field := found.Field
		if found.IsOpen || field == "" {
			found, notFound = find(true)
		}
		if err = notFound; field != "" && found.Option == "" {
			found, err = do(protocol.Action{Kind: protocol.ActType, Target: field, Text: value}, true)
		}
		if err != nil && notFound != nil {
			err = notFound // The unfiltered list names more choices.
		}
	}
	if err == nil && !found.IsSelected {
		_, err = s.Act(ctx, protocol.Action{Kind: protocol.ActClick, Target: found.Option})
	}
	return found.Label, err
}
