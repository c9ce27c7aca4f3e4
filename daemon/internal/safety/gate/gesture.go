package gate

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// gesture is what an action does to its element, whichever tool or key it uses.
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
	if action == nil || facts == nil || request.EndsPress {
		return how
	}
	switch action.Kind {
	case protocol.ActClick:
		how.presses = action.Button != "right"
	case protocol.ActMouse:
		// Some menus act on the release alone, so either half counts.
		how.presses = action.Button != "right" && givesInput(request)
	case protocol.ActPageTool:
		how.presses = true
	case protocol.ActDrag, protocol.ActUpload:
		// A drag that ends where it began is a click, and an upload may click to open the chooser.
		how.presses = true
	case protocol.ActType:
		how.enters = action.Submit
		how.presses = !facts.Editable
	case protocol.ActKey:
		how = parseKeys(action.Key, action.Modifiers)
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

func parseKeys(keys string, modifiers []string) (how gesture) {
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

// givesInput is false for navigating, hovering, scrolling, focusing and dismissing a dialog.
func givesInput(request Request) bool {
	action := request.Action
	if action == nil || request.EndsPress {
		return false
	}
	switch action.Kind {
	case protocol.ActHover, protocol.ActScroll, protocol.ActFocus:
		return false
	case protocol.ActMouse:
		return action.Phase == protocol.PhaseDown || action.Phase == protocol.PhaseUp
	}
	return action.Kind != protocol.ActDialog || action.Accept
}

// KeysOf lists the different keys that an action presses, so that the page can say which controls they set off.
func KeysOf(action protocol.Action) (keys []protocol.Keystroke) {
	add := func(name string, modifiers ...string) {
		how := parseKeys(name, modifiers)
		if key := (protocol.Keystroke{Key: how.key, Command: how.command, Alt: how.alt, Shift: how.shift}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	switch action.Kind {
	case protocol.ActKey:
		add(action.Key, action.Modifiers...)
	case protocol.ActType:
		for _, letter := range action.Text {
			// Only text for the focused element can reach a page's shortcuts, and only ASCII has keys.
			if action.OnFocused && letter >= ' ' && letter <= '~' {
				add(string(letter))
			}
		}
		if action.Submit {
			add("enter")
		}
	}
	return keys
}
