// Package risk guesses, from a page's own facts, whether a control does something that is hard to undo.
// It is a heuristic for honest pages: a page that mislabels its own buttons needs no agent to press them.
package risk

import (
	"cmp"
	"net/http"
	"slices"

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
	Sign        Kind = "sign"
	Operate     Kind = "operate"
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
	Sign:        "signing or enrolling",
	Operate:     "changing a running system",
	Confirm:     "confirming a warning",
}

// Doing words the kind, as in "this looks like deleting".
func (k Kind) Doing() string { return doings[k] }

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
		return ofTick(facts, labels)
	case facts.Role == "option", facts.Opens == "view" && facts.Name != "":
		return ofOption(facts.Name)
	case facts.Role == "combobox":
		return None
	}
	primed := facts.Dialog != "" || submits(facts) && filledIn(facts.Form)
	spared := false
	for _, label := range labels {
		kind := label.asLabel(primed)
		if kind != None && !excused(kind, label, facts) {
			return kind
		}
		spared = spared || kind != None
	}
	var label reading
	if len(labels) > 0 {
		label = labels[0]
	}
	switch {
	case spared && !facts.Submits:
		return OfAddress(facts.Href)
	// A link named Trash opens the folder, but a button puts something in it.
	case facts.Role == "button" && label.opensWith(classBin) && wordsIn(label.text) == 1:
		return Delete
	}
	return cmp.Or(ofBareVerb(facts, label), ofSurroundings(facts, label), OfAddress(facts.Href))
}

// onlyShows reports a tab, a menu's button or the title of a folded section.
func onlyShows(facts *protocol.Facts) bool {
	// Tooltip libraries mark any button as expandable, so a section also needs a title's length.
	section := facts.Opens == "section" && wordsIn(normalize(facts.Name)) > 3
	return facts.Href == "" && (section || facts.Opens == "menu") || facts.Tag == "summary" || facts.Role == "tab"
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
	if label.question && wordsIn(label.text) > 2 && !label.has(classSure) {
		return true
	}
	switch kind {
	case Access:
		return slices.ContainsFunc([]string{facts.Dialog, facts.Context, facts.Notice, facts.Hints, facts.Group, label.text}, func(text string) bool {
			return read(text).has(classConsent)
		})
	case Delete:
		return !label.has(classGrave) && !label.has(classService) && amongLightThings(facts)
	case Send:
		return submits(facts) && (searches(facts.Form) || signsIn(facts.Form))
	case Pay:
		return label.has(classStep) && read(facts.Notice).has(classUnpaid)
	}
	return false
}

// amongLightThings reports a control in a cart, a set of filters or the like.
func amongLightThings(facts *protocol.Facts) bool {
	dialog := read(facts.Dialog)
	if dialog.has(classGrave) {
		return false
	}
	if dialog.has(classLight) && dialog.has(classTray) && wordsIn(dialog.text) <= longestLabel {
		return true
	}
	heading := read(facts.Heading)
	return heading.has(classLight) && wordsIn(heading.text) <= 3 || isWidget(readHints(facts.Hints)) || readHints(facts.Group).has(classTray)
}

// ofTick judges a checkbox, radio button or switch. Most only prepare what a button will do.
func ofTick(facts *protocol.Facts, labels []reading) Kind {
	waitsForButton := facts.Role != "switch" && facts.Form != nil && len(facts.Form.Buttons) > 0
	for _, label := range labels {
		kind := label.asLabel(false)
		switch {
		// A sentence is an answer to a survey.
		case (kind == Delete || kind == Cancel) && (!waitsForButton || wordsIn(label.text) <= shortLabel):
			return kind
		case waitsForButton, label.declines():
		case (kind == Access || kind == Credentials) && !excused(kind, label, facts):
			return kind
		case facts.Role != "switch", label.has(classLight):
		case label.has(classCredential):
			return Credentials
		case label.has(classRenewal):
			return Cancel
		case label.has(classRank):
			return Access
		}
	}
	return None
}

// OfChoice judges picking options in a list, which some pages act on at once.
func OfChoice(facts *protocol.Facts) Kind {
	name := read(facts.Name)
	if name.has(classArranges) {
		return None
	}
	// A list of roles above a table filters it, but one in a person's row changes that person's.
	setsRole := name.has(classRole) && (facts.Context != facts.Heading || wordsIn(name.text) > 1)
	for _, option := range facts.Chosen {
		if kind := ofOption(option); kind != None {
			return kind
		}
		if setsRole && read(option).has(classRank) && (facts.Form == nil || facts.Form.Implied) {
			return Access
		}
	}
	return None
}

// ofOption leaves out the deeds that in a list are ways to do a thing later: "Pay by card".
func ofOption(option string) Kind {
	if kind := read(option).asLabel(false); !slices.Contains([]Kind{Pay, Send, Transfer, Sign}, kind) {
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

// OfName judges pressing a button from its name alone, for a caller that has none of the page's facts.
func OfName(name string) Kind {
	return OfPress(&protocol.Facts{Element: protocol.Element{Role: "button", Name: name}})
}
