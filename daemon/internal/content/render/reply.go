package render

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Reply words a report, one fact a line: late changes, lead (which says what was done), the other
// facts, and then the snapshot or the diff. The Result's Outcome holds the same facts.
func Reply(lead string, report *Report) dispatch.Result {
	outcome := report.Outcome()
	var lines []string
	if len(outcome.LateChanges) > 0 {
		lines = append(lines, "Since your last call:", Fence("diff", strings.Join(outcome.LateChanges, "\n")))
	}
	if lead != "" {
		lines = append(lines, lead)
	}
	if outcome.Navigated && !strings.Contains(lead, Address(outcome.URL)) {
		lines = append(lines, "Navigated to: "+Address(outcome.URL))
	}
	effects := Effects(&outcome)
	lines = append(lines, effects...)
	lines = append(lines, Problems(&outcome)...)
	if report.Compared && len(report.Tree)+len(report.Diff)+len(effects) == 0 && !outcome.Navigated && outcome.Scrolled == nil && outcome.Focused == nil &&
		!outcome.Unverified && (outcome.Dragged == nil || !outcome.Dragged.Moved) {
		lines = append(lines, noChange(report.Uncompared))
	} else if len(report.Diff) > 0 && slices.Contains(report.Uncompared, protocol.UncomparedOutOfView) {
		lines = append(lines, "Not compared: "+uncompared[protocol.UncomparedOutOfView]+".")
	}
	if len(report.Tree) > 0 && outcome.Title != "" {
		lines = append(lines, "Title: "+Quote(Clip(outcome.Title, 200)))
	}
	result := dispatch.Result{Text: strings.Join(lines, "\n"), Outcome: &outcome, Tree: report.Tree}
	if len(report.Tree) > 0 {
		result.AddDetail(Snapshot(report.Tree))
	} else if changes := Diff(withoutEchoes(report), report.Omitted); len(changes) > 0 {
		result.AddDetail("Changes:\n" + Fence("diff", strings.Join(changes, "\n")))
	}
	return result
}

var uncompared = map[protocol.Uncompared]string{
	protocol.UncomparedOutOfView:   "most of this large page outside the viewport",
	protocol.UncomparedCanvas:      "a canvas's picture",
	protocol.UncomparedFrames:      "the inside of a frame",
	protocol.UncomparedEarlierPage: "what the page showed before",
}

// noChange says that nothing changed only if everything was compared.
func noChange(leftOut []protocol.Uncompared) string {
	if len(leftOut) == 0 {
		return "No change on the page."
	}
	var parts []string
	for _, part := range leftOut {
		parts = append(parts, uncompared[part])
	}
	return "Nothing differs in the part that was compared. Not compared: " + strings.Join(parts, "; ") + "."
}

// Address writes a URL on one line, without the endless tail that some have.
func Address(url string) string { return Clip(Line(url), 500) }

// Snapshot words a page's tree, and says how to reach what is folded in it.
func Snapshot(tree []protocol.Node) string {
	text := "\nPage Snapshot:\n" + Fence("yaml", Tree(tree))
	if hasSeenMenu(tree) {
		text += "\nTarget a folded menu item as \"text:LABEL\", not by its old ref."
	}
	if cursor := FirstCursor(tree); cursor != "" {
		text += fmt.Sprintf("\nFor folded items use browser_find, or browser_snapshot with cursor %q.", cursor)
	}
	return text
}

func hasSeenMenu(nodes []protocol.Node) bool {
	return slices.ContainsFunc(nodes, func(node protocol.Node) bool { return node.Role == SeenMenu || hasSeenMenu(node.Children) })
}

// Differs words the warning for a field that does not hold what it was given.
func Differs(report *Report) string {
	if report.Sensitive {
		return "the field does not hold what was typed. Its value is masked."
	}
	return fmt.Sprintf("the field holds %s, which differs from what was given.", Quote(*report.Value))
}

func status(code int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", code, http.StatusText(code)))
}

