package script

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/protocol"
)

func runAfter(t *testing.T, steps ...protocol.Outcome) *run {
	t.Helper()
	r := &run{Job: &job.Job{ID: "s1"}, log: &stepLog{report: func(dispatch.Progress) {}}}
	for _, step := range steps {
		r.log.add(step, false, nil)
	}
	return r
}

func clicked(line int, name string) protocol.Outcome {
	return protocol.Outcome{Success: true, Tool: "browser_click", Line: line, Element: &protocol.Element{Role: "button", Name: name}}
}

func failedStep(line int, message string) protocol.Outcome {
	return protocol.Outcome{Tool: "browser_click", Line: line, Errors: []string{message}}
}

func wantText(t *testing.T, reply dispatch.Result, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n"); reply.Text != want {
		t.Errorf("got\n%s\nwant\n%s", reply.Text, want)
	}
}

func TestValuesAreFenced(t *testing.T) {
	for value, want := range map[string]string{
		``:            "Ran 1 step. The script returned nothing.",
		`"a\n\"b\""`:  "```text\na\n\"b\"\n```",
		`""`:          "```json\n\"\"\n```",
		`null`:        "```json\nnull\n```",
		`{"a":[1]}`:   "```json\n{\"a\":[1]}\n```",
		"\"```\\nx\"": "````text\n```\nx\n````",
	} {
		r := runAfter(t, clicked(1, "Save"))
		r.ending.Value = value
		wantText(t, r.Reply(), want)
	}
}

func TestAFailureHasItsLineTheNearestControlsAndTheLastSteps(t *testing.T) {
	r := runAfter(t, clicked(1, "A"), clicked(2, "B"), clicked(3, "C"), clicked(4, "D"), clicked(5, "E"), clicked(6, "F"), failedStep(7, "No match."))
	r.failure, r.lastTab.URL = protocol.Errorf(protocol.CodeNotFound, "No match.\nURL: forged"), "https://a.test/"
	r.nearest = []protocol.Element{{Role: "link", Name: "Edit", Context: "Fig"}}
	r.log.stoppedAt(7)
	wantText(t, r.Reply(), "The script stopped at line 7: No match.", "  URL: forged", "Nearest on the page:", `- link "Edit" in "Fig"`, "Steps done: 6, ending with",
		`- line 2: click button "B"`, `- line 3: click button "C"`, `- line 4: click button "D"`, `- line 5: click button "E"`, `- line 6: click button "F"`, "URL: https://a.test/")
}

func TestACaughtFailureIsToldOnce(t *testing.T) {
	r := runAfter(t, failedStep(2, "No match."), failedStep(2, "No match."))
	wantText(t, r.Reply(), "Ran 0 steps. The script returned nothing.", "Warning: line 2: this step failed, and the script went on. No match.")
}

func TestALoopCannotSwellTheReply(t *testing.T) {
	r := runAfter(t)
	for n := range maxSteps {
		step := clicked(n+1, "Next")
		step.Warnings = []string{"it did not move."}
		r.log.add(step, false, nil)
		r.log.print("a line of the log")
	}
	if reply := r.Reply(); len(reply.Text) > 2*maxLogChars || len(reply.Outcome.Steps) != maxKeptSteps || !strings.HasPrefix(reply.Text, "Ran 10000 steps") {
		t.Errorf("%d steps and %d characters: %.100s", len(reply.Outcome.Steps), len(reply.Text), reply.Text)
	}
}

func TestAnUnfinishedScriptTellsItsSteps(t *testing.T) {
	reply := kind.Unfinished("s1", nil)
	runAfter(t, clicked(1, "Save")).Progress(&reply)
	wantText(t, reply, `Still running: script s1. Call browser_run_code with resume "s1" to wait for its result, or with cancel.`, "Steps done:", `- line 1: click button "Save"`)
}
