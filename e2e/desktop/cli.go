package desktop

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// commandWait ends a command that hangs.
const commandWait = 2 * time.Minute

// Output is what a command printed, and its exit code.
type Output struct {
	Stdout, Stderr string
	Code           int
	t              testing.TB
}

// OK reports whether the command succeeded.
func (o Output) OK() bool { return o.Code == 0 }

// Match fails the test unless each regular expression matches stdout or stderr.
func (o Output) Match(patterns ...string) Output {
	o.t.Helper()
	matchAll(o.t, o.Stdout+o.Stderr, true, patterns)
	return o
}

// JSON decodes stdout.
func (o Output) JSON(into any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.Stdout), into); err != nil {
		o.t.Fatalf("%v in:\n%s%s", err, o.Stdout, o.Stderr)
	}
}

// Command makes a pillion command for this desktop, for a test that sets its stdin or starts it itself.
func (m *machine) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(m.binary, args...)
	cmd.Dir = m.Root
	// A binary with the race detector would sleep for a second at each exit.
	cmd.Env = slices.Concat(os.Environ(), []string{"PILLION_HOME=" + m.Home, "GORACE=atexit_sleep_ms=0"}, m.options.Env)
	return cmd
}

// Run runs pillion with no terminal and an empty stdin.
func (d *Desktop) Run(args ...string) Output {
	d.t.Helper()
	return d.RunCommand(d.Command(args...))
}

// MustRun is Run for a command that has to succeed.
func (d *Desktop) MustRun(args ...string) Output {
	d.t.Helper()
	output := d.Run(args...)
	if !output.OK() {
		d.t.Fatalf("pillion %s exited with %d:\n%s%s", strings.Join(args, " "), output.Code, output.Stdout, output.Stderr)
	}
	return output
}

// RunCommand runs a Command to its end.
func (d *Desktop) RunCommand(cmd *exec.Cmd) Output {
	d.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	check(d.t, cmd.Start())
	defer time.AfterFunc(commandWait, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return Output{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), d.t}
}

// Status is what `pillion status --json` prints.
type Status struct {
	PID, Port, Goroutines, HeapBytes int
	Paused                           bool
	Browsers                         []protocol.Browser
	Clients                          []struct{ ID, Name, Via string }
	ConfigProblem                    string
}

// Status asks the daemon, which must be running.
func (d *Desktop) Status() (status Status) {
	d.t.Helper()
	d.MustRun("status", "--json").JSON(&status)
	return status
}

// TryStatus asks a daemon that may not be running.
func (d *Desktop) TryStatus() (status Status, running bool) {
	d.t.Helper()
	output := d.Run("status", "--json")
	if output.OK() {
		output.JSON(&status)
	}
	return status, output.OK()
}

// AwaitBrowsers waits until exactly that many browser profiles are connected.
func (d *Desktop) AwaitBrowsers(count int) {
	d.t.Helper()
	Eventually(d.t, "the browsers to connect or leave", func() bool {
		status, running := d.TryStatus()
		return running && len(status.Browsers) == count
	})
}
