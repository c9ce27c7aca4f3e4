package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/host"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/state"
	"github.com/pillion-mcp/pillion/internal/version"
)

// candidate is a plugin's folder as it stands.
type candidate struct {
	folder string
	// manifest is nil when err says why.
	manifest *manifest.Manifest
	err      error
	contents string
}

// sync loads, reloads and unloads plugins until they match the folder and the settings.
// Where a change cannot be loaded, the old version goes on running.
func (m *Manager) sync() {
	choices, choicesErr := m.loadChoices()
	found, err := m.scan(choices)
	if err != nil {
		slog.Warn("cannot read the plugins folder", "error", err)
		return
	}
	for name, s := range m.slots {
		if _, present := found[name]; !present {
			m.unload(s)
			m.update(func() { delete(m.slots, name) })
		}
	}
	var wanted []*manifest.Manifest
	for _, name := range m.byPriority(found) {
		s, chosen := m.register(name, found[name]), choices[name]
		if choicesErr != nil {
			chosen = s.presumedChoice()
		}
		m.update(func() { s.disabled = !m.enabled(name, chosen) })
		s.guarded = guardedCallsOf(s.manifest, chosen.Granted)
		switch {
		case s.disabled:
			m.unload(s)
			m.setProblem(s, nil)
		case s.manifest == nil:
			m.setProblem(s, found[name].err)
			m.stopInstance(s)
		default:
			wanted = append(wanted, s.manifest)
		}
	}
	ordered, cycles := manifest.Order(wanted)
	for _, next := range ordered {
		s, c := m.slots[next.Name], found[next.Name]
		problem := cmp.Or(c.err, choicesErr, cycles[s.name])
		if problem == nil {
			problem = m.load(s, c, choices[s.name].Granted)
		}
		m.setProblem(s, problem)
		if s.live == nil || s.live.Manifest.CheckDependencies(m.versions()) != nil {
			m.stopInstance(s)
		}
	}
}

// presumedChoice keeps a guard in force while the user's real choice cannot be read.
func (s *slot) presumedChoice() savedChoice {
	presumed := savedChoice{Enabled: new(!s.disabled)}
	if s.manifest != nil {
		presumed.Granted = s.manifest.Access
	}
	return presumed
}

// scan reads every plugin's folder, and watches it from then on.
func (m *Manager) scan(choices map[string]savedChoice) (map[string]candidate, error) {
	directory := m.directory()
	m.watcher.follow(directory)
	entries, err := os.ReadDir(directory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := map[string]candidate{}
	for _, entry := range entries {
		name := entry.Name()
		c := candidate{folder: filepath.Join(directory, name)}
		// An installed plugin that has lost its files is broken, not removed.
		_, installed := choices[name]
		if info, err := os.Stat(c.folder); err != nil && installed && entry.Type() == fs.ModeSymlink {
			c.err = fmt.Errorf("the folder that %s links to is gone; put it back, or add the plugin again", c.folder)
			found[name] = c
			continue
		} else if err != nil || !info.IsDir() || ignored(name) {
			continue
		}
		c.contents = digestFolder(c.folder, m.watcher.add)
		if _, err := os.Stat(filepath.Join(c.folder, manifest.FileName)); err != nil && m.slots[name] == nil && !installed {
			continue
		}
		if c.manifest, c.err = manifest.Read(c.folder); c.err == nil && c.manifest.Name != name {
			c.manifest, c.err = nil, fmt.Errorf("%s names it %s, and its folder is %s; make them the same", manifest.FileName, c.manifest.Name, name)
		}
		found[name] = c
	}
	return found, nil
}

func (m *Manager) byPriority(found map[string]candidate) []string {
	each, fallback := m.Settings().Plugins.Each, new(host.DefaultPriority)
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return cmp.Or(cmp.Compare(*cmp.Or(each[b].Priority, fallback), *cmp.Or(each[a].Priority, fallback)), cmp.Compare(a, b))
	})
}

func (m *Manager) register(name string, c candidate) *slot {
	s := m.slots[name]
	if s == nil {
		s = &slot{name: name, store: state.OpenStore(m.Home.Path("plugin-data", name+".json")), metrics: &state.Metrics{}}
		m.update(func() { m.slots[name] = s })
	}
	if c.manifest != nil {
		if s.manifest == nil {
			m.announce(dispatch.EventPluginRegistered, c.manifest)
		}
		m.update(func() { s.manifest = c.manifest })
	}
	return s
}

// enabled is false if either config.toml or the command line has switched the plugin off.
func (m *Manager) enabled(name string, chosen savedChoice) bool {
	settings := m.Settings().Plugins
	enabled := settings.AutoLoad
	for _, said := range []*bool{settings.Each[name].Enabled, chosen.Enabled} {
		if said != nil {
			if enabled = *said; !enabled {
				break
			}
		}
	}
	return enabled
}

func (m *Manager) versions() map[string]string {
	versions := map[string]string{}
	for _, live := range m.Live() {
		versions[live.Manifest.Name] = live.Manifest.Version
	}
	return versions
}

// load puts the candidate in force, unless it is already.
func (m *Manager) load(s *slot, c candidate, granted manifest.Access) error {
	if more := c.manifest.NotGranted(granted); len(more) > 0 {
		return fmt.Errorf("it asks for permission that you have not granted: %s; run `pillion plugin enable %s` to decide", strings.Join(more, ", "), s.name)
	}
	settings, loaded := m.Settings().Plugins.Each[s.name], m.versions()
	options, err := c.manifest.Options(settings.Options)
	if err := cmp.Or(c.manifest.CheckCompatibility(version.Version), c.manifest.CheckDependencies(loaded), err); err != nil {
		return err
	}
	who := host.Identity{Name: s.name, Version: c.manifest.Version, Config: options, Dependencies: c.manifest.Available(loaded)}
	fingerprint := digest(c.folder, c.contents, who, settings.Priority)
	if s.live != nil && s.fingerprint == fingerprint && s.failed != forceReload {
		return nil
	}
	if s.failed == fingerprint {
		return s.failedErr
	}
	next, err := m.Start(host.Spec{Folder: c.folder, Manifest: c.manifest, Identity: who, UserPriority: settings.Priority, Store: s.store, Metrics: s.metrics})
	if err != nil {
		s.failed, s.failedErr = fingerprint, err
		return err
	}
	// A clash is not remembered, because it may end when another plugin changes.
	s.failed = ""
	if err = m.swap(s, next); err != nil {
		m.retiring.Go(next.Retire)
		return err
	}
	s.fingerprint = fingerprint
	return nil
}

// forceReload in slot.failed makes the next sync load the plugin even if it looks the same.
const forceReload = "reload"

func (m *Manager) setProblem(s *slot, problem error) {
	checkInstalled := s.problem
	m.update(func() { s.problem = problem })
	if problem != nil && (checkInstalled == nil || checkInstalled.Error() != problem.Error()) {
		m.Report(s.name, problem)
	}
}
