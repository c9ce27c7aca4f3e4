package search

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// Filter is a control's label and what it should be set to.
type Filter struct {
	Label  string
	Values []string
}

// Filters reads the searchFilters argument. A range such as {"min": 10, "max": 50} becomes one filter for each end.
func Filters(argument map[string]any) (filters []Filter) {
	for _, label := range slices.Sorted(maps.Keys(argument)) {
		switch value := argument[label].(type) {
		case nil:
		case map[string]any:
			for _, end := range Filters(value) {
				filters = append(filters, Filter{label + " " + end.Label, end.Values})
			}
		case []any:
			filter := Filter{Label: label}
			for _, item := range value {
				filter.Values = append(filter.Values, textOf(item))
			}
			filters = append(filters, filter)
		default:
			filters = append(filters, Filter{label, []string{textOf(value)}})
		}
	}
	return filters
}

func textOf(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// refining is how far the filters of the results page have got. It outlives a call that is held for approval.
type refining struct {
	unfiltered *response
	// already counts the filters that were set before the submit.
	already int
	// apply sends the filters, unless the page has done so by itself.
	apply   sender
	resumed bool
	// emptyPage is the baseline of the unfiltered page, if that said "nothing found".
	emptyPage []int
}

// awaitsSubmit reports whether the filters changed nothing on a page where the query took a submit. A box's options count from the next one.
func (f *refining) awaitsSubmit(r *run, answer *response) bool {
	before := f.unfiltered
	tookSubmit := before.submission.machine.State == stateEntered || before.submission.machine.State == stateClicked
	return tookSubmit && !before.submission.hasNavigated(r) && answer.Holds && reflect.DeepEqual(answer.Results.Records, before.Results.Records)
}

// filterResults sets the pending filters on the results page, and waits for the results again.
func (r *run) filterResults(ctx context.Context) (*response, error) {
	state := r.refining
	if state.unfiltered.Empty && len(r.pending) > 0 && state.emptyPage == nil {
		page, err := r.survey(ctx)
		if err != nil {
			return nil, err
		}
		state.emptyPage = page.Baseline.Seen
	}
	if err := r.setFilters(ctx, ""); err != nil {
		return nil, err
	}
	for _, filter := range r.pending {
		r.unset(filter, "No control has that label.")
	}
	if len(r.used.SearchFilters) == state.already {
		return state.unfiltered, nil
	}
	if state.apply != nil {
		// A button that goes away at once belongs to filters that apply themselves. Between two calls, the page may have been reloaded.
		if err := state.apply(ctx); refusedByPage(err) && (!replaced(err) || state.resumed) {
			r.warn("the filters were set, but could not be applied. %v", err)
		} else if err != nil && !replaced(err) {
			return nil, err
		}
	}
	filtered := *state.unfiltered.submission
	filtered.hits = nil
	answer, err := r.drive(ctx, &filtered, r.machineIn(stateFiltered, laterGrace), moveLook)
	if err == nil && state.apply == nil && state.awaitsSubmit(r, answer) {
		answer, err = r.drive(ctx, &filtered, r.machineIn(stateFiltered, laterGrace), moveEnter)
		if refusedByPage(err) {
			r.warn("the filters were set, but the results are the same as before. %v", err)
			return state.unfiltered, nil
		}
	}
	if err == nil && answer.Empty && state.emptyPage != nil {
		// The earlier notice may linger beside the hits that a wider filter has brought.
		widened := filtered
		widened.baseline.Seen = slices.Concat(filtered.baseline.Seen, state.emptyPage)
		if again, err := r.observe(ctx, &widened); err == nil && again.verdict.Outcome == responded && again.Results.Fresh > 0 {
			again.responded, answer = true, again
		}
	}
	if cause, failed := errors.AsType[*failure](err); failed && !cause.final {
		return nil, &failure{reason: "The results went away when the filters were set.", final: true}
	}
	return answer, err
}

// setFilters works the controls of the pending filters, one filter at a time since each may redraw the page.
// With the ref of a box it sets only those that are sent along with it, and the rest stay pending.
func (r *run) setFilters(ctx context.Context, box string) error {
	var left []Filter
	loads := r.loads
	// Working a control, or only leaving the box, may make the form send itself.
	sent := func() bool { return box != "" && r.loads != loads }
	for i, filter := range r.pending {
		if sent() {
			left = append(left, filter)
			continue
		}
		plan, err := r.planFilter(ctx, filter, box)
		if err == nil && len(plan.Steps) > 0 {
			err = r.work(ctx, plan.Steps)
		}
		switch {
		case refusedByPage(err) && sent():
			left = append(left, filter)
		case refusedByPage(err) || protocol.CodeOf(err) == protocol.CodeBadArgument:
			r.unset(filter, err.Error())
		case err != nil:
			r.pending = append(left, r.pending[i:]...)
			return err
		case plan.Problem != "":
			r.unset(filter, plan.Problem)
		case len(plan.Steps) == 0:
			left = append(left, filter)
		default:
			r.used.SearchFilters = append(r.used.SearchFilters, filter.Label)
			if box == "" {
				r.refining.apply = r.applying(plan, r.refining.apply)
			}
		}
	}
	r.pending = left
	return nil
}

func (r *run) applying(plan protocol.FilterPlan, earlier sender) sender {
	last := plan.Steps[len(plan.Steps)-1]
	switch {
	case r.last.Navigated:
		return nil
	case plan.Apply != "":
		return r.clicking(plan.Apply)
	case last.Action == protocol.FilterType && !last.Suggests:
		return r.pressing(last.Ref, "Enter")
	default:
		return earlier
	}
}

func (r *run) unset(filter Filter, why string) {
	r.warn("the filter %s was not set. %s", render.Quote(filter.Label), why)
}

// planFilter asks the page how to set a filter, after unfolding the filters if they are hidden.
func (r *run) planFilter(ctx context.Context, filter Filter, box string) (protocol.FilterPlan, error) {
	query := protocol.AskFilterPlan.With(protocol.FilterRequest{Label: filter.Label, Values: filter.Values, Box: box}).InFrameOf(box)
	plan, err := browser.Ask(ctx, r.tab, query)
	if err != nil || plan.Reveal == "" {
		return plan, err
	}
	if err := r.clicking(plan.Reveal)(ctx); err != nil {
		return plan, err
	}
	return browser.Ask(ctx, r.tab, query)
}

func (r *run) work(ctx context.Context, steps []protocol.FilterStep) error {
	for _, step := range steps {
		var err error
		switch reporting := quietly(ctx, actionSettle, r.Wait); step.Action {
		case protocol.FilterChoose:
			err = r.note(r.tab.Choose(ctx, step.Ref, step.Values, reporting))
		case protocol.FilterCheck, protocol.FilterUncheck:
			err = r.note(r.tab.SetChecked(ctx, step.Ref, step.Action == protocol.FilterCheck, reporting))
		case protocol.FilterType:
			err = r.typeFilter(ctx, step, reporting)
		case protocol.FilterKeep:
		case protocol.FilterClick:
			err = r.act(ctx, protocol.Action{Kind: protocol.ActClick, Target: step.Ref, Reporting: reporting})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// typeFilter types a value, and picks the suggestion that starts with it, as place fields require.
func (r *run) typeFilter(ctx context.Context, step protocol.FilterStep, reporting protocol.Reporting) error {
	value := strings.Join(step.Values, ", ")
	if err := r.act(ctx, protocol.Action{Kind: protocol.ActType, Target: step.Ref, Text: value, Reporting: reporting}); err != nil {
		return err
	}
	if r.last.Differs && r.last.Value != nil && !strings.Contains(text.Spaced(*r.last.Value), text.Spaced(value)) {
		return protocol.Errorf(protocol.CodeChanged, "Its field holds %s.", render.Quote(*r.last.Value))
	}
	if !step.Suggests || r.last.Navigated {
		return nil
	}
	option, err := browser.Ask(ctx, r.tab, protocol.AskSuggestion.With(protocol.FieldText{Ref: step.Ref, Text: value}).InFrameOf(step.Ref))
	if err != nil || option == "" {
		return err
	}
	return r.act(ctx, protocol.Action{Kind: protocol.ActClick, Target: option, Reporting: reporting})
}
