// Package console shows a task in a terminal: its steps, its questions and its summary.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// Console is one task's terminal.
type Console struct {
	Out io.Writer
	// Questions is where questions are shown, which is the terminal even when Out is a file.
	Questions io.Writer
	// In is nil when nobody can type an answer.
	In      io.Reader
	Verbose bool

	mu sync.Mutex
	// reading delivers the next line. It outlives a question that was answered elsewhere.
	reading chan string
	lines   *bufio.Scanner
}

// Printf writes to Out. It waits for an open question to close, and makes every string argument harmless.
func (c *Console) Printf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	write(c.Out, format, args...)
}

func write(out io.Writer, format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printable.Line(text)
		}
	}
	fmt.Fprintf(out, format, args...)
}

// Step shows one step.
func (c *Console) Step(number int, step trajectory.Step) {
	remark := ""
	if first, _, _ := strings.Cut(step.Outcome, "\n"); step.Approval != "" {
		remark = "  (" + strings.ReplaceAll(string(step.Approval), "_", " ") + ")"
	} else if step.Failed && first != "" {
		remark = "  (" + render.Clip(first, 200) + ")"
	}
	if c.Verbose && step.Thought != "" {
		c.Printf("     %s\n", step.Thought)
	}
	c.Printf("%3d  %s%s\n", number, render.Clip(strings.Join(step.Actions, "; "), 200), remark)
	if c.Verbose {
		for line := range strings.Lines(step.Outcome) {
			c.Printf("     | %s\n", strings.TrimRight(line, "\n"))
		}
		c.Printf("     | (%s)\n", trajectory.Seconds(step.DurationMs))
	}
}

// Summary shows how the run ended, and where its record is.
func (c *Console) Summary(result trajectory.Result, dir string) {
	if result.Reason == trajectory.Error {
		result.Message = "" // The command ends with it, on stderr.
	}
	c.Printf("\n%s\n", strings.TrimSpace(result.Headline()+". "+result.Message))
	about := result.Metadata
	c.Printf("%s in %s", render.Count(len(result.ActionHistory), "action"), trajectory.Seconds(about.DurationMs))
	if result.Turns > 0 {
		c.Printf(", %s, %d tokens in (%d cached) and %d out", render.Count(result.Turns, "turn"), about.Tokens.Input, about.Tokens.Cached, about.Tokens.Output)
	}
	c.Printf(".\nReport: %s\n", filepath.Join(dir, trajectory.ReportFile))
}

// Ask shows a question, and with a terminal waits for a yes or a no. Anything but yes is a no.
// answered is false when nobody can type, or when ctx ended first.
func (c *Console) Ask(ctx context.Context, question protocol.Approval) (yes, answered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	heading, prompt := "Approval needed", "Allow this?"
	if question.Kind == protocol.AskHandover {
		heading, prompt = "Over to you in the browser", "Done, and go on?"
	}
	write(c.Questions, "\n%s: %s\n", heading, question.Action)
	for _, row := range question.Rows() {
		write(c.Questions, "  %-11s %s\n", row.Label+":", row.Value)
	}
	for _, row := range [][2]string{{"Detail:", question.Detail}, {"Page:", question.URL}, {"Screenshot:", question.Screenshot}} {
		if row[1] != "" {
			write(c.Questions, "  %-11s %s\n", row[0], row[1])
		}
	}
	if c.In == nil {
		write(c.Questions, "Answer in Pillion's window, or with `pillion approve %s` or `pillion deny %[1]s`.\n\n", question.ID)
		return false, false
	}
	typed := c.nextLine()
	write(c.Questions, "%s [y/N] ", prompt)
	defer write(c.Questions, "\n")
	select {
	case line := <-typed:
		c.reading, line = nil, strings.ToLower(strings.TrimSpace(line))
		return line == "y" || line == "yes", true
	case <-ctx.Done():
		write(c.Questions, "(no longer waiting)\n")
		return false, false
	}
}

// nextLine starts a read. A line that came after its question had closed is dropped, so that it cannot answer the next.
func (c *Console) nextLine() <-chan string {
	if c.lines == nil {
		c.lines = bufio.NewScanner(c.In)
	}
	if c.reading == nil || len(c.reading) > 0 {
		reading := make(chan string, 1)
		c.reading = reading
		go func() {
			c.lines.Scan()
			reading <- c.lines.Text()
		}()
	}
	return c.reading
}
