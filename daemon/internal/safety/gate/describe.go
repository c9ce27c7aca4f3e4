package gate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxName = 100

// quote keeps page text on one line, with any control or direction characters spelt out.
func quote(s string) string { return strconv.Quote(render.Clip(text.Squeeze(s), maxName)) }

func describeElement(facts *protocol.Facts) string {
	if facts == nil {
		return "the page"
	}
	words := cmp.Or(facts.Role, "element")
	if facts.Name != "" {
		words += " " + quote(facts.Name)
	}
	// A page can give a control one name for assistive tools and another for the eye.
	if len(facts.Labels) > 0 && !strings.Contains(strings.ToLower(facts.Name), strings.ToLower(facts.Labels[0])) {
		words += " showing " + quote(facts.Labels[0])
	}
	if facts.Context != "" && facts.Context != facts.Name {
		words += " in " + quote(facts.Context)
	}
	return words
}

// describe says what a request does, from the page's facts. It goes in the history, so it holds no typed text.
func (g *Gate) describe(request Request) string {
	switch {
	case request.Close:
		return "Close the tab"
	case request.Navigate == NavigateReload:
		return "Reload the page"
	case request.usesHistory():
		return "Go " + request.Navigate
	case request.Navigate != "":
		return "Open " + quote(g.Scrub(request.Navigate))
	}
	words := describeAction(request)
	if runsCommand(request) && risk.IsTerminal(request.Element) {
		return words + ", which runs a command"
	}
	if gestureOf(request).enters {
		if form := request.Element.Form; form != nil && len(form.Buttons) > 0 {
			words += ", which submits " + quote(form.Buttons[0])
		}
	}
	return words + describeAnswer(request)
}

// describeAnswer says what a key sets off, and the question that a bare "OK" answers.
func describeAnswer(request Request) (words string) {
	facts := request.Element
	if facts == nil || !givesInput(request) {
		return ""
	}
	for i, other := range facts.SetsOff {
		if risk.OfPress(&other).Kind != risk.None {
			facts, words = &facts.SetsOff[i], ", which presses "+describeElement(&other)
			break
		}
	}
	if facts.Dialog != "" && facts.Dialog != facts.Context && (words != "" || facts.Role == "button") && risk.AsksToConfirm(facts) {
		words += " to answer " + quote(facts.Dialog)
	}
	return words
}

var mousePhases = map[protocol.Phase]string{
	protocol.PhaseDown: "Press the mouse on ", protocol.PhaseUp: "Release the mouse on ",
	protocol.PhaseMove: "Move the mouse over ", protocol.PhaseWheel: "Turn the wheel over ",
}

var focusPhases = map[protocol.Phase]string{"": "Focus ", protocol.PhaseSelect: "Select the text of ", protocol.PhaseBlur: "Take the focus from "}

func describeAction(request Request) string {
	action, element := request.Action, describeElement(request.Element)
	switch action.Kind {
	case protocol.ActClick:
		if action.Double {
			return "Double-click " + element
		}
		return "Click " + element
	case protocol.ActType:
		if gestureOf(request).enters {
			return "Type in " + element + " and press Enter"
		}
		return "Type in " + element
	case protocol.ActKey:
		verb := "Press "
		if action.Phase == protocol.PhaseUp {
			verb = "Release "
		}
		// Single characters would spell out a password.
		if how := gestureOf(request); utf8.RuneCountInString(how.key) <= 1 && !how.command && !how.alt {
			return verb + "a key on " + element
		}
		return verb + quote(action.Key) + " on " + element
	case protocol.ActSelect:
		if request.Element.Sensitive != "" {
			return "Select in " + element
		}
		return "Select " + quote(strings.Join(request.Element.Chosen, ", ")) + " in " + element
	case protocol.ActDrag:
		return "Drag " + element + " to " + describeElement(request.Destination)
	case protocol.ActDrop, protocol.ActUpload:
		return describeFiles(action, element)
	case protocol.ActDialog:
		return describeDialog(action.Accept, request.Tab.Dialog)
	case protocol.ActEvaluate:
		return "Run a script, which can read all that the page can"
	case protocol.ActMouse:
		return mousePhases[action.Phase] + element
	case protocol.ActFocus:
		return focusPhases[action.Phase] + element
	case protocol.ActPageTool:
		return "Call the page's tool " + quote(action.Tool.Name)
	case protocol.ActHover:
		return "Hover over " + element
	default:
		return "Scroll " + element
	}
}

func describeFiles(action *protocol.Action, element string) string {
	switch {
	case len(action.Files) == 1:
		return "Upload " + quote(action.Files[0].Name) + " to " + element
	case len(action.Files) > 1:
		return fmt.Sprintf("Upload %s and %d more to %s", quote(action.Files[0].Name), len(action.Files)-1, element)
	case action.Kind == protocol.ActDrop:
		return "Drop data on " + element
	}
	return "Choose no file in " + element
}

func describeDialog(accept bool, dialog *protocol.Dialog) string {
	if !accept || dialog == nil {
		return "Dismiss the dialog"
	}
	return "Accept the dialog " + quote(dialog.Message)
}

// detail is what the user must see to judge a request, and the screenshot does not show.
func detail(request Request) string {
	action := request.Action
	if action == nil {
		return ""
	}
	var lines []string
	for _, file := range action.Files {
		lines = append(lines, fmt.Sprintf("%s (%d bytes)", quote(cmp.Or(file.Path, file.Name)), len(file.Bytes)))
	}
	hidden := action.Kind == protocol.ActType && request.Element != nil && request.Element.Sensitive != ""
	if action.Text != "" && !hidden {
		lines = append(lines, action.Text)
	}
	return strings.Join(lines, "\n")
}
