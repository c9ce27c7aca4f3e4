package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/protocol"
)

// Strategy gives a target prefix, such as "color:", its meaning.
type Strategy struct {
	Prefix   string
	Priority int
	// Resolve turns the text after the prefix into another target, which is resolved in turn.
	// It runs before the call joins its tab's queue, so it may make nested calls.
	// An error with protocol.CodeNotFound passes the turn to the next strategy with the same prefix.
	Resolve func(ctx context.Context, call Call, query string) (target string, err error)
}

// Group is what one source (the built-in tools, a plugin) offers. It is swapped in as a whole.
type Group struct {
	Tools      []Tool
	Middleware []Middleware
	Strategies []Strategy
}

// Registry holds the tools, middleware and strategies in force.
type Registry struct {
	bus    *Bus
	mu     sync.RWMutex
	groups map[string]Group
	merged Group
}

// NewRegistry makes an empty registry that announces changes on bus.
func NewRegistry(bus *Bus) *Registry {
	return &Registry{bus: bus, groups: map[string]Group{}}
}

// Set replaces what source offers; an empty group removes it. After an error nothing has changed.
func (r *Registry) Set(source string, group Group) error {
	r.mu.Lock()
	groups := maps.Clone(r.groups)
	toolsChanged := len(groups[source].Tools)+len(group.Tools) > 0
	groups[source] = group
	merged, err := merge(groups)
	if err == nil {
		r.groups, r.merged = groups, merged
	}
	r.mu.Unlock()
	if err == nil && toolsChanged {
		r.bus.Emit(Event{Name: EventToolsChanged})
	}
	return err
}

func merge(groups map[string]Group) (Group, error) {
	var all Group
	owners := map[string]string{}
	for _, source := range slices.Sorted(maps.Keys(groups)) {
		group := groups[source]
		for _, t := range group.Tools {
			if t.Replaceable && replaced(t.Name, groups) {
				continue
			}
			if owner, taken := owners[t.Name]; taken {
				return all, fmt.Errorf("both %s and %s have a tool named %q; rename one", owner, source, t.Name)
			}
			if !slices.Contains([]Gating{GateSites, GateEffect, GateNested}, t.Gating) {
				return all, protocol.Errorf(protocol.CodeInternal, "the tool %q does not declare how it is gated", t.Name)
			}
			owners[t.Name] = source
			all.Tools = append(all.Tools, t)
		}
		all.Middleware = append(all.Middleware, group.Middleware...)
		all.Strategies = append(all.Strategies, group.Strategies...)
	}
	slices.SortStableFunc(all.Middleware, func(a, b Middleware) int { return cmp.Compare(b.Priority, a.Priority) })
	slices.SortStableFunc(all.Strategies, func(a, b Strategy) int { return cmp.Compare(b.Priority, a.Priority) })
	return all, nil
}

func replaced(name string, groups map[string]Group) bool {
	for _, group := range groups {
		if slices.ContainsFunc(group.Tools, func(t Tool) bool { return t.Name == name && !t.Replaceable }) {
			return true
		}
	}
	return false
}

// Current returns everything in force, highest priority first. The slices must not be changed.
func (r *Registry) Current() Group {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.merged
}

// Tools returns the listed tools in the given toolsets, or in the default ones.
func (r *Registry) Tools(toolsets []string) []Tool {
	return slices.DeleteFunc(slices.Clone(r.Current().Tools), func(t Tool) bool { return t.Unlisted || !t.In(toolsets) })
}

// In reports whether the tool belongs to one of the toolsets, or with none given to the default ones.
func (t Tool) In(toolsets []string) bool {
	if len(toolsets) == 0 {
		return t.Toolset != SetTasks
	}
	return slices.Contains(toolsets, t.Toolset)
}
