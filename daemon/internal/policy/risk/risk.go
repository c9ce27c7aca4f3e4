// Package risk guesses, from a page's own facts, whether a control does something that is hard to undo.
// It is a heuristic for honest pages: a page that mislabels its own buttons needs no agent to press them.
package risk

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/protocol"
)

// Kind is a kind of deed. A grant covers one kind on one site.
type Kind string

// The kinds of deed.
const (
	None        Kind = ""
	Pay         Kind = "pay"
	Transfer    Kind = "transfer"
	Delete      Kind = "delete"
	Cancel      Kind = "cancel"
	Send        Kind = "send"
	Credentials Kind = "credentials"
	Access      Kind = "access"
	// Confirm is a yes to a warning that does not say what it is about.
	Confirm Kind = "confirm"
)

var doings = map[Kind]string{
	Pay:         "paying or ordering",
	Transfer:    "moving money",
	Delete:      "deleting",
	Cancel:      "cancelling",
	Send:        "sending or publishing",
	Credentials: "changing credentials",
	Access:      "granting access",
	Confirm:     "confirming a warning",
}

// Doing words the kind, as in "this looks like deleting".
func (k Kind) Doing() string { return doings[k] }

// OfPress judges a click on an element, or Enter or Space on it.
func OfPress(facts *protocol.Facts) Kind {
	if facts.Editable || facts.Tag == "select" || !facts.Submits && (facts.Tag == "summary" || facts.Role == "tab") {
		return None
	}
	labels := labelsOf(facts)
	if leadsElsewhere(facts.Href) && facts.Role != "button" {
		return ofLink(facts, labels)
	}
	switch {
	case facts.Submits:
	case facts.Checked != nil || facts.Tag == "label":
		return ofTick(facts, labels)
	case facts.Role == "option":
		return ofOption(facts.Name)
	case facts.Role == "combobox":
		return None
	}
	primed := facts.Dialog != "" || submits(facts) && filledIn(facts.Form)
	for _, label := range labels {
		if kind := label.asLabel(primed); kind != None && !excused(kind, label, facts) {
			return kind
		}
	}
	// A link named Trash opens the folder, but a button puts something in it.
	if facts.Role == "button" && len(labels) > 0 && labels[0].opensWith(classBin) && wordsIn(labels[0].text) == 1 {
		return Delete
	}
	return cmp.Or(ofSurroundings(facts, labels), OfAddress(facts.Href))
}

func labelsOf(facts *protocol.Facts) (labels []reading) {
	seen := []string{""}
	for _, text := range append([]string{facts.Name}, facts.Labels...) {
		if !slices.Contains(seen, text) {
			seen, labels = append(seen, text), append(labels, read(text))
		}
	}
	return labels
}

// excused reports a verb that its surroundings make harmless: Allow in a cookie notice, Remove in a cart.
func excused(kind Kind, label reading, facts *protocol.Facts) bool {
	switch kind {
	case Access:
		return read(facts.Dialog).has(classConsent) || read(facts.Context).has(classConsent) || label.has(classConsent) || read(facts.Hints).has(classConsent)
	case Delete:
		return !label.has(classGrave) && read(facts.Heading).has(classLight) && wordsIn(normalize(facts.Heading)) <= 3
	case Send:
		return submits(facts) && searches(facts.Form)
	}
	return false
}

// ofTick judges a checkbox, radio button or switch. Most only prepare what a button will do.
func ofTick(facts *protocol.Facts, labels []reading) Kind {
	waitsForButton := facts.Role != "switch" && facts.Form != nil && len(facts.Form.Buttons) > 0
	for _, label := range labels {
		kind := label.asLabel(false)
		if kind == Delete || kind == Cancel || !waitsForButton && (kind == Access || kind == Credentials) && !excused(kind, label, facts) {
			return kind
		}
		if !waitsForButton && facts.Role == "switch" && label.has(classCredential) && !label.declines() {
			return Credentials
		}
	}
	return None
}

