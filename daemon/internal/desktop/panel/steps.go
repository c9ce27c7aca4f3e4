package panel

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxNameChars, maxValueChars = 60, 200
	// maxLines bounds the fields and the requests of one step.
	maxLines = 8
)

// phrase words a tool: alone, and in front of the element that it acted on.
type phrase struct{ alone, withElement string }

// phrases are in the imperative, which is true of a step that failed as well. Any other tool goes by its name.
var phrases = map[string]phrase{
	"browser_navigate":         {alone: "Open a page"},
	"browser_navigate_back":    {alone: "Go back"},
	"browser_navigate_forward": {alone: "Go forward"},
	"browser_reload":           {alone: "Reload the page"},
	"browser_snapshot":         {alone: "Look at the page"},
	"browser_find":             {alone: "Look for something on the page"},
	"browser_read":             {alone: "Read the page"},
	"extract_semantic_data":    {alone: "Read the page"},
	"browser_wait_for":         {alone: "Wait for the page"},
	"browser_take_screenshot":  {alone: "Take a screenshot"},
	"browser_pdf_save":         {alone: "Save the page as a PDF"},
	"browser_close":            {alone: "Close the tab"},
	"browser_scroll":           {"Scroll", "Scroll to"},
	"browser_click":            {"Click", "Click"},
	"browser_hover":            {"Point at something", "Point at"},
	"browser_drag":             {"Drag something", "Drag"},
	"browser_mouse":            {"Use the mouse", "Use the mouse on"},
	"browser_focus":            {"Move the focus", "Move the focus to"},
	"browser_type":             {"Type", "Type in"},
	"browser_fill_form":        {alone: "Fill in a form"},
	"browser_select_option":    {"Choose an option", "Choose in"},
	"browser_press_key":        {"Press a key", "Press a key in"},
	"browser_key":              {alone: "Hold or release a key"},
	"browser_handle_dialog":    {alone: "Answer the page's dialog"},
	"browser_file_upload":      {"Upload files", "Upload files to"},
	"browser_drop":             {"Drop something on the page", "Drop something on"},
	"browser_resize":           {alone: "Resize the page"},
	"browser_emulate_media":    {alone: "Change how the page is shown"},
	"browser_handover":         {alone: "Ask you to take over"},
	"browser_batch":            {alone: "End of a batch of steps"},
	"browser_run_code":         {alone: "End of the script"},
	"browser_run_code_unsafe":  {alone: "End of the script"},
	"browser_site_tool":        {alone: "End of the routine"},
	"browser_collect":          {alone: "Collect a list"},
	"browser_save_routine":     {alone: "Save a routine"},
	"browser_page_tool":        {alone: "Use a tool that the page offers"},
	"browser_evaluate":         {alone: "Run code inside the page"},
	"browser_console_messages": {alone: "Read the page's console"},
	"browser_network_requests": {alone: "List the page's requests"},
	"browser_network_request":  {alone: "Read one of the page's requests"},
	"task_start":               {alone: "Start a task"},
	"task_status":              {alone: "Check on a task"},
	"task_cancel":              {alone: "Cancel a task"},
}

var tabPhrases = map[string]string{"new": "Open a new tab", "close": "Close a tab", "select": "Switch tabs"}

