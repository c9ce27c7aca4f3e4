package trajectory

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
)

// Actions returns the steps that a routine repeats. They share their arguments with the record.
func (r Result) Actions() (steps []routine.Step) {
	for _, step := range r.Steps {
		isLasting := step.Tool == "browser_wait_for" || step.Arguments["filename"] != nil
		if step.Failed || step.Kind != KindAction && step.Kind != KindStart && !isLasting {
			continue
		}
		steps = append(steps, routine.Step{Tool: step.Tool, Arguments: step.Arguments, Elements: step.Elements, Tabs: step.Tabs, URL: step.URL, Message: step.Message})
	}
	return steps
}

// Values lists the text that the record's steps typed or chose.
func (r Result) Values() (values []string) {
	for _, input := range routine.Inputs(r.Actions()) {
		if value, isText := input.Text(); isText {
			values = append(values, value)
		}
	}
	return values
}

// Set changes typed or chosen values, by the names that a routine would give them. A later element that is
// named by an old value, such as a suggestion or the new row, is then looked for by the new one.
func (r Result) Set(values map[string]string) error {
	steps := r.Actions()
	inputs := routine.Inputs(steps)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		index := slices.IndexFunc(inputs, func(input routine.Input) bool { return strings.EqualFold(input.Name, name) })
		if index < 0 {
			names := []string{}
			for _, input := range inputs {
				names = append(names, input.Name)
			}
			return fmt.Errorf("the record has no value named %.80q; it has %q", name, names)
		}
		input, value := inputs[index], values[name]
		old, _ := input.Text()
		if _, isList := input.In[input.Key].([]any); isList {
			input.In[input.Key] = []any{value}
		} else {
			input.In[input.Key] = value
		}
		for _, later := range steps[input.Step+1:] {
			for i := range later.Elements {
				routine.Rename(&later.Elements[i], old, value)
			}
		}
	}
	return nil
}
