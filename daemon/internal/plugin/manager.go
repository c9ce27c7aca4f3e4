// Package plugin loads the user's plugins, and joins what they register to the tools, the events and the web port.
//
// A plugin's code runs in its own process (see package sandbox) and is not trusted: every permission
// is checked here, in the daemon, by the methods that host.go lists.
package plugin

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// Services are the parts of the daemon that plugins are joined to.
type Services struct {
	Kit      *tools.Deps
	Settings func() *config.Config
	// Port is the daemon's own, which no plugin may fetch.
	Port int
	// Secret reads one of the user's secrets.
	Secret func(ctx context.Context, name string) (string, error)
	// Scrub takes secrets out of what plugins log. The gate does the same for their replies.
	Scrub func(text string) string
}

// Manager keeps the loaded plugins in step with their folder and with config.toml.
type Manager struct {
	Services
	bus      *dispatch.Bus
	registry *dispatch.Registry
	hooks    *hooks
	watcher  *watcher
	// ctx ends when the plugins' time to shut down is over.
	ctx      context.Context
	cancel   context.CancelFunc
	retiring sync.WaitGroup

	// changing lets one change happen at a time, and guards closed.
	changing sync.Mutex
	closed   bool
	// mu guards slots and their fields for those who read them without holding changing.
	mu    sync.RWMutex
	slots map[string]*slot
}

// slot is what stays the same for a plugin while its versions come and go.
type slot struct {
	name    string
	store   *store
	metrics *metrics
	// manifest is the last valid one, which may be newer than the live instance's.
	manifest *manifest.Manifest
	live     *instance
	disabled bool
	// guarded is what to refuse while the plugin is enabled and not live. Only those who hold changing use it.
	guarded guardedCalls
	// problem is why the folder as it stands is not loaded.
	problem error
	// failed is the fingerprint of a version that would only fail again, with its error.
	failed    string
	failedErr error
}

// Start loads the plugins, and goes on reloading them until Close. A plugin that is slow to load
// holds it up only if a call could otherwise get past a guard, or an event past a hook.
func Start(services Services) *Manager {
	dispatcher := services.Kit.Dispatcher
	m := &Manager{Services: services, bus: dispatcher.Bus, registry: dispatcher.Registry, slots: map[string]*slot{}}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	m.hooks = &hooks{manager: m, unsubscribe: map[string]func(){}}
	m.watcher = newWatcher()
	m.bus.On(dispatch.EventConfigChanged, func(dispatch.Event) { m.watcher.trigger() })
	refresh := func() { _ = m.change(func() error { m.sync(); return nil }) }
	loaded := make(chan struct{})
	go func() {
		refresh()
		close(loaded)
		m.watcher.run(m.ctx, refresh)
	}()
	select {
	case <-loaded:
	case <-time.After(MaxWait):
		if m.anyListener() {
			<-loaded
		}
	}
	return m
}

// anyListener is true if some plugin may intercept calls or hear events.
func (m *Manager) anyListener() bool {
	choices, _ := m.loadChoices() // Without them, no plugin loads.
	for name, chosen := range choices {
		if m.enabled(name, chosen) && len(chosen.Granted.Values(manifest.Intercept))+len(chosen.Granted.Values(manifest.Events)) > 0 {
			return true
		}
	}
	return false
}

// Close tells the hooks that the daemon stops, gives them and the clean-ups a moment, and ends every plugin's process.
func (m *Manager) Close() {
	const grace = 1500 * time.Millisecond
	timer := time.AfterFunc(grace, m.cancel)
	defer timer.Stop()
	_ = m.change(func() error {
		m.closed = true
		if len(m.slots) > 0 {
			m.refuseCalls()
			m.hooks.enqueue(dispatch.Event{Name: dispatch.EventServerStop})
		}
		for _, s := range m.slots {
			m.unload(s)
		}
		return nil
	})
	m.retiring.Wait()
	m.cancel()
}

// refuseCalls stops calls from running unguarded between the unloading of the plugins and the daemon's exit.
func (m *Manager) refuseCalls() {
	refuse := func(context.Context, dispatch.Call, dispatch.Handler) dispatch.Result {
		return dispatch.Failure(protocol.Errorf(protocol.CodeRefused, "Pillion is stopping, so nothing was done. Try again."))
	}
	_ = m.registry.Set("stopping", dispatch.Group{Middleware: []dispatch.Middleware{{Name: "stopping", Priority: maxPriority + 2, Wrap: refuse}}}) // Only tools can clash.
}

func (m *Manager) change(apply func() error) error {
	m.changing.Lock()
	defer m.changing.Unlock()
	if m.closed {
		return errors.New("the daemon is stopping; try again")
	}
	return apply()
}

func (m *Manager) update(write func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	write()
}

func (m *Manager) directory() string { return m.Settings().Plugins.Directory }

// swap puts next in force, or with nil the slot's fail-closed middleware. The old instance finishes its calls before it ends.
func (m *Manager) swap(s *slot, next *instance) error {
	group := m.failClosed(s)
	if next != nil {
		group = next.Group()
	}
	if err := m.registry.Set("the plugin "+s.name, group); err != nil {
		return err
	}
	old := s.live
	m.update(func() { s.live = next })
	m.hooks.set(m.instances())
	if old != nil {
		m.announce(dispatch.EventPluginUnloaded, old.manifest)
		m.retiring.Go(old.Retire)
	}
	if next != nil {
		m.announce(dispatch.EventPluginLoaded, next.manifest)
	}
	return nil
}

func (m *Manager) unload(s *slot) {
	s.guarded = guardedCalls{}
	m.stopInstance(s)
}

// stopInstance is for a plugin that should run and cannot: the calls that it guards are refused.
func (m *Manager) stopInstance(s *slot) {
	_ = m.swap(s, nil) // Taking tools away cannot clash.
}

// instances lists what is loaded, by name.
func (m *Manager) instances() (all []*instance) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, name := range slices.Sorted(maps.Keys(m.slots)) {
		if live := m.slots[name].live; live != nil {
			all = append(all, live)
		}
	}
	return all
}

func (m *Manager) announce(event string, plugin *manifest.Manifest) {
	slog.Info(event, "plugin", plugin.Name, "version", plugin.Version)
	m.bus.Emit(dispatch.Event{Name: event, Data: map[string]any{"plugin": plugin.Name, "version": plugin.Version}})
}

func (m *Manager) report(name string, problem error) {
	message := printable.Line(m.Scrub(problem.Error()))
	slog.Warn(dispatch.EventPluginError, "plugin", name, "error", message)
	m.bus.Emit(dispatch.Event{Name: dispatch.EventPluginError, Data: map[string]any{"plugin": name, "error": message}})
}
