// Package sandbox runs untrusted JavaScript in a child process of our own binary.
//
// The child bundles a Source and runs it, behind the caller's Runtime, in an interpreter that has no files,
// network or environment.
// Its only way out is a request over the pipe, which the caller's Handler judges.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// Command is the hidden command under which the binary must call Serve, with the arguments that follow it.
const Command = "plugin-process"

// The requests that the sandbox's own globals send to the Handler.
const (
	// MethodLog comes from console, with a level and a message.
	MethodLog = "log"
	// MethodFault carries the text of an error that nothing caught, in a timer or a promise.
	MethodFault = "fault"
)

// The requests that the daemon sends.
const (
	methodBuild   = "build"
	methodPrepare = "prepare"
	methodLoad    = "load"
	methodRun     = "run"
	methodPing    = "ping"
)

// pingTimeout is how long a process may take to show that its script is not stuck.
const pingTimeout = 750 * time.Millisecond

// Process is the daemon's handle on a sandbox process.
type Process struct {
	peer *peer
	// ctx ends, with the reason as its cause, when the process is killed or has ended.
	ctx    context.Context
	kill   context.CancelCauseFunc
	exited chan struct{}
	// ID is the system's id of the process.
	ID int
}

// Start starts a process. Its script's requests go to handle.
func Start(limits Limits, handle Handler) (*Process, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ctx, kill := context.WithCancelCause(context.Background())
	command := exec.CommandContext(ctx, binary, Command, mustJSON(limits))
	command.Env = []string{}
	command.SysProcAttr = processAttributes()
	stderr := &stderrHead{}
	command.Stderr = stderr
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = command.Start()
	}
	if err != nil {
		kill(err)
		return nil, fmt.Errorf("its process did not start: %w", err)
	}
	p := &Process{peer: newPeer(in, handle), ctx: ctx, kill: kill, exited: make(chan struct{}), ID: command.Process.Pid}
	go func() {
		if err := p.peer.read(out); err != nil {
			kill(fmt.Errorf("it sent something unreadable (%w)", err))
		}
		exit := command.Wait()
		kill(stderr.explain(exit, limits))
		close(p.exited)
	}()
	return p, nil
}

// Build bundles a source into one script.
func (p *Process) Build(ctx context.Context, source Source) (Bundle, error) {
	var bundle Bundle
	err := p.ask(ctx, methodBuild, source, &bundle)
	return bundle, err
}

// Prepare starts a fresh interpreter, in which nothing of an earlier bundle is left, and runs the runtime there.
// A nil runtime stands for the last one.
func (p *Process) Prepare(ctx context.Context, runtime Runtime) error {
	return p.ask(ctx, methodPrepare, runtime, nil)
}

// Load runs the top level of a bundle, after Prepare.
func (p *Process) Load(ctx context.Context, bundle Bundle) error {
	return p.ask(ctx, methodLoad, bundle, nil)
}

// Run hands a request to the runtime's receive function, and waits for its answer.
func (p *Process) Run(ctx context.Context, request any) (json.RawMessage, error) {
	var answer json.RawMessage
	err := p.ask(ctx, methodRun, request, &answer)
	return answer, err
}

func (p *Process) ask(ctx context.Context, method string, in, out any) error {
	err := p.peer.ask(ctx, method, in, out)
	if errors.Is(err, errClosed) {
		return p.Wait()
	}
	return err
}

// KillIfStuck ends a process whose script does not yield, and reports whether it did.
func (p *Process) KillIfStuck() bool {
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	if !errors.Is(p.peer.ask(ctx, methodPing, nil, nil), context.DeadlineExceeded) {
		return false
	}
	p.Kill(errors.New("it was stuck in a loop, and was stopped"))
	return true
}

// Kill ends the process, and returns when it is gone.
func (p *Process) Kill(reason error) {
	p.kill(reason)
	<-p.exited
}

// Alive reports whether the process can still be asked.
func (p *Process) Alive() bool { return p.ctx.Err() == nil }

// Wait returns, once the process is gone, why it ended.
func (p *Process) Wait() error {
	<-p.exited
	return context.Cause(p.ctx)
}

// stderrHead keeps the start of the process's standard error, where it or the Go runtime says why it ends.
type stderrHead struct{ text []byte }

func (h *stderrHead) Write(data []byte) (int, error) {
	h.text = append(h.text, data[:min(len(data), 400-len(h.text))]...)
	return len(data), nil
}

// refusedMemory matches the ways in which the Go runtime dies past the kernel's limit. That depends on what it allocates next:
// it may fail to start a thread, and its collector uses one allocation unchecked. A fault in our own code would be a panic.
var refusedMemory = regexp.MustCompile(`out of memory|cannot allocate memory|pthread_create failed|^SIGSEGV`)

func (h *stderrHead) explain(exit error, limits Limits) error {
	line, _, _ := strings.Cut(string(h.text), "\n")
	if reason, ours := strings.CutPrefix(line, exitReasonPrefix); ours {
		return errors.New(reason)
	}
	if refusedMemory.MatchString(line) {
		return errors.New(limits.memoryExceeded())
	}
	if line == "" && exit != nil {
		line = exit.Error()
	}
	return fmt.Errorf("its process crashed (%s)", line)
}
