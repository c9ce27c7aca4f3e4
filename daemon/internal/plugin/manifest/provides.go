package manifest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Point is one of the seven places where a plugin extends Pillion.
type Point string

// The extension points, under the names that "provides" uses.
const (
	Tools      Point = "tools"
	Actions    Point = "actions"
	Selectors  Point = "selectors"
	Middleware Point = "middleware"
	Hooks      Point = "hooks"
	Transports Point = "transports"
	Storage    Point = "storage"
)

// Points lists the extension points in the order in which they are shown.
func Points() []Point {
	return []Point{Tools, Actions, Selectors, Middleware, Hooks, Transports, Storage}
}

// Provides holds the names of what a plugin adds at each point.
type Provides map[Point][]string

func (p Provides) check() error {
	for _, point := range slices.Sorted(maps.Keys(p)) {
		if !slices.Contains(Points(), point) {
			return fmt.Errorf("provides: %.40q is not one of %v", point, Points())
		}
	}
	return nil
}

// Match checks that, at each point which the manifest lists, the code registered just those names.
func (p Provides) Match(registered Provides) error {
	for _, point := range slices.Sorted(maps.Keys(p)) {
		var promised []string
		for _, name := range p[point] {
			name = strings.TrimSuffix(strings.TrimSpace(name), ":")
			promised = append(promised, name)
			if !slices.Contains(registered[point], name) {
				return fmt.Errorf("%s: provides.%s lists %.80q, which the code does not register", FileName, point, name)
			}
		}
		for _, name := range registered[point] {
			if !slices.Contains(promised, name) {
				return fmt.Errorf("%s: the code registers %q; add it to provides.%s", FileName, name, point)
			}
		}
	}
	return nil
}

// String lists the names by point, on one line.
func (p Provides) String() string {
	var parts []string
	for _, point := range Points() {
		if len(p[point]) > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s", point, strings.Join(p[point], ", ")))
		}
	}
	return strings.Join(parts, "; ")
}
