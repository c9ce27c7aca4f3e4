package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxCommandBytes = 4096

// terminalConcerns asks before a terminal's first command, and before any later one that plainly destroys.
// It also asks before a notebook's first cell is run.
func (g *Gate) terminalConcerns(request Request) []approvals.Concern {
	facts, how := request.Element, gestureOf(request)
	if facts == nil {
		return nil
	}
	first := approvals.Concern{Kind: approvals.KindTerminal, Site: sites.Of(request.address()), Lasting: true, Within: facts.Document}
	switch {
	case runsCommand(request) && risk.IsTerminal(facts):
		first.Reason = "This runs a command in a terminal. If you approve, the agent can run more commands on this page."
		first.Evidence = []string{"The keys go to a terminal"}
		return append(concernsOf(request, risk.OfCommand(g.commandLine(request))), first)
	case !facts.HasSocket:
		return nil
	case facts.IsCode && how.key == "enter" && (how.shift || how.command || how.alt):
		first.Evidence = []string{"The key is the usual shortcut for running a notebook's cell"}
	case how.presses && risk.RunsCells(facts):
		first.Evidence = []string{"The control says that it runs a notebook's cells"}
	default:
		return nil
	}
	first.Reason = "This may run the editor's code on the server. If you approve, the agent can run more code on this page."
	first.Evidence = append(first.Evidence, "The page has an open WebSocket, whose messages cannot be held")
	return []approvals.Concern{first}
}

// runsCommand is true for the input that ends a line in a shell: Enter, a new line in the text, and Ctrl+J, M or O.
func runsCommand(request Request) bool {
	if request.Element == nil || !givesInput(request) {
		return false
	}
	how, action := gestureOf(request), request.Action
	typesNewLine := action.Kind == protocol.ActType && strings.ContainsAny(action.Text, "\r\n\x0f")
	return how.enters || how.key == "enter" || typesNewLine || how.command && slices.Contains([]string{"j", "m", "o"}, how.key)
}

// commandLine is what the caller has typed since its last command, including this request's text. A terminal
// draws its line on a canvas, so the page cannot say.
func (g *Gate) commandLine(request Request) string {
	return withTyping(g.inputs.latest(request).line, request)
}

func withTyping(line string, request Request) string {
	switch how, action := gestureOf(request), request.Action; {
	case action.Kind == protocol.ActType:
		line += action.Text
	case how.command && (how.key == "c" || how.key == "u"):
		return ""
	case how.key == "space":
		line += " "
	case how.key == "backspace":
		_, size := utf8.DecodeLastRuneInString(line)
		line = line[:len(line)-size]
	case utf8.RuneCountInString(how.key) == 1 && !how.command && !how.alt:
		line += how.key
	}
	return line
}

// lineAfter is what stands on a terminal's line once a request is done.
func lineAfter(line string, request Request) string {
	if request.Element == nil || request.Action.Kind != protocol.ActType && request.Action.Kind != protocol.ActKey || !risk.IsTerminal(request.Element) {
		return line
	}
	line = withTyping(line, request)
	if runsCommand(request) && (request.Action.Kind == protocol.ActKey || request.Action.Submit) {
		return ""
	}
	line = line[strings.LastIndexAny(line, "\r\n")+1:]
	return line[:min(len(line), maxCommandBytes)]
}