// Effects lists what happened besides changes to the page.
func Effects(outcome *protocol.Outcome) (lines []string) {
	if dialog := outcome.Dialog; dialog != nil {
		lines = append(lines, fmt.Sprintf("Dialog: %s %s is open and blocks the page. Answer it with browser_handle_dialog.", Line(dialog.Type), Quote(Clip(dialog.Message, 1000))))
	}
	for _, tab := range outcome.NewTabs {
		lines = append(lines, fmt.Sprintf("New tab: %s. To work there, pass tab %d or select it with browser_tabs.", Tab(tab), tab.ID))
		if tab.Dialog != nil {
			lines = append(lines, Effects(&protocol.Outcome{Dialog: tab.Dialog})[0]+fmt.Sprintf(" It is in tab %d.", tab.ID))
		}
	}
	if outcome.Closed {
		lines = append(lines, "The tab closed.")
	}
	if outcome.ReturnedTo != nil {
		lines = append(lines, "Back in tab "+Tab(*outcome.ReturnedTo)+".")
	}
	for _, file := range outcome.Downloads {
		lines = append(lines, download(file))
	}
	if outcome.Selected != "" {
		lines = append(lines, "Selected: "+Quote(outcome.Selected))
	}
	if outcome.FileChooser {
		lines = append(lines, "File chooser: the page asks for files. Give them with browser_file_upload.")
	}
	if outcome.PDF != "" {
		lines = append(lines, "Printed: the page is saved as a PDF at "+Line(outcome.PDF))
	}
	if outcome.Copied != "" {
		lines = append(lines, "Copied: "+Quote(outcome.Copied))
	}
	if len(outcome.Suggestions) > 0 {
		lines = append(lines, fmt.Sprintf("Suggestions: %s opened. Click one to choose it.", Count(len(outcome.Suggestions), "option")))
	}
	return lines
}

// Problems lists what went wrong or is unfinished.
func Problems(outcome *protocol.Outcome) (lines []string) {
	for _, warning := range outcome.Warnings {
		lines = append(lines, "Warning: "+Line(warning))
	}
	for _, field := range outcome.Invalid {
		lines = append(lines, fmt.Sprintf("Invalid: %s: %s", Element(&field.Element), Line(field.Message)))
	}
	for _, message := range outcome.PageErrors {
		lines = append(lines, "Error on the page: "+Quote(Clip(message, 300)))
	}
	for _, request := range outcome.FailedRequests {
		cause := Line(request.Failure)
		if request.Status >= http.StatusBadRequest {
			cause = status(request.Status)
		}
		lines = append(lines, fmt.Sprintf("Request failed: %s, %s %s", cause, Line(request.Method), Clip(Line(request.URL), 200)))
	}
	if len(outcome.Busy) > 0 {
		lines = append(lines, "Still busy: "+Line(strings.Join(outcome.Busy, ", ")))
	}
	if asked := needs[outcome.NeedsUser]; asked != "" {
		lines = append(lines, "Needs the user: "+asked+". If the task needs it, call browser_handover.")
	}
	return lines
}

var needs = map[string]string{
	"login":      "the page has a login form",
	"code":       "the page has a second factor code field",
	"captcha":    "the page has a CAPTCHA",
	"passkey":    "the browser is asking for a passkey or a security key",
	"permission": "the browser is asking whether to give the page a permission",
	"http_auth":  "the browser is asking for this site's user name and password (HTTP authentication)",
}

// Tab writes a tab as `ID: [title](url)`.
func Tab(tab protocol.Tab) string {
	if tab.URL == "" {
		return fmt.Sprintf("%d: (hidden by the site rules)", tab.ID)
	}
	title := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(Clip(Line(tab.Title), 100))
	return fmt.Sprintf("%d: [%s](%s)", tab.ID, title, Address(tab.URL))
}

func download(file protocol.Download) string {
	text := "Download: " + Line(file.Name)
	if file.Size > 0 || file.State == "complete" {
		text += ", " + Size(file.Size)
	}
	if file.Mime != "" {
		text += ", " + Line(file.Mime)
	}
	switch file.State {
	case "complete":
		return text + ", saved at " + Line(file.Path)
	case "waiting_for_user":
		return text + ", waiting for the user to answer the browser's prompt"
	case "interrupted":
		return text + ", failed or was cancelled, and is not saved"
	}
	return text + ", in progress. A later reply says when it ends"
}
