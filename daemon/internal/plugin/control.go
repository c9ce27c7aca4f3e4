package plugin

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// The routes behind `pillion plugin`. Those that change something answer when the change is in force.
const (
	RouteList    control.Route[control.None, []Status] = "/plugins"
	RouteAdd     control.Route[Addition, Status]       = "/plugins/add"
	RouteEnable  control.Route[Enabling, Status]       = "/plugins/enable"
	RouteDisable control.Route[string, Status]         = "/plugins/disable"
	// RouteReload takes a name, or "" for every plugin.
	RouteReload control.Route[string, []Status] = "/plugins/reload"
	// RouteRemove answers with where the plugin's files were put aside.
	RouteRemove control.Route[string, string] = "/plugins/remove"
)

// Addition installs the plugin in Folder. Granted is what the user was shown and agreed to.
type Addition struct {
	Folder string `json:"folder"`
	// Link makes a link to the folder in place of a copy.
	Link    bool            `json:"link"`
	Granted manifest.Access `json:"granted"`
}

// Enabling switches a plugin on, with what the user was shown and agreed to.
type Enabling struct {
	Name    string          `json:"name"`
	Granted manifest.Access `json:"granted"`
}

// The states of a plugin.
const (
	StateRunning    = "running"
	StateRestarting = "restarting"
	StateDisabled   = "disabled"
	StateFailed     = "failed"
)

// Status describes a plugin. One that runs and has an Error is an earlier version than the one in its folder.
type Status struct {
	Name        string             `json:"name"`
	Version     string             `json:"version"`
	Description string             `json:"description,omitempty"`
	Folder      string             `json:"folder"`
	State       string             `json:"state"`
	Error       string             `json:"error,omitempty"`
	Warnings    []string           `json:"warnings,omitempty"`
	Granted     manifest.Access    `json:"granted"`
	Provides    manifest.Provides  `json:"provides,omitempty"`
	Metrics     map[string]float64 `json:"metrics,omitempty"`
	PID         int                `json:"pid,omitempty"`
}

// ServeControl answers the routes on the control socket.
func (m *Manager) ServeControl(mux *http.ServeMux) {
	RouteList.Serve(mux, func(context.Context, control.None) ([]Status, error) { return m.List() })
	RouteAdd.Serve(mux, func(_ context.Context, in Addition) (Status, error) { return m.Add(in) })
	RouteEnable.Serve(mux, func(_ context.Context, in Enabling) (Status, error) { return m.Enable(in) })
	RouteDisable.Serve(mux, func(_ context.Context, name string) (Status, error) { return m.Disable(name) })
	RouteReload.Serve(mux, func(_ context.Context, name string) ([]Status, error) { return m.Reload(name) })
	RouteRemove.Serve(mux, func(_ context.Context, name string) (string, error) { return m.Remove(name) })
}

// List describes every plugin, as its folder stands now.
func (m *Manager) List() (all []Status, err error) {
	err = m.change(func() error {
		m.sync()
		all = m.statuses(slices.Sorted(maps.Keys(m.slots)))
		return nil
	})
	return all, err
}

// Reload loads one plugin again, or with "" all of them, even if nothing seems to have changed.
func (m *Manager) Reload(name string) (all []Status, err error) {
	name = manifest.CleanName(name)
	err = m.change(func() error {
		for _, s := range m.slots {
			if name == "" || s.name == name {
				s.failed = forceReload
			}
		}
		m.sync()
		if name == "" {
			all = m.statuses(slices.Sorted(maps.Keys(m.slots)))
			return nil
		}
		all = m.statuses([]string{name})
		return m.checkInstalled(name)
	})
	return all, err
}

// Enable switches a plugin on, and records what the user granted it.
func (m *Manager) Enable(in Enabling) (Status, error) {
	return m.choose(in.Name, func(name string, c *savedChoice) error {
		c.Enabled, c.Granted = new(true), in.Granted
		return m.allowedByConfig(name)
	})
}

// Disable switches a plugin off. It keeps its files, its grants and its store.
func (m *Manager) Disable(name string) (Status, error) {
	return m.choose(name, func(_ string, c *savedChoice) error { c.Enabled = new(false); return nil })
}

func (m *Manager) choose(name string, decide func(string, *savedChoice) error) (status Status, err error) {
	name = manifest.CleanName(name)
	err = m.change(func() error {
		m.sync()
		choices, err := m.loadChoices()
		chosen := choices[name]
		for _, err := range []error{m.checkInstalled(name), err, decide(name, &chosen)} {
			if err != nil {
				return err
			}
		}
		if err := m.saveChoice(name, &chosen); err != nil {
			return err
		}
		if s := m.slots[name]; s.live == nil {
			s.failed = ""
		}
		m.syncAndAwaitExit(name)
		status = m.status(name)
		return nil
	})
	return status, err
}

func (m *Manager) allowedByConfig(name string) error {
	if enabled := m.Settings().Plugins.Each[name].Enabled; enabled != nil && !*enabled {
		return fmt.Errorf("config.toml has enabled = false under [plugins.%s]; change that first", name)
	}
	return nil
}

func (m *Manager) checkInstalled(name string) error {
	if m.slots[name] == nil {
		return fmt.Errorf("there is no plugin named %.80q; `pillion plugin list` shows them", name)
	}
	return nil
}

func (m *Manager) statuses(names []string) []Status {
	all := []Status{}
	for _, name := range names {
		all = append(all, m.status(name))
	}
	return all
}

func (m *Manager) status(name string) Status {
	choices, _ := m.loadChoices() // If they cannot be read, that is each plugin's problem already.
	status := Status{Name: name, Folder: filepath.Join(m.directory(), name), State: StateFailed, Granted: choices[name].Granted}
	s := m.slots[name]
	if s == nil {
		return status
	}
	if s.manifest != nil {
		status.Version, status.Description = s.manifest.Version, s.manifest.Description
	}
	if s.problem != nil {
		status.Error = s.problem.Error()
	}
	status.Metrics = s.metrics.Snapshot()
	if s.disabled {
		status.State = StateDisabled
	} else if s.live != nil {
		status.Version, status.Warnings, status.Provides = s.live.Manifest.Version, s.live.Warnings, s.live.Provides()
		if status.State, status.PID = StateRunning, s.live.PID(); status.PID == 0 {
			status.State = StateRestarting
		}
	}
	return status
}

// Metrics returns each plugin's numbers, by its name. It waits for no reload.
func (m *Manager) Metrics() map[string]map[string]float64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	all := map[string]map[string]float64{}
	for name, s := range m.slots {
		all[name] = s.metrics.Snapshot()
	}
	return all
}
