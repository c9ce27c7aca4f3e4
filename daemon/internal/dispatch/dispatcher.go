package dispatch

import (
	"context"
	"crypto/rand"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// CallTimeout is the one deadline that all of a call's waits share. Some clients give up after 60 s.
const CallTimeout = 49 * time.Second

// MaxDepth bounds how deeply calls may nest.
const MaxDepth = 8

// Guard is the part of the gate that sits above all middleware.
type Guard interface {
	// Before refuses a call while Pillion is paused or its caller is stopped. It may derive a context that either cancels.
	Before(ctx context.Context, call Call) (context.Context, context.CancelFunc, error)
	// After takes secrets out of a result. It runs on the tool's own result, before any middleware
	// sees it, and again on what the middleware returns.
	After(call Call, result Result) Result
}

// Dispatcher is the one way in for every caller.
type Dispatcher struct {
	Registry *Registry
	Bus      *Bus
	guard    Guard
	schemas  schemaCache
}

// New makes a dispatcher with an empty registry.
func New(bus *Bus, guard Guard) *Dispatcher {
	return &Dispatcher{Registry: NewRegistry(bus), Bus: bus, guard: guard}
}

// Call validates a call, passes it through the middleware and runs its tool.
func (d *Dispatcher) Call(ctx context.Context, call Call) Result {
	call.ID = strings.ToLower(rand.Text()[:8])
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	whole := d.guard.After(call, d.run(ctx, &call))
	result := finish(whole)
	if call.Depth == 0 && result.Delivered != nil && result.Text == whole.Text && ctx.Err() == nil {
		result.Delivered()
	}
	name := EventToolAfter
	if result.IsError {
		name = EventToolError
	}
	d.Bus.Emit(Event{Name: name, Caller: call.Caller, Call: &call, Result: &result})
	return result
}

func (d *Dispatcher) run(ctx context.Context, call *Call) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a tool panicked", "request", call.ID, "tool", call.Tool, "cause", cause, "stack", string(debug.Stack()))
			result = Failure(protocol.Errorf(protocol.CodeInternal, "Pillion failed inside %s, and the outcome is unknown. See `pillion logs`.", call.Tool))
		}
	}()
	if call.Depth > MaxDepth {
		return Failure(protocol.Errorf(protocol.CodeRefused, "Calls are nested past the depth limit of %d. A tool probably calls itself.", MaxDepth))
	}
	current := d.Registry.Current()
	if _, err := d.check(current, call); err != nil {
		return Failure(err)
	}
	ctx, release, err := d.guard.Before(ctx, *call)
	if err != nil {
		return Failure(err)
	}
	defer release()
	d.Bus.Emit(Event{Name: EventToolBefore, Caller: call.Caller, Call: call})

	// Middleware may rewrite the tool and the arguments, but never who calls.
	pinned := func(rewritten Call) Call {
		rewritten.ID, rewritten.Caller, rewritten.Depth, rewritten.Step, rewritten.gating = call.ID, call.Caller, call.Depth, call.Step, ""
		return rewritten
	}
	var own atomic.Pointer[Result]
	handler := func(ctx context.Context, last Call) Result {
		last = pinned(last)
		found, err := d.check(current, &last)
		if err != nil {
			return Failure(err)
		}
		last.gating = found.Gating
		result := found.Handler(ctx, last)
		if !call.WantsTree {
			result.Tree = nil
		}
		result = d.guard.After(last, result)
		own.Store(new(result))
		return result
	}
	for _, middleware := range slices.Backward(current.Middleware) {
		next := handler
		handler = func(ctx context.Context, c Call) Result { return middleware.Wrap(ctx, pinned(c), next) }
	}
	return withPartsOf(own.Load(), handler(ctx, *call))
}

// withPartsOf gives a result the tree and the summary of the tool's own, unless middleware has done more than
// add to the text: they would then bring back what it took out.
func withPartsOf(own *Result, result Result) Result {
	if own != nil {
		result.Tree, result.Summary, result.Delivered = nil, nil, nil
		if strings.HasPrefix(result.Text, own.Text) {
			result.Tree, result.Summary, result.Delivered = own.Tree, own.Summary, own.Delivered
		}
	}
	return result
}

// Check validates a call without making it.
func (d *Dispatcher) Check(call Call) error {
	_, err := d.check(d.Registry.Current(), &call)
	return err
}

// Converted returns arguments as their tool will get them, for checks that come before the call. Invalid ones stay as they are.
func (d *Dispatcher) Converted(tool string, arguments map[string]any) map[string]any {
	for _, t := range d.Registry.Current().Tools {
		if t.Name != tool {
			continue
		}
		if converted, err := d.schemas.arguments(t, arguments); err == nil {
			return converted
		}
	}
	return arguments
}

// check finds the call's tool, and puts the arguments in the schema's terms.
func (d *Dispatcher) check(current Group, call *Call) (Tool, error) {
	index := slices.IndexFunc(current.Tools, func(t Tool) bool { return t.Name == call.Tool })
	if index < 0 {
		return Tool{}, protocol.Errorf(protocol.CodeBadArgument, "There is no tool named %.80q. List the tools to see their names.", call.Tool)
	}
	found := current.Tools[index]
	if !found.In(call.Caller.Toolsets) {
		return Tool{}, protocol.Errorf(protocol.CodeRefused, "%s is in the %q toolset, which is off for this client. Add it to --toolsets.", found.Name, found.Toolset)
	}
	var err error
	call.Arguments, err = d.schemas.arguments(found, call.Arguments)
	return found, err
}
