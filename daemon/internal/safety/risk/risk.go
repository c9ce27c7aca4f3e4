// Package risk guesses, from a page's own facts, whether a control does something that is hard to undo.
// It is a heuristic for honest pages: a page that mislabels its own buttons needs no agent to press them.
package risk

import (
	"cmp"
	"net/http"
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
func OfPress(facts *protocol.Facts) Kind {
	if facts.Editable || facts.Tag == "select" || !facts.Submits && onlyShows(facts) {
		return None
	}
	labels := labelsOf(facts)
	if leadsElsewhere(facts.Href) && facts.Role != "button" && (facts.Method == "" || facts.Method == http.MethodGet) {
		return ofLink(facts, labels)
	}
	switch {
	case facts.Submits:
	case facts.Checked != nil || facts.Tag == "label":
		return ofCheckable(facts, labels)
	case facts.Role == "option", facts.Opens == "view" && facts.Name != "":
		return ofOption(facts.Name)
	case facts.Role == "combobox":
		return None
	}
	inDialogOrFilledForm := facts.Dialog != "" || submits(facts) && filledIn(facts.Form)
	overruled := false
	for _, label := range labels {
		kind := label.asLabel(inDialogOrFilledForm)
		if kind != None && !harmlessInContext(kind, label, facts) {
			return kind
		}
		overruled = overruled || kind != None
	}
	var label scanned
	if len(labels) > 0 {
		label = labels[0]
	}
	switch {
	case overruled && !facts.Submits:
		return OfAddress(facts.Href)
	// A link named Trash opens the folder, but a button puts something in it.
	case facts.Role == "button" && label.opensWith(classTrash) && countWords(label.text) == 1:
		return Delete
	}
	return cmp.Or(ofBareVerb(facts, label), ofSurroundings(facts, label), OfAddress(facts.Href))
}

// onlyShows reports a tab, a menu's button or the title of a folded section.
func onlyShows(facts *protocol.Facts) bool {
	// Tooltip libraries mark any button as expandable, so a section also needs a title's length.
	section := facts.Opens == "section" && countWords(normalize(facts.Name)) > 3
	return facts.Href == "" && (section || facts.Opens == "menu") || facts.Tag == "summary" || facts.Role == "tab"
}

func labelsOf(facts *protocol.Facts) (labels []scanned) {
	seen := []string{""}
	for _, text := range append([]string{facts.Name}, facts.Labels...) {
		if !slices.Contains(seen, text) {
			seen, labels = append(seen, text), append(labels, scan(text))
		}
	}
	return labels
}

// harmlessInContext reports a risky verb that its surroundings make harmless: Allow in a cookie notice, Remove in a cart.
func harmlessInContext(kind Kind, label scanned, facts *protocol.Facts) bool {
	if label.question && countWords(label.text) > 2 && !label.has(classAreYouSure) {
		return true
	}
	switch kind {
	case Access:
		return slices.ContainsFunc([]string{facts.Dialog, facts.Context, facts.Notice, facts.Hints, facts.Group, label.text}, func(text string) bool {
			return scan(text).has(classConsent)
		})
	case Delete:
		return !label.has(classIrreversible) && !label.has(objectService) && inTrivialArea(facts)
	case Send:
		return submits(facts) && (searches(facts.Form) || signsIn(facts.Form))
	case Pay:
		return label.has(classReserve) && scan(facts.Notice).has(classNoCharge)
	}
	return false
}

// inTrivialArea reports a control in a cart, a set of filters or the like.
func inTrivialArea(facts *protocol.Facts) bool {
	dialog := scan(facts.Dialog)
	if dialog.has(classIrreversible) {
		return false
	}
	if dialog.has(classTrivial) && dialog.has(classTrivialArea) && countWords(dialog.text) <= longestLabel {
		return true
	}
	heading := scan(facts.Heading)
	return heading.has(classTrivial) && countWords(heading.text) <= 3 || isWidget(scanHints(facts.Hints)) || scanHints(facts.Group).has(classTrivialArea)
}

// ofCheckable judges a checkbox, radio button or switch. Most only prepare what a button will do.
func ofCheckable(facts *protocol.Facts, labels []scanned) Kind {
	waitsForButton := facts.Role != "switch" && facts.Form != nil && len(facts.Form.Buttons) > 0
	for _, label := range labels {
		kind := label.asLabel(false)
		switch {
		// A sentence is an answer to a survey.
		case (kind == Delete || kind == Cancel) && (!waitsForButton || countWords(label.text) <= shortLabel):
			return kind
		case waitsForButton, label.declines():
		case (kind == Access || kind == Credentials) && !harmlessInContext(kind, label, facts):
			return kind
		case facts.Role != "switch", label.has(classTrivial):
		case label.has(objectCredential):
			return Credentials
		case label.has(classRenewal):
			return Cancel
		case label.has(classPrivileged):
			return Access
		}
	}
	return None
}

// OfChoice judges picking options in a list, which some pages act on at once.
func OfChoice(facts *protocol.Facts) Kind {
	name := scan(facts.Name)
	if name.has(classSortOrFilter) {
		return None
	}
	// A list of roles above a table filters it, but one in a person's row changes that person's.
	setsRole := name.has(classRole) && (facts.Context != facts.Heading || countWords(name.text) > 1)
	for _, option := range facts.Chosen {
		if kind := ofOption(option); kind != None {
			return kind
		}
		if setsRole && scan(option).has(classPrivileged) && (facts.Form == nil || facts.Form.Implied) {
			return Access
		}
	}
	return None
}

// ofOption judges an option in a list. "Pay by card" and the like only choose how something will be done later.
func ofOption(option string) Kind {
	if kind := scan(option).asLabel(false); !slices.Contains([]Kind{Pay, Send, Transfer, Sign}, kind) {
		return kind
	}
	return None
}

// OfDropOn judges letting go of something over an element.
func OfDropOn(facts *protocol.Facts) Kind {
	for _, label := range labelsOf(facts) {
		if label.has(classTrash) && countWords(label.text) <= shortLabel {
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

// OfName judges pressing a button from its name alone, for a caller that has none of the page's facts.
func OfName(name string) Kind {
	return OfPress(&protocol.Facts{Element: protocol.Element{Role: "button", Name: name}})
}
