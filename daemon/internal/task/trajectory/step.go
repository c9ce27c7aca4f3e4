package trajectory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/protocol"
)

// Masked stands for a password, a code or a card number.
const Masked = routine.Masked

// shortestSecret bounds what is searched for in other text. Masking every "a" would ruin a record, and give the secret away too.
const shortestSecret = 3

// Target is an argument that names an element: In[Key].
type Target struct {
	In  map[string]any
	Key string
}

func (t Target) String() string { return fmt.Sprint(t.In[t.Key]) }

// Targets finds the arguments of a call that name elements, by the names that browser servers give them.
func Targets(toolName string, arguments map[string]any) (targets []Target) {
	keys := []string{"target", "ref", "uid", "selector", "startTarget", "startRef", "from_uid", "endTarget", "endRef", "to_uid"}
	// Elsewhere an index counts tabs or requests.
	if slices.Contains([]string{"CLICK", "TYPE", "SELECT", "HOVER"}, verb(toolName)) {
		keys = append(keys, "index")
	}
	for _, key := range keys {
		if arguments[key] != nil {
			targets = append(targets, Target{arguments, key})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		items, _ := arguments[key].([]any)
		for _, item := range items {
			if field, ok := item.(map[string]any); ok {
				targets = append(targets, Targets(toolName, field)...)
			}
		}
	}
	return targets
}

// CloneArguments copies arguments, with everything in them.
func CloneArguments(arguments map[string]any) map[string]any {
	clone := map[string]any{}
	if raw, err := json.Marshal(arguments); err == nil && arguments != nil {
		_ = json.Unmarshal(raw, &clone)
	}
	return clone
}

func verb(toolName string) string {
	name := strings.ToUpper(strings.TrimPrefix(toolName, "browser_"))
	return cmp.Or(map[string]string{
		"FILL": "TYPE", "FILL_FORM": "TYPE", "TYPE_TEXT": "TYPE", "SELECT_OPTION": "SELECT", "PRESS_KEY": "PRESS",
		"NAVIGATE_PAGE": "NAVIGATE", "NAVIGATE_BACK": "BACK", "FILE_UPLOAD": "UPLOAD", "UPLOAD_FILE": "UPLOAD",
	}[name], name)
}

// Types reports whether a tool puts text into fields.
func Types(toolName string) bool { return verb(toolName) == "TYPE" }

// Describe makes the step for a call and its result, and returns the secrets that the call typed.
// They are masked in the step's arguments; Recorder.Hide takes them out of all other text.
func Describe(kind Kind, toolName string, arguments map[string]any, result dispatch.Result) (step Step, secrets []string) {
	outcome := cmp.Or(result.Outcome, &protocol.Outcome{})
	const mostOutcomeChars = 4000
	step = Step{
		Kind: kind, Tool: toolName, Arguments: CloneArguments(arguments), Failed: result.IsError,
		Outcome: render.Clip(result.Text, mostOutcomeChars), URL: outcome.URL, Title: outcome.Title, Message: outcome.Message,
	}
	if outcome.Approval != nil {
		step.Approval = outcome.Approval.Status
	}
	for _, tab := range append([]protocol.Tab{{ID: outcome.Tab}}, outcome.NewTabs...) {
		if tab.ID != 0 {
			step.Tabs = append(step.Tabs, tab.ID)
		}
	}
	targets := Targets(toolName, step.Arguments)
	if len(targets) == 0 {
		if Types(toolName) || outcome.Sensitive {
			secrets = step.mask(step.Arguments, *outcome)
		}
		step.Actions = []string{word(outcome.Element, toolName, step.Arguments)}
	}
	for i, target := range targets {
		facts := factsOf(outcome, i)
		if Types(toolName) {
			secrets = append(secrets, step.mask(target.In, facts)...)
		}
		step.Elements = append(step.Elements, *cmp.Or(facts.Element, &protocol.Element{}))
		step.Actions = append(step.Actions, word(cmp.Or(facts.Element, &protocol.Element{Name: target.String()}), toolName, target.In))
	}
	if verb(toolName) == "DRAG" && len(step.Actions) == 2 {
		destination := strings.TrimSuffix(step.Actions[1], " -> DRAG")
		step.Actions = []string{step.Actions[0] + ": " + destination}
	}
	return step, secrets
}

// factsOf returns what an outcome says about the call's nth target.
func factsOf(outcome *protocol.Outcome, n int) protocol.Outcome {
	switch {
	case n < len(outcome.Steps):
		return outcome.Steps[n]
	case n == 0:
		return *outcome
	}
	return protocol.Outcome{Element: outcome.Destination}
}

// mask hides typed text unless its field is known to be an ordinary one.
func (s *Step) mask(arguments map[string]any, facts protocol.Outcome) (secrets []string) {
	hints := fmt.Sprintln(arguments["target"], arguments["selector"], arguments["element"], arguments["name"])
	secret := facts.Sensitive || (facts.Element == nil && pageview.Sensitive(hints))
	for _, key := range []string{"text", "value", "key"} {
		text, _ := arguments[key].(string)
		isReference := strings.HasPrefix(text, "{{secret:") && strings.Index(text, "}}") == len(text)-2
		isNamedKey := key == "key" && len([]rune(text)) > 1
		if text == "" || isReference || isNamedKey || (!secret && facts.Element != nil) {
			continue
		}
		// Some servers repeat the text in their reply.
		if len(text) >= shortestSecret {
			s.Outcome = strings.ReplaceAll(s.Outcome, text, Masked)
		}
		if arguments[key] = Masked; secret {
			secrets = append(secrets, text)
		}
	}
	return secrets
}

// word writes an action as Mind2Web does: "<Reason textbox> -> TYPE: too dear".
func word(element *protocol.Element, toolName string, arguments map[string]any) string {
	subject := "page"
	if element != nil {
		subject = strings.TrimSpace(element.Name + " " + element.Role)
	}
	var values []string
	for _, key := range []string{"action", "accept", "url", "searchQuery", "text", "textGone", "regex", "value", "values", "key", "direction", "paths", "function", "reason"} {
		items, isList := arguments[key].([]any)
		if !isList && arguments[key] != nil {
			items = []any{arguments[key]}
		}
		for _, item := range items {
			values = append(values, fmt.Sprint(item))
		}
	}
	action := fmt.Sprintf("<%s> -> %s", subject, verb(toolName))
	if len(values) > 0 {
		action += ": " + render.Clip(strings.Join(values, ", "), 500)
	}
	return render.Line(action)
}
