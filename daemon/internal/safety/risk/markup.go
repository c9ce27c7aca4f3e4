package risk

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// The features of a control's ids, classes and data-method, which are English whatever the page's language.

func isHarmlessWidget(c *control) bool {
	return isWidget(c.hints) || c.Type == "reset" || inTrivialArea(c) && !c.Submits
}

func declaresDelete(c *control) bool {
	return c.Method == http.MethodDelete && !scan(c.Href).has(classTrivial) && !inTrivialArea(c)
}

// hintsEffect counts where the label has no words, only agrees, or submits.
func hintsEffect(c *control) Kind {
	if c.label.wordless() && c.Role != "" || c.label.agrees() || c.Submits && !goesOn(c) {
		return ofHints(c.hints)
	}
	return None
}

// A "danger" class may only make a button red, so it needs actsOrAnswers to go with it.
func styledAsDanger(c *control) Kind {
	if !c.hints.has(classDanger) || c.Role != "button" && c.Role != "menuitem" || c.label.has(classPane) || inTrivialArea(c) {
		return None
	}
	return cmp.Or(c.dialog.asProse(), Confirm)
}

func actsOrAnswers(c *control) bool {
	return c.Dialog != "" || slices.ContainsFunc([]class{classAgree, classNext, verbEnd, verbCancel, verbClear, verbChange, verbOperate}, c.label.has)
}

// ofHints reads ids and classes such as "btn-delete", "sendButton" and "fa-trash".
func ofHints(r scanned) Kind {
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

func endsMessageBox(c *control) bool {
	form := c.Form
	if !c.label.wordless() || c.Role != "button" || form == nil || len(form.Buttons) == 0 || c.hints.has(classDismiss) || !contentsOf(form).message {
		return false
	}
	return c.hints.has(verbFinish) || form.Buttons[len(form.Buttons)-1] == c.Name && c.Name != "×"
}

func scanHints(hints string) scanned { return scan(text.SplitCamel(hints)) }
