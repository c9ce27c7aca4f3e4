package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// maxShownChars bounds a value in the reply's text, and maxDataBytes in its outcome. A file gets all of it.
	maxShownChars = 30_000
	maxDataBytes  = 600_000
	shownSteps    = 5
)

// Progress adds the steps that are done.
func (r *run) Progress(reply *dispatch.Result) {
	r.log.locked(func() {
		reply.Outcome.Steps = slices.Clone(r.log.steps)
		reply.Text += "\n" + strings.Join(r.log.progressLines(), "\n")
	})
}

func (l *stepLog) progressLines() []string {
	lead := "Steps done: none."
	if l.done > shownSteps {
		lead = fmt.Sprintf("Steps done: %d, ending with", l.done)
	} else if l.done > 0 {
		lead = "Steps done:"
	}
	lines := []string{lead}
	for _, step := range l.latestDone(shownSteps) {
		lines = append(lines, "- "+step)
	}
	return lines
}

// Reply gives the value or the failure, and then only what the model must know.
func (r *run) Reply() dispatch.Result {
	l := r.log
	l.mu.Lock()
	defer l.mu.Unlock()
	outcome := l.effects
	outcome.Steps, outcome.Warnings = l.steps, slices.Concat(outcome.Warnings, r.caughtFailures())
	outcome.Tab, outcome.URL, outcome.Title, outcome.Dialog = r.lastTab.ID, r.lastTab.URL, r.lastTab.Title, r.lastTab.Dialog
	var lines []string
	if r.failure != nil {
		failed := dispatch.Failure(r.failure).Outcome
		outcome.Code, outcome.Errors, outcome.Approval = failed.Code, failed.Errors, failed.Approval
		lines = r.failureLines()
	} else {
		lines = r.valueLines(&outcome)
	}
	if len(outcome.Logs) > 0 {
		lines = append(lines, "Logged:", render.Fence("text", strings.Join(outcome.Logs, "\n")))
	}
	for _, dialog := range l.dialogs {
		lines = append(lines, "Dialog: "+render.Line(render.Clip(dialog, 400)))
	}
	for _, path := range l.files {
		lines = append(lines, "Saved at "+render.Line(path))
	}
	lines = slices.Concat(lines, render.Sent(outcome.Sent, outcome.URL), render.Effects(&outcome), render.Problems(&outcome))
	if outcome.URL != "" && (outcome.Navigated || r.failure != nil) {
		lines = append(lines, "URL: "+render.Address(outcome.URL))
	}
	return dispatch.Result{Text: strings.Join(lines, "\n"), IsError: r.failure != nil, Images: l.images, Outcome: &outcome}
}

// caughtFailures warns of the actions that failed without ending the script.
func (r *run) caughtFailures() (warnings []string) {
	steps := r.log.steps
	if r.failure != nil && len(steps) > 0 {
		steps = steps[:len(steps)-1]
	}
	for _, step := range steps {
		if !step.Success && len(step.Errors) > 0 && step.Code != protocol.CodeDialogOpen {
			cause, _, _ := strings.Cut(step.Errors[0], "\n")
			warnings = withNew(warnings, atLine(step.Line, "this step failed, and the script went on. "+render.Clip(cause, 200)))
		}
	}
	return warnings
}

func (r *run) failureLines() []string {
	line := r.log.line
	if thrown := r.ending.Error; thrown != nil {
		line = cmp.Or(line, thrown.Line)
	}
	lead := "The script stopped"
	if line > 0 {
		lead += fmt.Sprintf(" at line %d", line)
	}
	// What a script throws may be the page's text, which must not pass for a line of ours.
	cause := strings.Split(render.Clip(r.failure.Error(), 2000), "\n")
	for i := range cause {
		cause[i] = render.Line(cause[i])
	}
	lines := []string{lead + ": " + strings.Join(cause, "\n  ")}
	if len(r.nearest) > 0 {
		lines = append(lines, "Nearest on the page:")
	}
	for _, element := range r.nearest {
		text := "- " + render.Element(&element)
		if element.Context != "" && element.Context != element.Name {
			text += " in " + render.Quote(render.Clip(element.Context, 80))
		}
		lines = append(lines, text)
	}
	return append(lines, r.log.progressLines()...)
}

// valueLines shows a string as it is, since JSON would escape its lines and quotes, and any other value as JSON.
func (r *run) valueLines(outcome *protocol.Outcome) []string {
	raw := json.RawMessage(r.ending.Value)
	if len(raw) == 0 {
		return []string{"Ran " + render.Count(r.log.done, "step") + ". The script returned nothing."}
	}
	language, extension, text := "json", ".json", r.ending.Value
	var plain string
	if json.Unmarshal(raw, &plain) == nil && strings.TrimSpace(plain) != "" {
		language, extension, text = "text", ".txt", plain
	}
	if len(raw) <= maxDataBytes {
		outcome.Data = raw
	}
	shown := render.Clip(text, maxShownChars)
	lines := []string{render.Fence(language, shown)}
	if shown != text {
		path, err := r.deps.Save("script-"+r.ID+extension, []byte(r.deps.Gate.Scrub(text)+"\n"))
		rest := "All of it is saved at " + path
		if outcome.File = path; err != nil {
			rest = "It could not be saved: " + err.Error()
		}
		r.deps.Gate.NoteFiles(r.Call.Caller, &protocol.Outcome{URL: outcome.URL, File: outcome.File})
		lines = append(lines, fmt.Sprintf("Warning: the value is cut at %d characters. %s", maxShownChars, rest))
	}
	return lines
}
