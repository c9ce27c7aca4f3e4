package console_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/task/console"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestOnlyYesIsYes(t *testing.T) {
	question := protocol.Approval{Action: "Click \x1b[2J\"Pay\"", URL: "http://a.test", Screenshot: "/shot.png"}
	for typed, want := range map[string]bool{"y\n": true, " YES \r\n": true, "\n": false, "yes please\n": false, "n\n": false, "": false} {
		var shown strings.Builder
		terminal := &console.Console{Questions: &shown, In: strings.NewReader(typed)}
		if yes, answered := terminal.Ask(t.Context(), question); yes != want || !answered {
			t.Errorf("%q: yes = %v, answered = %v", typed, yes, answered)
		}
		if text := shown.String(); strings.Contains(text, "\x1b") || !strings.Contains(text, "http://a.test") || !strings.Contains(text, "/shot.png\nAllow this? [y/N]") {
			t.Errorf("shown: %q", text)
		}
	}
}

func TestAQuestionAnsweredElsewhereLeavesTheTerminalToTheNext(t *testing.T) {
	in, keyboard := io.Pipe()
	terminal := &console.Console{Questions: io.Discard, In: in}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if _, answered := terminal.Ask(over, protocol.Approval{}); answered {
		t.Error("a closed question was answered")
	}
	terminal.Questions = typist{keyboard}
	if yes, _ := terminal.Ask(t.Context(), protocol.Approval{}); !yes {
		t.Error("the next question missed its answer")
	}
}

// typist answers yes once it has seen the prompt.
type typist struct{ keyboard io.Writer }

func (p typist) Write(shown []byte) (int, error) {
	if strings.Contains(string(shown), "[y/N]") {
		go func() { _, _ = io.WriteString(p.keyboard, "y\n") }()
	}
	return len(shown), nil
}

func TestDetailIsShownOnlyWhenAskedFor(t *testing.T) {
	for verbose, want := range map[bool]string{false: "  2  CLICK\n", true: "     Why.\n  2  CLICK\n     | Clicked.\n     | (1.5 s)\n"} {
		var shown strings.Builder
		(&console.Console{Out: &shown, Verbose: verbose}).Step(2, trajectory.Step{Thought: "Why.", Actions: []string{"CLICK"}, Outcome: "Clicked.", DurationMs: 1500})
		if shown.String() != want {
			t.Errorf("got %q, want %q", shown.String(), want)
		}
	}
}
