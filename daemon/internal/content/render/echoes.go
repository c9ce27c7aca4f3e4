package render

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// withoutEchoes returns a report's diff without the lines that only repeat a value which the reply reads back.
func withoutEchoes(report *Report) []protocol.Change {
	changes := withoutEcho(slices.Clone(report.Diff), report.Element, report.Value)
	for _, step := range report.Steps {
		changes = withoutEcho(changes, step.Element, step.Value)
	}
	return changes
}

func withoutEcho(changes []protocol.Change, field *protocol.Element, value *string) []protocol.Change {
	if field == nil || field.Ref == "" || value == nil {
		return changes
	}
	added := slices.IndexFunc(changes, func(change protocol.Change) bool { return change.Added && change.Node.Ref == field.Ref })
	if added < 0 || !shows(changes[added].Node, *value) {
		return changes
	}
	now := changes[added].Node
	for removed, change := range slices.Backward(changes[:added]) {
		before := change.Node
		if change.Added || before.Role != now.Role || before.Name != now.Name {
			continue
		}
		if slices.Equal(otherStates(before), otherStates(now)) {
			return slices.Delete(slices.Delete(changes, added, added+1), removed, removed+1)
		}
		break
	}
	return changes
}

// shows is true if a node holds the value. A tree puts text on one line, and cuts what is long.
func shows(node protocol.Node, value string) bool {
	if slices.Contains([]string{"checkbox", "radio", "switch"}, node.Role) {
		return slices.Contains(node.States, "checked") == (value == "true")
	}
	value = strings.Join(strings.Fields(value), " ")
	start, isCut := strings.CutSuffix(node.Text, "…")
	return node.Text == value || isCut && strings.HasPrefix(value, start)
}

// otherStates are those that a value does not tell, such as "invalid".
func otherStates(node protocol.Node) []string {
	return slices.DeleteFunc(slices.Clone(node.States), func(state string) bool { return state == "checked" })
}
