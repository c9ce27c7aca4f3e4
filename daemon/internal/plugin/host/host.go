// Package host runs the loaded version of each plugin, and joins what it registers to the tools, the
// middleware, the events and the web port.
//
// A plugin's code runs in its own process (see package sandbox) and is not trusted: every permission
// is checked here, in the daemon, by the methods that api.go lists.
package host

import (
	"context"
	"log/slog"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// Priorities order middleware, hooks and selector strategies. Higher ones run first.
const (
	DefaultPriority = 50
	MaxPriority     = 1000
)

// Services are the parts of the daemon that plugins are joined to.
type Services struct {
	*tools.Deps
	// Port is the daemon's own, which no plugin may fetch.
	Port int
	// Secret reads one of the user's secrets.
	Secret func(ctx context.Context, name string) (string, error)
	// Scrub takes secrets out of what plugins log. The gate does the same for their replies.
	Scrub func(text string) string
	// Limits bound each plugin's process.
	Limits sandbox.Limits
}

// Host is what the instances of all plugins share.
type Host struct {
	Services
	// ctx ends every instance when it ends.
	ctx      context.Context
	bus      *dispatch.Bus
	registry *dispatch.Registry

	// liveMu guards the rest.
	liveMu sync.RWMutex
	live   []*Instance
	// hooks holds each event's hooks, highest priority first. The host listens only for these events.
	hooks       map[string][]hook
	unsubscribe map[string]func()
}

// New makes a host with no plugins.
func New(ctx context.Context, services Services) *Host {
	dispatcher := services.Dispatcher
	return &Host{Services: services, ctx: ctx, bus: dispatcher.Bus, registry: dispatcher.Registry, unsubscribe: map[string]func(){}}
}

// SetLive says which instances get events and web requests from now on.
func (h *Host) SetLive(instances []*Instance) {
	h.liveMu.Lock()
	defer h.liveMu.Unlock()
	h.live = instances
	h.updateHooks()
}

// Live returns the instances last given to SetLive.
func (h *Host) Live() []*Instance {
	h.liveMu.RLock()
	defer h.liveMu.RUnlock()
	return h.live
}

// FailClosedName names the middleware that refuses a plugin's guarded calls while it is not loaded.
func FailClosedName(plugin string) string { return plugin + "/" }

// BeginShutdown tells the hooks that the daemon stops. It also refuses all calls from now on, which would
// otherwise run unguarded between the unloading of the plugins and the daemon's exit.
func (h *Host) BeginShutdown() {
	refuse := func(context.Context, dispatch.Call, dispatch.Handler) dispatch.Result {
		return dispatch.Failure(protocol.Errorf(protocol.CodeRefused, "Pillion is stopping, so nothing was done. Try again."))
	}
	_ = h.registry.Set("stopping", dispatch.Group{Middleware: []dispatch.Middleware{{Name: "stopping", Priority: MaxPriority + 2, Wrap: refuse}}}) // Only tools can clash.
	h.enqueue(dispatch.Event{Name: dispatch.EventServerStop})
}

// Report logs a plugin's error, and emits it as an event.
func (h *Host) Report(name string, problem error) {
	message := printable.Line(h.Scrub(problem.Error()))
	slog.Warn(dispatch.EventPluginError, "plugin", name, "error", message)
	h.bus.Emit(dispatch.Event{Name: dispatch.EventPluginError, Data: map[string]any{"plugin": name, "error": message}})
}
