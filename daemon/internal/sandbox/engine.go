package sandbox

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxCallStack = 2000
	// maxOpen leaves the daemon room for the script's blocking requests.
	maxOpen = maxServing / 2
	// guestName marks the runtime's own frames in a stack trace.
	guestName  = "<pillion>"
	bundleName = "bundle.js"
)

// engine is the event loop and the interpreter that it serves. Only the loop's goroutine touches the interpreter.
type engine struct {
	*interpreter
	daemon   *peer
	turns    chan func()
	watchdog *watchdog
	// guest is the compiled runtime, which every interpreter of this process starts from.
	guest *goja.Program
}

// interpreter holds all that one source can see or leave behind.
type interpreter struct {
	vm *goja.Runtime
	// receive is the guest's entry point.
	receive func(request string, answer func(string)) (goja.Value, error)
	open    int
	// rejected holds the promises that failed in this turn and have no handler.
	rejected map[*goja.Promise]bool
}

func newEngine(limits Limits) *engine {
	return &engine{interpreter: newInterpreter(), turns: make(chan func()), watchdog: startWatchdog(limits)}
}

func newInterpreter() *interpreter {
	i := &interpreter{vm: goja.New(), rejected: map[*goja.Promise]bool{}}
	// Left alone, eval would read the file that a source map comment names.
	i.vm.SetParserOptions(parser.WithDisableSourceMaps)
	i.vm.SetMaxCallStackSize(maxCallStack)
	i.vm.SetPromiseRejectionTracker(func(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			i.rejected[promise] = true
		} else {
			delete(i.rejected, promise)
		}
	})
	return i
}

func (e *engine) loop() {
	for turn := range e.turns {
		e.watchdog.watch(func() {
			turn()
			for promise := range e.rejected {
				reason := "a promise failed and nothing handled it"
				_ = e.vm.Try(func() { reason += ": " + promise.Result().String() }) // toString may throw too.
				e.ask(MethodFault, mustJSON(reason))
			}
			clear(e.rejected)
		})
	}
}

func (e *engine) inTurn(work func() error) error {
	done := make(chan error, 1)
	e.turns <- func() { done <- work() }
	return <-done
}

// resume calls back into the script. The guest catches whatever can be caught; what is left,
// such as a stack overflow, has lost the promises that were waiting, so the process cannot go on.
func (e *engine) resume(callback func() error) {
	e.turns <- func() {
		if err := callback(); err != nil {
			die(withSourceLine(err).Error())
		}
	}
}

func (e *engine) run(request json.RawMessage) (json.RawMessage, error) {
	answers := make(chan string, 1)
	e.resume(func() error {
		_, err := e.receive(string(request), func(answer string) {
			e.watchdog.answered()
			answers <- answer
		})
		return err
	})
	return json.RawMessage(<-answers), nil
}

// ask blocks the script for one request to the daemon, and returns the answer's frame.
func (e *engine) ask(method, data string) string {
	var answer frame
	if err := e.daemon.ask(context.Background(), method, json.RawMessage(data), &answer.Data); err != nil {
		answer.Error = &protocol.Error{Code: protocol.CodeOf(err), Message: err.Error()}
	}
	return mustJSON(answer)
}

func (e *engine) askLater(method, data string, callback func(string) error) error {
	if e.open >= maxOpen {
		return fmt.Errorf("%d requests are open already; await some before you make more", maxOpen)
	}
	e.open++
	asker := e.interpreter
	go func() {
		answer := e.ask(method, data)
		e.resumeIn(asker, func() error {
			e.open--
			e.watchdog.awaited()
			return callback(answer)
		})
	}()
	return nil
}

// askNow is ask for the script itself, which does not compute while it waits.
func (e *engine) askNow(method, data string) string {
	defer e.watchdog.rest()()
	return e.ask(method, data)
}

// resumeIn drops a callback whose interpreter has been replaced.
func (e *engine) resumeIn(owner *interpreter, callback func() error) {
	e.resume(func() error {
		if e.interpreter != owner {
			return nil
		}
		return callback()
	})
}

func (e *engine) after(milliseconds float64, callback func() error) (cancel func()) {
	owner := e.interpreter
	timer := time.AfterFunc(time.Duration(milliseconds*float64(time.Millisecond)), func() { e.resumeIn(owner, callback) })
	return func() { timer.Stop() }
}

func (e *engine) load(bundle Bundle) error {
	sourceMap := parser.WithSourceMapLoader(func(string) ([]byte, error) { return []byte(bundle.SourceMap), nil })
	tree, err := goja.Parse(bundleName, bundle.Code+"\n//# sourceMappingURL=bundle.js.map", sourceMap)
	if err != nil {
		return err
	}
	program, err := goja.CompileAST(tree, true)
	if err == nil {
		_, err = e.vm.RunProgram(program)
	}
	return withSourceLine(err)
}

// prepare starts a fresh interpreter and runs the runtime, whose only view of Go is the object named native.
func (e *engine) prepare(runtime Runtime) error {
	if runtime != nil {
		code, err := runtime.build()
		if err != nil {
			return err
		}
		if e.guest, err = goja.Compile(guestName, "(native) => {'use strict';"+code+"; return guest.receive; }", false); err != nil {
			return err
		}
	}
	e.interpreter = newInterpreter()
	value, err := e.vm.RunProgram(e.guest)
	if err != nil {
		return err
	}
	var setUp func(native map[string]any) (goja.Value, error)
	if err := e.vm.ExportTo(value, &setUp); err != nil {
		return err
	}
	if value, err = setUp(map[string]any{
		"ask": e.askNow, "askLater": e.askLater, "after": e.after,
		"parseURL": parseURL, "toBase64": base64.StdEncoding.EncodeToString, "fromBase64": base64.StdEncoding.DecodeString,
	}); err != nil {
		return err
	}
	return e.vm.ExportTo(value, &e.receive)
}

// withSourceLine words an error of the script with the source's own file and line.
func withSourceLine(err error) error {
	var message string
	var stack []goja.StackFrame
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		message, stack = "a function calls itself without end", overflow.Stack()
	} else if thrown, ok := errors.AsType[*goja.Exception](err); ok {
		message, stack = thrown.Value().String(), thrown.Stack()
	} else {
		return err
	}
	for _, frame := range stack {
		if at := frame.Position(); at.Line > 0 && at.Filename != guestName {
			return fmt.Errorf("%s:%d: %s", at.Filename, at.Line, message)
		}
	}
	return errors.New(message)
}

func mustJSON(value any) string {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err) // Only strings, and frames that were JSON a moment ago, come here.
	}
	return string(raw)
}
