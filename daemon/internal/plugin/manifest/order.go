package manifest

import (
	"fmt"
	"slices"
	"strings"
)

// Order puts each plugin after its dependencies, and otherwise keeps the given order.
// The plugins of a cycle of required dependencies are in cycles; an optional dependency never makes one.
func Order(manifests []*Manifest) (ordered []*Manifest, cycles map[string]error) {
	byName := map[string]*Manifest{}
	for _, m := range manifests {
		byName[m.Name] = m
	}
	cycles = map[string]error{}
	after := map[string][]string{}
	for _, optional := range []bool{false, true} {
		for _, m := range manifests {
			for _, d := range m.Dependencies {
				if d.Optional == optional && byName[d.Name] != nil && (!optional || findPath(after, d.Name, m.Name, map[string]bool{}) == nil) {
					after[m.Name] = append(after[m.Name], d.Name)
				}
			}
		}
		if !optional {
			findCycles(after, cycles)
		}
	}
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, earlier := range after[name] {
			visit(earlier)
		}
		ordered = append(ordered, byName[name])
	}
	for _, m := range manifests {
		visit(m.Name)
	}
	return ordered, cycles
}

func findCycles(after map[string][]string, cycles map[string]error) {
	for name, needs := range after {
		for _, need := range needs {
			if back := findPath(after, need, name, map[string]bool{}); back != nil {
				cycles[name] = fmt.Errorf("its dependencies form a cycle (%s -> %s); remove one, or make it optional", name, strings.Join(back, " -> "))
			}
		}
	}
}

// findPath returns the names on a way from one plugin to another, or nil.
func findPath(after map[string][]string, from, to string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, next := range after[from] {
		if rest := findPath(after, next, to, seen); rest != nil {
			return slices.Insert(rest, 0, from)
		}
	}
	return nil
}

// CheckDependencies checks the required dependencies against the versions that are loaded, by name.
func (m *Manifest) CheckDependencies(loaded map[string]string) error {
	for _, d := range m.Dependencies {
		version, present := loaded[d.Name]
		switch {
		case d.Optional:
		case !present:
			return fmt.Errorf("it depends on the plugin %s, which is not loaded; add or enable that first", d.Name)
		case !inRange(version, d.Version):
			return fmt.Errorf("it depends on %s %s, and %s is loaded; update one of them", d.Name, d.Version, version)
		}
	}
	return nil
}

// Available returns the loaded version of each dependency that fits its range.
func (m *Manifest) Available(loaded map[string]string) map[string]string {
	available := map[string]string{}
	for _, d := range m.Dependencies {
		if version, present := loaded[d.Name]; present && inRange(version, d.Version) {
			available[d.Name] = version
		}
	}
	return available
}
