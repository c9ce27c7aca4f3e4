package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

const (
	maxDeclarations = 200
	// stepTimeout is the default for what runs on the way to a tool, and for hooks.
	stepTimeout = 5 * time.Second
)

// declaration is one thing that a plugin registered, with the options that pillion.d.ts describes.
type declaration struct {
	Point    manifest.Point
	Name     string
	Prefix   string
	Priority *int
	Timeout  milliseconds
	Optional bool
	// Tools narrows a middleware, and Filter a hook.
	Tools  []string
	Filter filter
	toolOptions

	// handler is the declaration's place in the script's list.
	handler int
	// refused is true when the plugin lacks the permission for it, so that it never runs.
	refused bool
}

type milliseconds float64

func (ms milliseconds) duration() time.Duration {
	const year = 365 * 24 * 3600 * 1000
	return time.Duration(float64(min(ms, year)) * float64(time.Millisecond))
}

// label is the name under which "provides" lists the declaration.
func (d *declaration) label() string { return cmp.Or(strings.TrimSuffix(d.Prefix, ":"), d.Name) }

func (i *Instance) setUp(ctx context.Context, process *sandbox.Process) ([]*declaration, error) {
	answer, err := i.send(ctx, process, request{Step: "set-up", ID: i.lastID.Add(1), Input: i.Identity})
	if err != nil {
		return nil, err
	}
	var declarations []*declaration
	err = json.Unmarshal(answer.Value, &declarations)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("the option %s cannot be of the type %s; see pillion.d.ts", optionName(wrong.Field), wrong.Value)
	}
	if len(declarations) > maxDeclarations || slices.Contains(declarations, nil) {
		return nil, fmt.Errorf("it registers more than the limit of %d things", maxDeclarations)
	}
	return declarations, err
}

// optionName turns the path of a Go field into the name that the plugin's author wrote.
func optionName(field string) string {
	name := field[strings.LastIndex(field, ".")+1:]
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	return strings.ToLower(name[:1]) + name[1:]
}

// register checks what the script registered, and keeps it.
func (i *Instance) register(declarations []*declaration) error {
	registered := manifest.Provides{}
	i.Warnings = slices.Clone(i.Manifest.Warnings)
	for index, d := range declarations {
		d.handler = index
		if err := d.check(); err != nil {
			return fmt.Errorf("%s %.80q: %w", d.Point, d.label(), err)
		}
		if d.Point != manifest.Hooks && d.Point != manifest.Selectors && slices.Contains(registered[d.Point], d.label()) {
			return fmt.Errorf("%s: two are named %q; rename one", d.Point, d.label())
		}
		registered[d.Point] = append(registered[d.Point], d.label())
		if permission := i.missingPermission(d); permission != "" {
			d.refused = true
			i.Warnings = append(i.Warnings, fmt.Sprintf("%s %q is refused and never runs: %s lacks the permission %s", d.Point, d.label(), manifest.FileName, permission))
		}
	}
	i.declarations = declarations
	return i.Manifest.Provides.Match(registered)
}

func (d *declaration) check() error {
	if d.Timeout < 0 {
		return errors.New("its timeout is negative; give milliseconds")
	}
	if d.Priority != nil && max(*d.Priority, -*d.Priority) > MaxPriority {
		return fmt.Errorf("its priority must be between -%d and %[1]d", MaxPriority)
	}
	switch d.Point {
	case manifest.Tools, manifest.Actions:
		return cmp.Or(checkName(d.Name), d.checkTool())
	case manifest.Selectors:
		return checkPrefix(d.label())
	case manifest.Hooks:
		return d.checkHook()
	case manifest.Middleware, manifest.Transports, manifest.Storage:
		return checkName(d.Name)
	}
	return errors.New("there is no such extension point")
}

func checkName(name string) error {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
		return errors.New("give it a name of up to 64 letters, digits, _ and -")
	}
	return nil
}

// missingPermission names what the manifest must hold for a declaration to run, if it does not.
func (i *Instance) missingPermission(d *declaration) string {
	access := i.Manifest.Access
	switch d.Point {
	case manifest.Middleware:
		granted := access.Values(manifest.Intercept)
		if len(granted) == 0 {
			return manifest.Intercept + cmp.Or(append(slices.Clone(d.Tools), "NAME")...)
		}
		for _, name := range d.Tools {
			if !strings.HasSuffix(name, "*") && !manifest.Matches(granted, name) {
				return manifest.Intercept + name
			}
		}
	case manifest.Hooks:
		if !access.Allows(manifest.Events, d.Name) {
			return manifest.Events + d.Name
		}
	case manifest.Transports:
		if !access.Has(manifest.Route) {
			return manifest.Route
		}
	case manifest.Storage:
		if !access.Has(manifest.Trajectories) {
			return manifest.Trajectories
		}
	}
	return ""
}

// declared lists the declarations in force at the given points.
func (i *Instance) declared(points ...manifest.Point) []*declaration {
	return slices.DeleteFunc(slices.Clone(i.declarations), func(d *declaration) bool { return d.refused || !slices.Contains(points, d.Point) })
}

func (i *Instance) priorityOf(d *declaration) int {
	return max(-MaxPriority, min(MaxPriority, *cmp.Or(i.UserPriority, d.Priority, new(DefaultPriority))))
}

// Group returns the tools, middleware and selector strategies that the instance adds to the registry.
func (i *Instance) Group() (group dispatch.Group) {
	for _, d := range i.declared(manifest.Tools, manifest.Actions) {
		group.Tools = append(group.Tools, i.tool(d))
	}
	for _, d := range i.declared(manifest.Middleware) {
		group.Middleware = append(group.Middleware, i.middleware(d))
	}
	for _, d := range i.declared(manifest.Selectors) {
		group.Strategies = append(group.Strategies, i.strategy(d))
	}
	return group
}

// Provides lists what the instance has registered and may run.
func (i *Instance) Provides() manifest.Provides {
	provides := manifest.Provides{}
	for _, d := range i.declared(manifest.Points()...) {
		if !slices.Contains(provides[d.Point], d.label()) {
			provides[d.Point] = append(provides[d.Point], d.label())
		}
	}
	return provides
}
