package gate

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxFieldValue = 300

// changedFields lists the fields that will have been changed once a request is done.
func changedFields(request Request) []protocol.ChangedField {
	if request.Element == nil {
		return nil
	}
	return changedFieldsIn(request.Element, request)
}

func changedFieldsIn(facts *protocol.Facts, request Request) []protocol.ChangedField {
	own, changes := changeBy(facts, request)
	if !changes {
		return facts.Changed
	}
	all := slices.Clone(facts.Changed)
	if at := slices.IndexFunc(all, func(field protocol.ChangedField) bool { return field.Ref == own.Ref }); at >= 0 {
		own.From = all[at].From
		all = slices.Delete(all, at, at+1)
	}
	if own.To == own.From && own.Sensitive == "" {
		return all
	}
	return append(all, own)
}

// changeBy returns the change that a request makes to its own element, if that is a field.
func changeBy(facts *protocol.Facts, request Request) (field protocol.ChangedField, changes bool) {
	action := request.Action
	if action == nil || facts.AsField == nil {
		return field, false
	}
	field = *facts.AsField
	field.From, field.InForm = field.To, true
	switch {
	case action.Kind == protocol.ActType && field.Sensitive != "":
		field.To = protocol.Mask
	case action.Kind == protocol.ActType && action.Replace != "" && strings.Contains(field.From, action.Replace):
		field.To = render.Clip(strings.Replace(field.From, action.Replace, action.Text, 1), maxFieldValue)
	case action.Kind == protocol.ActType && action.At != "":
		field.To = render.Clip(field.From+action.Text, maxFieldValue)
	case action.Kind == protocol.ActType:
		field.To = render.Clip(action.Text, maxFieldValue)
	case action.Kind == protocol.ActSelect && field.Sensitive == "":
		field.To = strings.Join(facts.Chosen, ", ")
	case facts.Checked != nil && gestureOf(request).presses:
		if field.To = protocol.FieldOn; *facts.Checked && field.Type != "radio" {
			field.To = protocol.FieldOff
		}
	default:
		return field, false
	}
	return field, true
}

// afterTyping returns the facts about a request's element as they will be when Enter is pressed in it.
func afterTyping(request Request) *protocol.Facts {
	shown, judged := *request.Element, *request.Element.ToJudge()
	judged.Changed = changedFieldsIn(&judged, request)
	shown.Unmasked = &judged
	return &shown
}
