package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

// queueSize bounds the events that wait for one plugin. Further events are dropped for that plugin.
const queueSize = 256

// hook is a handler of an event. A storage provider is one too, of the event that a trajectory was saved.
type hook struct {
	*instance
	*declaration
}

// delivery is an event with the hooks that have yet to get it. Each has acquired its instance.
type delivery struct {
	event *event
	hooks []hook
}

// hookDecision is what a hook decided.
type hookDecision struct {
	Stop    bool
	Prevent string
}

// hooks listens on the bus for just the events that some plugin wants.
type hooks struct {
	manager *Manager
	mu      sync.RWMutex
	// byEvent has the highest priority first.
	byEvent     map[string][]hook
	unsubscribe map[string]func()
}

func (h *hooks) set(instances []*instance) {
	byEvent := map[string][]hook{}
	for _, i := range instances {
		for _, d := range i.declared(manifest.Hooks, manifest.Storage) {
			name := d.Name
			if d.Point == manifest.Storage {
				name = trajectory.EventSaved
			}
			byEvent[name] = append(byEvent[name], hook{i, d})
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, list := range byEvent {
		slices.SortStableFunc(list, func(a, b hook) int { return cmp.Compare(b.priorityOf(b.declaration), a.priorityOf(a.declaration)) })
		if h.unsubscribe[name] == nil {
			h.unsubscribe[name] = h.subscribe(name)
		}
	}
	for name, unsubscribe := range h.unsubscribe {
		if byEvent[name] == nil {
			unsubscribe()
			delete(h.unsubscribe, name)
		}
	}
	h.byEvent = byEvent
}

func (h *hooks) subscribe(name string) (unsubscribe func()) {
	if name == dispatch.EventServerStop {
		return func() {} // Close sends this one, so that it comes before the plugins end.
	}
	if name != dispatch.EventToolBefore {
		return h.manager.bus.On(name, h.enqueue)
	}
	// These hooks can prevent the call, so it waits for them, ahead of every plugin's middleware.
	const source = "the plugins' hooks"
	before := dispatch.Middleware{Name: name, Priority: maxPriority + 1, Wrap: h.before}
	_ = h.manager.registry.Set(source, dispatch.Group{Middleware: []dispatch.Middleware{before}}) // Only tools can clash.
	return func() { _ = h.manager.registry.Set(source, dispatch.Group{}) }
}

// acquire returns the event's hooks that want it. The caller must release each one's instance.
func (h *hooks) acquire(name string, wants func(hook) bool) (held []hook) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, candidate := range h.byEvent[name] {
		if wants(candidate) && candidate.acquire() {
			held = append(held, candidate)
		}
	}
	return held
}

func release(held []hook) {
	for _, h := range held {
		h.users.Done()
	}
}

func (h *hooks) enqueue(happened dispatch.Event) {
	if isHookCaller(happened.Caller) {
		return
	}
	e := newEvent(happened)
	if held := h.acquire(e.Name, e.wantedBy); len(held) > 0 {
		e.encode()
		delivery{e, held}.forward()
	}
}

// forward queues the event for its next hook. Each plugin has its own queue, so that a slow one
// delays only the events that it listens to, and none once its queue is full.
func (d delivery) forward() {
	for ; len(d.hooks) > 0; d.hooks = d.hooks[1:] {
		select {
		case d.hooks[0].queue <- d:
			return
		default:
			d.hooks[0].metrics.add("events dropped", 1)
			release(d.hooks[:1])
		}
	}
}

func (i *instance) runQueuedHooks() {
	for d := range i.queue {
		if d.hooks[0].handle(d.event).Stop {
			release(d.hooks)
			continue
		}
		delivery{d.event, d.hooks[1:]}.forward()
		release(d.hooks[:1])
	}
}

func (h hook) handle(e *event) hookDecision {
	ctx, cancel := context.WithTimeout(h.ctx, dispatch.CallTimeout)
	defer cancel()
	v := &invocation{declaration: h.declaration, call: dispatch.Call{Caller: hookCaller(h.name)}}
	var decided hookDecision
	var err error
	if h.Point == manifest.Storage {
		err = h.save(ctx, v, e)
	} else {
		decided, err = h.callHook(ctx, v, e)
	}
	// Only log a failure of a plugin:error hook, since reporting it would trigger the hook again.
	if err != nil && e.Name == dispatch.EventPluginError {
		_, _ = h.log(logEntry{"warn", h.handlerError(h.declaration, err, "").Message})
	} else if err != nil {
		_, _ = h.reportError(h.handlerError(h.declaration, err, "").Message)
	}
	return decided
}

func (h hook) callHook(ctx context.Context, v *invocation, e *event) (decided hookDecision, err error) {
	a, err := h.invoke(ctx, v, map[string]any{"event": e.encoded})
	if err == nil {
		err = json.Unmarshal(a.Value, &decided)
	}
	return decided, err
}

// before runs the tool:before hooks while the call waits.
func (h *hooks) before(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
	if refusal := h.runBeforeHooks(ctx, call); refusal != nil {
		return *refusal
	}
	return next(ctx, call)
}

func (h *hooks) runBeforeHooks(ctx context.Context, call dispatch.Call) (refusal *dispatch.Result) {
	e := newEvent(dispatch.Event{Name: dispatch.EventToolBefore, Caller: call.Caller, Call: &call})
	held := h.acquire(e.Name, func(k hook) bool { return !isOwnCall(ctx, k.declaration) && k.Filter.matchesCall(e) })
	defer release(held)
	if slices.ContainsFunc(held, func(k hook) bool { return len(k.manifest.Sites) > 0 || k.Filter.URL != "" }) {
		var err error
		if e.URL, err = h.manager.addressOf(ctx, call); err != nil {
			return new(dispatch.Failure(err))
		}
		e.hideURL = !h.manager.Kit.Gate.Visible(call.Caller, e.URL)
	}
	e.encode()
	for _, k := range held {
		if !e.wantedBy(k) {
			continue
		}
		v := &invocation{declaration: k.declaration, call: call}
		decided, err := k.callHook(ctx, v, e)
		switch {
		case err != nil && k.Optional:
			_, _ = k.reportError(k.handlerError(k.declaration, err, "").Message)
		case err != nil:
			return new(k.refusal(k.declaration, err, v))
		case decided.Prevent != "":
			return new(dispatch.Failure(protocol.Errorf(protocol.CodeRefused, "The plugin %s prevented this call: %.2000s", k.name, decided.Prevent)))
		case decided.Stop:
			return nil
		}
	}
	return nil
}
