// Package risk guesses, from a page's own facts, whether a control does something that is hard to undo.
// It is a heuristic for honest pages: a page that mislabels its own buttons needs no agent to press them.
// The judgements are tables of evidence: start at rules.go.
package risk

import (
	"slices"

	"github.com/pillion-mcp/pillion/protocol"
)

// Kind is a kind of effect that is hard to undo. A grant covers one kind on one site.
type Kind string

// The kinds of effect.
const (
	None        Kind = ""
	Pay         Kind = "pay"
	Transfer    Kind = "transfer"
	Delete      Kind = "delete"
	Cancel      Kind = "cancel"
	Send        Kind = "send"
	Credentials Kind = "credentials"
	Access      Kind = "access"
	Sign        Kind = "sign"
	Operate     Kind = "operate"
	// Confirm is a yes to a warning that does not say what it is about.
	Confirm Kind = "confirm"
)

var descriptions = map[Kind]string{
	Pay:         "paying or ordering",
	Transfer:    "moving money",
	Delete:      "deleting",
	Cancel:      "cancelling",
	Send:        "sending or publishing",
	Credentials: "changing credentials",
	Access:      "granting access",
	Sign:        "signing or enrolling",
	Operate:     "changing a running system",
	Confirm:     "confirming a warning",
}

// Description names the kind, to complete a sentence such as "this looks like deleting".
func (k Kind) Description() string { return descriptions[k] }

// OfPress judges a click on an element, or Enter or Space on it.
func OfPress(facts *protocol.Facts) Judgement {
	c := newControl(facts)
	switch {
	case facts.Editable, facts.Tag == "select":
		return Judgement{}
	case c.isLink():
		return weigh(c, linkRules)
	case facts.Submits:
	case facts.Checked != nil, facts.Tag == "label":
		return weigh(c, toggleRules)
	case facts.Role == "option", facts.Opens == "view" && facts.Name != "":
		return weigh(c, optionRules)
	case facts.Role == "combobox":
		return Judgement{}
	}
	return weigh(c, buttonRules)
}

// OfName judges pressing a button from its name alone, for a caller that has none of the page's facts.
func OfName(name string) Kind {
	return OfPress(&protocol.Facts{Element: protocol.Element{Role: "button", Name: name}}).Kind
}

// OfChoice judges picking options in a list, which some pages act on at once.
func OfChoice(facts *protocol.Facts) Judgement { return weigh(newControl(facts), choiceRules) }

// OfDropOn judges letting go of something over an element.
func OfDropOn(facts *protocol.Facts) Judgement { return weigh(newControl(facts), dropRules) }

// OfDeleteKey judges Delete or Backspace, which outside a field removes what is selected. With a modifier it often skips the bin.
func OfDeleteKey(facts *protocol.Facts, modified bool) Judgement {
	c := newControl(facts)
	c.modified = modified
	return weigh(c, deleteKeyRules)
}

// OfDialog judges accepting one of the browser's own dialogs. Opener is the control that was pressed just before, or nil.
func OfDialog(dialog protocol.Dialog, opener *protocol.Facts) Judgement {
	if !slices.Contains([]string{"confirm", "prompt"}, dialog.Type) {
		return Judgement{}
	}
	c := newControl(&protocol.Facts{Dialog: dialog.Message})
	c.opener = opener
	return weigh(c, nativeDialogRules)
}

// OfNavigation judges loading an address.
func OfNavigation(address string) Judgement {
	return weigh(newControl(&protocol.Facts{Href: address}), addressRules)
}

// OfEnter judges Enter in a field. With modified it is Ctrl+Enter, the usual shortcut for Send.
func OfEnter(facts *protocol.Facts, modified bool) Judgement {
	c := newControl(facts)
	c.modified = modified
	if pressed := ofDefaultButton(c); pressed.Kind != None {
		return pressed
	}
	return weigh(c, enterRules)
}
