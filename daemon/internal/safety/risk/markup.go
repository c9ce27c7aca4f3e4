package risk

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// ofMarkup judges a control by what its authors wrote for themselves, which is English in any language.
func ofMarkup(facts *protocol.Facts, label reading) Kind {
	hints := readHints(facts.Hints)
	if isWidget(hints) || facts.Type == "reset" || amongLightThings(facts) && !facts.Submits {
		return None
	}
	kind := None
	switch {
	case facts.Method == http.MethodDelete && !read(facts.Href).has(classLight) && !amongLightThings(facts):
		return Delete
	case label.wordless() && sendsMessage(facts, hints):
		return Send
	case label.wordless() && facts.Role != "", label.agrees(), facts.Submits && !label.has(classNext):
		kind = ofHints(facts.Hints)
	}
	// Red is also just a colour, so it needs a dialog or a verb to go with it.
	acts := facts.Dialog != "" || slices.ContainsFunc([]class{classAgree, classNext, classEnd, classAnnul, classClear, classChange, classWork}, label.has)
	if acts && hints.has(classDanger) && (facts.Role == "button" || facts.Role == "menuitem") && !label.has(classPane) && !amongLightThings(facts) {
		return cmp.Or(kind, read(facts.Dialog).asProse(), Confirm)
	}
	return kind
}

// ofHints reads ids and classes such as "btn-delete", "sendButton" and "fa-trash".
func ofHints(hints string) Kind {
	r := readHints(hints)
	switch {
	case isWidget(r), r.has(classHarmless):
		return None
	case r.has(classBin):
		return Delete
	case strings.Contains(r.text, "paper plane"):
		return Send
	}
	// Close, add, start and submit are too common in class names to count.
	return r.deed(func(m match) bool {
		return m.mark == 0 && m.text != "submit" && !slices.Contains([]class{classEnd, classGive, classWork, classBegin}, m.class)
	})
}

func isWidget(hints reading) bool {
	return hints.has(classWidget) || hints.has(classTray) || hints.has(classConsent)
}

// sendsMessage reports the icon at the end of a message box that holds a text.
func sendsMessage(facts *protocol.Facts, hints reading) bool {
	form := facts.Form
	if facts.Role != "button" || form == nil || len(form.Buttons) == 0 || hints.has(classAside) || !contentsOf(form).message {
		return false
	}
	return hints.has(classFinish) || form.Buttons[len(form.Buttons)-1] == facts.Name && facts.Name != "×"
}

func readHints(hints string) reading { return read(text.SplitCamel(hints)) }
