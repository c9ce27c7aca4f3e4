package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/protocol"
)

// request is what guest/main.ts receives.
type request struct {
	Step    string `json:"step"`
	ID      int64  `json:"id"`
	Handler int    `json:"handler"`
	Client  string `json:"client"`
	Input   any    `json:"input"`
}

// answer is what a handler returned or threw. Result is the failed call that it did not catch.
type answer struct {
	Value  json.RawMessage
	Error  *protocol.Error
	Result *dispatch.Result
}

func (i *Instance) send(ctx context.Context, process *sandbox.Process, r request) (a answer, err error) {
	raw, err := process.Run(ctx, r)
	if err == nil {
		err = json.Unmarshal(raw, &a)
	}
	if err == nil && a.Error != nil {
		err = a.Error
	}
	return a, err
}

// invocation is one run of one handler. Each request of the handler names its invocation, which the
// daemon made. So a plugin cannot choose whom it acts as, and cannot act once the call is over.
type invocation struct {
	declaration *declaration
	// call is the one that nested calls descend from.
	call dispatch.Call
	// next is set for middleware, and trajectory for storage.
	next       func(nestedCall) (dispatch.Result, error)
	trajectory *savedTrajectory

	ctx     context.Context
	pending sync.WaitGroup
	mu      sync.Mutex
	// clock counts down the handler's own time. It stands still while calls are open.
	clock    *time.Timer
	left     time.Duration
	since    time.Time
	open     int
	finished bool
	// calls counts the nested calls. effects names those that changed something, and possibleEffects those that
	// failed at a point where they may have.
	calls                    int
	effects, possibleEffects []string
}

var errTimeout = errors.New("timed out")

// applyTimeout applies the declaration's timeout. That of a tool covers the calls that it makes; the others
// are charged only for their own time, because an approval can keep a call waiting for most of a minute.
func (v *invocation) applyTimeout(ctx context.Context) (time.Duration, context.CancelFunc) {
	timeout := cmp.Or(v.declaration.Timeout.duration(), dispatch.CallTimeout)
	switch v.declaration.Point {
	case manifest.Middleware, manifest.Selectors, manifest.Hooks:
		timeout = cmp.Or(v.declaration.Timeout.duration(), stepTimeout)
		ctx, cancel := context.WithCancelCause(ctx)
		v.ctx, v.left, v.since = ctx, timeout, time.Now()
		v.clock = time.AfterFunc(timeout, func() { cancel(errTimeout) })
		return timeout, func() { v.clock.Stop(); cancel(nil) }
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	v.ctx = ctx
	return min(timeout, dispatch.CallTimeout), cancel
}

// keepOpen keeps the invocation open for one of the handler's requests.
func (v *invocation) keepOpen() (release func(), ok bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.finished {
		return nil, false
	}
	v.pending.Add(1)
	if v.open++; v.open == 1 && v.clock != nil {
		v.clock.Stop()
		v.left -= time.Since(v.since)
	}
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.open--; v.open == 0 && v.clock != nil && !v.finished {
			v.since = time.Now()
			v.clock.Reset(v.left)
		}
		v.pending.Done()
	}, true
}

// invoke runs a handler. When it returns, no call that the handler made is still running.
func (i *Instance) invoke(ctx context.Context, v *invocation, input map[string]any) (answer, error) {
	process, err := i.process(ctx)
	if err != nil {
		return answer{}, err
	}
	id := i.lastID.Add(1)
	timeout, cancel := v.applyTimeout(context.WithValue(ctx, v.declaration, true))
	i.invocations.Store(id, v)
	a, err := i.send(v.ctx, process, request{"handle", id, v.declaration.handler, v.call.Caller.Name, input})
	cut := context.Cause(v.ctx)

	i.invocations.Delete(id)
	v.mu.Lock()
	v.finished = true
	v.mu.Unlock()
	cancel()
	v.pending.Wait()

	if err != nil && a.Error == nil && cut != nil {
		err = i.abandon(process, id, cut, timeout)
	}
	if err == nil {
		err = i.Store.Flush()
	}
	if err != nil {
		i.Metrics.Add("failures", 1)
	}
	return a, err
}

// isOwnCall reports whether a call was made by the declaration's own handler, which would otherwise intercept itself.
func isOwnCall(ctx context.Context, d *declaration) bool { return ctx.Value(d) != nil }

// abandon has the script forget a request that was cut short, and says why it was.
func (i *Instance) abandon(process *sandbox.Process, id int64, cause error, timeout time.Duration) error {
	go func() {
		_, _ = process.Run(i.ctx, request{Step: "abandon", ID: i.lastID.Add(1), Input: map[string]any{"id": id}})
	}()
	if !errors.Is(cause, errTimeout) && !errors.Is(cause, context.DeadlineExceeded) {
		return protocol.Errorf(protocol.CodeTimeout, "the call was cancelled")
	}
	if process.KillIfStuck() {
		return protocol.Errorf(protocol.CodeTimeout, "it timed out after %v, stuck in a loop, and is being restarted", timeout)
	}
	return protocol.Errorf(protocol.CodeTimeout, "it timed out after %v", timeout)
}

// handlerError describes a handler's failure to the caller.
func (i *Instance) handlerError(d *declaration, err error, advice string) *protocol.Error {
	code := protocol.CodeOf(err)
	if code == protocol.CodeInternal {
		code = protocol.CodeScript
	}
	cause := strings.TrimRight(fmt.Sprintf("%.2000s", err), ". ")
	return protocol.Errorf(code, "%s", strings.TrimSpace(fmt.Sprintf("The plugin %s failed in %s: %s. %s", i.name, d.label(), cause, advice)))
}

// alreadySentNote tells the caller what a handler that failed had done by then.
func (v *invocation) alreadySentNote() string {
	return alreadySent(slices.Concat(v.effects, v.possibleEffects))
}

func alreadySent(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("It had already sent %s, so look at the page before you try again.", strings.Join(names[:min(len(names), 10)], ", "))
}