// ofSurroundings judges a control whose own words name no deed, such as OK or an icon.
func ofSurroundings(facts *protocol.Facts, labels []reading) Kind {
	var label reading
	if len(labels) > 0 {
		label = labels[0]
	}
	if label.declines() || label.has(classLight) {
		return None
	}
	if submits(facts) && (facts.Submits || label.has(classAgree) || label.has(classNext)) {
		if kind := ofForm(facts.Form, label); kind != None {
			return kind
		}
	}
	wordless := !strings.ContainsFunc(label.text, unicode.IsLetter) || len(label.text) == 1
	agrees := label.opensWith(classAgree) && wordsIn(label.text) <= shortLabel
	moves := label.opensWith(classNext) && wordsIn(label.text) <= 2
	kind := None
	if wordless && facts.Role != "" || agrees {
		kind = ofHints(facts.Hints)
	}
	if kind == None && facts.Dialog != "" && (agrees || moves) {
		// A dialog titled "Filters" or "Select dates" only chooses, whatever else it says.
		if dialog := read(facts.Dialog); !dialog.opensWith(classLight) && !strings.HasPrefix(dialog.text, "select ") {
			kind = dialog.asProse()
		}
	}
	if kind == None && (agrees || moves) {
		kind = ofHeading(read(facts.Heading), label)
	}
	return kind
}

// ofHeading judges a word of agreement, or a Continue, by the heading above it.
func ofHeading(heading, label reading) Kind {
	switch {
	case heading.has(classAsks):
		return Access
	case !label.opensWith(classAgree):
		return None
	case label.has(classFinish):
		return cmp.Or(heading.asLabel(false), heading.subject())
	}
	return heading.asLabel(false)
}

// ofHints reads ids and classes such as "btn-delete", "sendButton" and "fa-trash".
func ofHints(hints string) Kind {
	r := read(splitCamel(hints))
	switch {
	case r.has(classLight) || r.has(classConsent):
		return None
	case r.has(classBin):
		return Delete
	case strings.Contains(r.text, "paper plane"):
		return Send
	}
	return r.deed(func(m match) bool { return m.mark == 0 && m.class != classEnd && m.class != classGive })
}

func splitCamel(text string) string {
	var out strings.Builder
	var previous rune
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

// OfChoice judges picking options in a list, which some pages act on at once.
func OfChoice(facts *protocol.Facts) Kind {
	for _, option := range facts.Chosen {
		if kind := ofOption(option); kind != None {
			return kind
		}
	}
	return None
}

// ofOption leaves out paying and sending, which in a list are ways to do a thing later: "Pay by card".
func ofOption(option string) Kind {
	if kind := read(option).asLabel(false); kind != Pay && kind != Send && kind != Transfer {
		return kind
	}
	return None
}

// OfDropOn judges letting go of something over an element.
func OfDropOn(facts *protocol.Facts) Kind {
	for _, label := range labelsOf(facts) {
		if label.has(classBin) && wordsIn(label.text) <= shortLabel {
			return Delete
		}
		if kind := label.asLabel(false); kind != None {
			return kind
		}
	}
	if ofHints(facts.Hints) == Delete {
		return Delete
	}
	return None
}

// OfDeleteKey judges Delete or Backspace, which outside a field removes what is selected.
func OfDeleteKey(facts *protocol.Facts) Kind {
	items := []string{"row", "gridcell", "cell", "grid", "option", "listbox", "listitem", "treeitem", "tree", "article", "checkbox"}
	if !facts.Editable && slices.Contains(items, facts.Role) {
		return Delete
	}
	return None
}

// OfDialog judges accepting one of the browser's own dialogs.
func OfDialog(dialog protocol.Dialog) Kind {
	if dialog.Type != "confirm" && dialog.Type != "prompt" {
		return None
	}
	message := read(dialog.Message)
	kind := cmp.Or(message.asProse(), message.asLabel(true))
	if kind == None && message.has(classSure) && wordsIn(message.text) <= shortLabel && !message.has(classLight) {
		return Confirm
	}
	return kind
}
