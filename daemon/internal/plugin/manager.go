// Package plugin installs the user's plugins, and keeps those that run in step with their folder and with
// config.toml. Package host runs them.
package plugin

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/host"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/state"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

// Manager keeps the loaded plugins in step with their folder and with config.toml.
type Manager struct {
	*host.Host
	bus      *dispatch.Bus
	registry *dispatch.Registry
	watcher  *watcher
	// cancel ends every plugin's process.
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
	store   *state.Store
	metrics *state.Metrics
	// manifest is the last valid one, which may be newer than the live instance's.
	manifest *manifest.Manifest
	live     *host.Instance
	// fingerprint identifies the files and options that live was started from.
	fingerprint string
	disabled    bool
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
func Start(services host.Services) *Manager {
	services.Limits = cmp.Or(services.Limits, sandbox.Limits{MemoryBytes: 256 << 20, BusyTime: 5 * time.Second})
	dispatcher := services.Dispatcher
	ctx, cancel := context.WithCancel(context.Background())
	m := &Manager{
		Host: host.New(ctx, services), bus: dispatcher.Bus, registry: dispatcher.Registry, watcher: newWatcher(),
		cancel: cancel, slots: map[string]*slot{},
	}
	m.bus.On(dispatch.EventConfigChanged, func(dispatch.Event) { m.watcher.trigger() })
	refresh := func() { _ = m.change(func() error { m.sync(); return nil }) }
	loaded := make(chan struct{})
	go func() {
		refresh()
		close(loaded)
		m.watcher.run(ctx, refresh)
	}()
	select {
	case <-loaded:
	case <-time.After(host.MaxWait):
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
			m.BeginShutdown()
		}
		for _, s := range m.slots {
			m.unload(s)
		}
		return nil
	})
	m.retiring.Wait()
	m.cancel()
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
func (m *Manager) swap(s *slot, next *host.Instance) error {
	group := m.failClosed(s)
	if next != nil {
		group = next.Group()
	}
	if err := m.registry.Set("the plugin "+s.name, group); err != nil {
		return err
	}
	old := s.live
	m.update(func() { s.live = next })
	m.publishLive()
	if old != nil {
		m.announce(dispatch.EventPluginUnloaded, old.Manifest)
		m.retiring.Go(old.Retire)
	}
	if next != nil {
		m.announce(dispatch.EventPluginLoaded, next.Manifest)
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

// publishLive tells the host what is loaded, in the order of the plugins' names.
func (m *Manager) publishLive() {
	var all []*host.Instance
	for _, name := range slices.Sorted(maps.Keys(m.slots)) {
		if live := m.slots[name].live; live != nil {
			all = append(all, live)
		}
	}
	m.SetLive(all)
}

func (m *Manager) announce(event string, plugin *manifest.Manifest) {
	slog.Info(event, "plugin", plugin.Name, "version", plugin.Version)
	m.bus.Emit(dispatch.Event{Name: event, Data: map[string]any{"plugin": plugin.Name, "version": plugin.Version}})
}
