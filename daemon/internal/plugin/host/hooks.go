package host

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/protocol"
)

// queueSize bounds the events that wait for one plugin. Further events are dropped for that plugin.
const queueSize = 256

// hook is a handler of an event. A storage provider is one too, of the event that a trajectory was saved.
type hook struct {
	*Instance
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

// updateHooks follows a change of the live instances. The caller holds liveMu.
func (h *Host) updateHooks() {
	byEvent := map[string][]hook{}
	for _, i := range h.live {
		for _, d := range i.declared(manifest.Hooks, manifest.Storage) {
			name := d.Name
			if d.Point == manifest.Storage {
				name = eventTrajectorySaved
			}
			byEvent[name] = append(byEvent[name], hook{i, d})
		}
	}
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
	h.hooks = byEvent
}

func (h *Host) subscribe(name string) (unsubscribe func()) {
	if name == dispatch.EventServerStop {
		return func() {} // BeginShutdown sends this one, so that it comes before the plugins end.
	}
	if name != dispatch.EventToolBefore {
		return h.bus.On(name, h.enqueue)
	}
	// These hooks can prevent the call, so it waits for them, ahead of every plugin's middleware.
	const source = "the plugins' hooks"
	before := dispatch.Middleware{Name: name, Priority: MaxPriority + 1, Wrap: h.before}
	_ = h.registry.Set(source, dispatch.Group{Middleware: []dispatch.Middleware{before}}) // Only tools can clash.
	return func() { _ = h.registry.Set(source, dispatch.Group{}) }
}

// acquireHooks returns the event's hooks that want it. The caller must release each one's instance.
func (h *Host) acquireHooks(name string, wants func(hook) bool) (held []hook) {
	h.liveMu.RLock()
	defer h.liveMu.RUnlock()
	for _, candidate := range h.hooks[name] {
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

func (h *Host) enqueue(happened dispatch.Event) {
	if isHookCaller(happened.Caller) {
		return
	}
	e := newEvent(happened)
	if held := h.acquireHooks(e.Name, e.wantedBy); len(held) > 0 {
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
			d.hooks[0].Metrics.Add("events dropped", 1)
			release(d.hooks[:1])
		}
	}
}

func (i *Instance) runQueuedHooks() {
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
func (h *Host) before(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
	if refusal := h.runBeforeHooks(ctx, call); refusal != nil {
		return *refusal
	}
	return next(ctx, call)
}

func (h *Host) runBeforeHooks(ctx context.Context, call dispatch.Call) (refusal *dispatch.Result) {
	e := newEvent(dispatch.Event{Name: dispatch.EventToolBefore, Caller: call.Caller, Call: &call})
	held := h.acquireHooks(e.Name, func(k hook) bool { return !isOwnCall(ctx, k.declaration) && k.Filter.matchesCall(e) })
	defer release(held)
	if slices.ContainsFunc(held, func(k hook) bool { return len(k.Manifest.Sites) > 0 || k.Filter.URL != "" }) {
		var err error
		if e.URL, err = h.addressOf(ctx, call); err != nil {
			return new(dispatch.Failure(err))
		}
		e.hideURL = !h.Gate.Visible(call.Caller, e.URL)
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

// eventTrajectorySaved is the plugin API's name for the event that a finished task record emits.
const eventTrajectorySaved = "trajectory:saved"

// savedTrajectory is the data of eventTrajectorySaved.
type savedTrajectory struct {
	Dir    string
	Result map[string]any
	Files  []string
}

// save hands a finished trajectory to a storage provider, which may read its files meanwhile.
func (h hook) save(ctx context.Context, v *invocation, e *event) error {
	var saved struct{ Data savedTrajectory }
	if err := json.Unmarshal(e.encoded, &saved); err != nil {
		return err
	}
	v.trajectory = &saved.Data
	id, named := saved.Data.Result["task_id"].(string)
	if !named {
		id = filepath.Base(saved.Data.Dir)
	}
	_, err := h.invoke(ctx, v, map[string]any{"trajectory": map[string]any{"id": id, "result": saved.Data.Result, "files": saved.Data.Files}})
	return err
}
