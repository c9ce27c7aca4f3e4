package risk

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// ofMarkup judges a control by its ids, classes and data-method, which are English whatever the page's language.
func ofMarkup(facts *protocol.Facts, label scanned) Kind {
	hints := scanHints(facts.Hints)
	if isWidget(hints) || facts.Type == "reset" || inTrivialArea(facts) && !facts.Submits {
		return None
	}
	kind := None
	switch {
	case facts.Method == http.MethodDelete && !scan(facts.Href).has(classTrivial) && !inTrivialArea(facts):
		return Delete
	case label.wordless() && sendsMessage(facts, hints):
		return Send
	case label.wordless() && facts.Role != "", label.agrees(), facts.Submits && !label.has(classNext):
		kind = ofHints(facts.Hints)
	}
	// A "danger" class may only make a button red, so it needs a dialog or a verb to go with it.
	acts := facts.Dialog != "" || slices.ContainsFunc([]class{classAgree, classNext, verbEnd, verbCancel, verbClear, verbChange, verbOperate}, label.has)
	if acts && hints.has(classDanger) && (facts.Role == "button" || facts.Role == "menuitem") && !label.has(classPane) && !inTrivialArea(facts) {
		return cmp.Or(kind, scan(facts.Dialog).asProse(), Confirm)
	}
	return kind
}

// ofHints reads ids and classes such as "btn-delete", "sendButton" and "fa-trash".
func ofHints(hints string) Kind {
	r := scanHints(hints)
	switch {
	case isWidget(r), r.has(classHarmless):
		return None
	case r.has(classTrash):
		return Delete
	case strings.Contains(r.text, "paper plane"):
		return Send
	}
	// Close, add, start and submit are too common in class names to count.
	return r.effect(func(m match) bool {
		return m.mark == 0 && m.text != "submit" && !slices.Contains([]class{verbEnd, verbGrant, verbOperate, verbStart}, m.class)
	})
}

func isWidget(hints scanned) bool {
	return hints.has(classWidget) || hints.has(classTrivialArea) || hints.has(classConsent)
}

// sendsMessage reports the icon at the end of a message box that holds a text.
func sendsMessage(facts *protocol.Facts, hints scanned) bool {
	form := facts.Form
	if facts.Role != "button" || form == nil || len(form.Buttons) == 0 || hints.has(classDismiss) || !contentsOf(form).message {
		return false
	}
	return hints.has(verbFinish) || form.Buttons[len(form.Buttons)-1] == facts.Name && facts.Name != "×"
}

func scanHints(hints string) scanned { return scan(text.SplitCamel(hints)) }
