package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

// gesture is what an action amounts to, whichever tool and keys it comes by.
type gesture struct {
	// presses activates the element, as a click does.
	presses bool
	// enters is Enter in a field, which may submit its form.
	enters bool
	// key is the lower-case name of a key without its modifiers.
	key                 string
	command, alt, shift bool
}

func gestureOf(request Request) (how gesture) {
	action, facts := request.Action, request.Element
	if action == nil || facts == nil {
		return how
	}
	switch action.Kind {
	case protocol.ActClick:
		how.presses = action.Button != "right"
	case protocol.ActDrag, protocol.ActUpload:
		// A drag that ends where it began is a click, and an upload may click to open the chooser.
		how.presses = true
	case protocol.ActType:
		how.enters = action.Submit
		how.presses = !facts.Editable
	case protocol.ActKey:
		how = chord(action.Key, action.Modifiers)
		how.enters = how.key == "enter" && (how.command || takesEnter(facts))
		how.presses = !facts.Editable && (how.key == "enter" || how.key == "space")
	}
	return how
}

// takesEnter reports whether Enter on the element goes to its form and not to the element itself.
func takesEnter(facts *protocol.Facts) bool {
	isButton := slices.Contains([]string{"submit", "button", "reset", "image"}, facts.Type)
	return facts.Editable || facts.Tag == "select" || facts.Tag == "input" && !isButton
}

func chord(keys string, modifiers []string) (how gesture) {
	parts := strings.Split(strings.ToLower(keys), "+")
	how.key = parts[len(parts)-1]
	if trimmed := strings.TrimSpace(how.key); trimmed != "" {
		how.key = trimmed
	}
	switch how.key {
	case "return", "numpadenter", "\n", "\r":
		how.key = "enter"
	case " ", "spacebar":
		how.key = "space"
	case "del":
		how.key = "delete"
	}
	how.key = strings.TrimPrefix(strings.TrimPrefix(how.key, "key"), "digit")
	for _, modifier := range slices.Concat(parts[:len(parts)-1], modifiers) {
		switch modifier = strings.ToLower(strings.TrimSpace(modifier)); {
		case strings.HasPrefix(modifier, "shift"):
			how.shift = true
		case strings.HasPrefix(modifier, "alt"), modifier == "option":
			how.alt = true
		case modifier != "":
			how.command = true
		}
	}
	return how
}

// dangers returns the concerns about a request that is hard to undo.
func dangers(request Request) (all []concern) {
	site := siteOf(request.address())
	add := func(kind risk.Kind, reason string) {
		all = append(all, concern{kind: kind, site: site, reason: reason})
	}
	for _, kind := range effects(request) {
		if kind != risk.None {
			add(kind, "This looks like "+kind.Doing()+", which is hard to undo.")
		}
	}
	action, how := request.Action, gestureOf(request)
	switch {
	case action == nil:
	case action.Kind == protocol.ActEvaluate:
		add(kindScript, "A script can do anything that you can do on this site, and can read all that the page can, including passwords and cookies.")
	case len(action.Files) > 0:
		add(kindUpload, "The site gets a copy of these files from your computer.")
	case how.command && how.key == "v", how.shift && how.key == "insert":
		add(kindPaste, "The page and the agent get whatever is on your clipboard.")
	case how.alt && utf8.RuneCountInString(how.key) == 1:
		add(kindShortcut, "An access key can press any button on the page, and Pillion cannot tell which.")
	}
	return all
}

// effects asks the classifier about each control that a request would set off.
func effects(request Request) (kinds []risk.Kind) {
	action, facts, how := request.Action, request.Element, gestureOf(request)
	if action == nil {
		return []risk.Kind{risk.OfAddress(request.Navigate)}
	}
	if dialog := request.Tab.Dialog; action.Kind == protocol.ActDialog && action.Accept && dialog != nil {
		return []risk.Kind{risk.OfDialog(*dialog)}
	}
	if facts == nil {
		return nil
	}
	if how.presses {
		kinds = append(kinds, risk.OfPress(facts))
	}
	// Shift+Enter is how a message box takes a new line without sending.
	if how.enters && (!facts.Multiline || !how.shift || how.command) {
		kinds = append(kinds, risk.OfEnter(facts, how.command))
	}
	switch {
	case action.Kind == protocol.ActSelect, facts.Tag == "select" && how.key != "" && how.key != "tab" && how.key != "escape":
		// For a key, Chosen holds every option: arrows and letters can reach any of them.
		kinds = append(kinds, risk.OfChoice(facts))
	case action.Kind == protocol.ActDrop:
		kinds = append(kinds, risk.OfDropOn(facts))
	case request.Destination != nil:
		kinds = append(kinds, risk.OfDropOn(request.Destination))
	case how.key == "delete" || how.key == "backspace":
		kinds = append(kinds, risk.OfDeleteKey(facts))
	}
	return kinds
}

// Risky reports whether pressing a control looks hard to undo, from its role and name alone.
// It is for callers that have another server's snapshot and none of the page's facts.
func Risky(role, name string) bool {
	facts := protocol.Facts{Element: protocol.Element{Role: role, Name: name}}
	if role == "link" {
		facts.Href = "/"
	}
	return risk.OfPress(&facts) != risk.None
}