// describe words a finished call from its outcome, which is masked. It never quotes free text from the arguments.
func describe(event dispatch.Event) (_ protocol.PanelAction, isStep bool) {
	call, outcome := event.Call, event.Result.Outcome
	// A job that runs on is shown as a job, and a task takes a screenshot for its record after each step.
	if outcome.Script != "" || call.WantsTree && call.Tool == "browser_take_screenshot" {
		return protocol.PanelAction{}, false
	}
	action := protocol.PanelAction{
		ID: call.ID, Time: time.Now(), Client: installer.Title(event.Caller.Name), Caller: event.Caller.ID,
		Text: sentence(call, outcome), Code: outcome.Code,
	}
	if event.Result.IsError && action.Code == "" {
		action.Code = protocol.CodeInternal
	}
	if outcome.Approval != nil {
		action.Approval = outcome.Approval.Status
	}
	if address, err := url.Parse(outcome.URL); err == nil {
		action.Site = address.Host
	}
	if action.Entered = entered(*outcome); call.Tool == "browser_fill_form" {
		action.Entered = entered(outcome.Steps...)
	}
	// The steps of a batch or a script have shown their own requests.
	if !slices.ContainsFunc(outcome.Steps, func(step protocol.Outcome) bool { return len(step.Sent) > 0 }) {
		for _, sent := range outcome.Sent[:min(len(outcome.Sent), maxLines)] {
			sent.URL = clip(sent.URL, maxValueChars)
			action.Sent = append(action.Sent, sent)
		}
	}
	return action, true
}

func sentence(call *dispatch.Call, outcome *protocol.Outcome) string {
	words, isKnown := phrases[call.Tool]
	key, _ := call.Arguments["key"].(string)
	switch {
	case call.Tool == "browser_tabs":
		action, _ := call.Arguments["action"].(string)
		return cmp.Or(tabPhrases[action], "List the tabs")
	case !isKnown:
		return "Use the tool " + clip(call.Tool, maxNameChars)
	case outcome.SearchPerformed != nil && *outcome.SearchPerformed:
		return "Search for " + quote(outcome.SearchQuery)
	case call.Tool == "browser_navigate" && outcome.Title != "":
		return "Open " + quote(outcome.Title)
	case call.Tool == "browser_press_key" && outcome.Success && isNamedKey(key):
		words = phrase{"Press " + clip(key, maxNameChars), "Press " + clip(key, maxNameChars) + " in"}
	}
	text := words.alone
	if words.withElement != "" && outcome.Element != nil && outcome.Element.Name != "" {
		text = words.withElement + " " + quote(outcome.Element.Name)
	}
	if outcome.Destination != nil && outcome.Destination.Name != "" {
		text += " to " + quote(outcome.Destination.Name)
	}
	if outcome.Submitted {
		text += ", and press Enter"
	}
	return text
}

// isNamedKey is true for keys such as Enter. Characters are left out, since a row of them could spell a password.
func isNamedKey(chord string) bool {
	key := strings.ToLower(strings.TrimSpace(chord[strings.LastIndex(chord, "+")+1:]))
	return slices.Contains([]string{
		"enter", "tab", "escape", "backspace", "delete", "home", "end", "pageup", "pagedown", "arrowup", "arrowdown", "arrowleft", "arrowright",
	}, key)
}

func entered(fields ...protocol.Outcome) (all []protocol.ApprovalDetail) {
	for _, field := range fields[:min(len(fields), maxLines)] {
		var name string
		if field.Element != nil {
			name = clip(field.Element.Name, maxNameChars)
		}
		if field.Sensitive {
			all = append(all, protocol.ApprovalDetail{Label: name, Value: protocol.MaskedValue})
		} else if field.Value != nil {
			all = append(all, protocol.ApprovalDetail{Label: name, Value: clip(*field.Value, maxValueChars)})
		}
	}
	return all
}

func quote(name string) string { return "“" + clip(name, maxNameChars) + "”" }

func clip(text string, limit int) string { return printable.Line(shorten(text, limit)) }

func shorten(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return fmt.Sprintf("%.*s…", limit, text)
}

// scrubbed masks what has become known as a secret since the step, such as a password first typed in the wrong field.
func scrubbed(actions []protocol.PanelAction, scrub func(string) string) []protocol.PanelAction {
	for i := range actions {
		action := &actions[i]
		action.Text, action.Entered = scrub(action.Text), slices.Clone(action.Entered)
		for at := range action.Entered {
			action.Entered[at].Value = scrub(action.Entered[at].Value)
		}
	}
	return actions
}
