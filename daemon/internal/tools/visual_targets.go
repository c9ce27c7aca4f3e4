package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/visual"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxCandidates is how many places are looked up and listed when there are several.
const maxCandidates = 12

// Strategies returns the built-in color: and visual: targets.
func Strategies(d *Deps) []dispatch.Strategy {
	return []dispatch.Strategy{
		d.visualStrategy("color:", visual.ByColour),
		d.visualStrategy("visual:", func(file string) (visual.Finder, error) {
			return visual.ByPicture(strings.TrimSpace(file), d.Home.Output(), d.Gate.Upload, d.Settings().Visual.Threshold)
		}),
	}
}

// visualStrategy takes a screenshot of the call's tab, and turns the one place that matches into a point: target.
func (d *Deps) visualStrategy(prefix string, newFinder func(query string) (visual.Finder, error)) dispatch.Strategy {
	return dispatch.Strategy{Prefix: prefix, Resolve: func(ctx context.Context, call dispatch.Call, query string) (string, error) {
		finder, err := newFinder(query)
		if err != nil {
			return "", err
		}
		tab, err := d.Browser.Open(ctx, call, currentTab)
		if err != nil {
			return "", err
		}
		defer tab.Release()
		shot, err := tab.Screenshot(ctx, protocol.ScreenshotRequest{Type: "png", Unbounded: true})
		if err != nil {
			return "", err
		}
		places, err := finder.Find(shot)
		if err != nil {
			return "", err
		}
		var targets []string
		for _, place := range places {
			targets = append(targets, fmt.Sprintf("point:%.0f,%.0f", place.X, place.Y))
		}
		return singleTarget(ctx, tab, finder.Name, targets)
	}}
}

// singleTarget returns the first target if they all lie on one element, and otherwise lists them in a refusal.
func singleTarget(ctx context.Context, tab *browser.Tab, name string, targets []string) (string, error) {
	if len(targets) == 1 {
		return targets[0], nil
	}
	var lines, refs []string
	for _, target := range targets[:min(len(targets), maxCandidates)] {
		facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: target})
		switch {
		case err != nil || isSurface(facts):
			lines = append(lines, "- "+target)
		case !slices.Contains(refs, facts.Ref):
			refs = append(refs, facts.Ref)
			lines = append(lines, fmt.Sprintf("- %s at %s", render.Element(&facts.Element), target))
		}
	}
	if more := len(targets) - maxCandidates; more > 0 {
		lines = append(lines, fmt.Sprintf("- … %d more", more))
	}
	if len(lines) == 1 {
		return targets[0], nil
	}
	return "", protocol.Errorf(protocol.CodeAmbiguous, "Several places match %s, so nothing was done. Use the ref or the point of one:\n%s", name, strings.Join(lines, "\n"))
}

// isSurface reports whether different points of one element may well do different things.
func isSurface(facts *protocol.Facts) bool {
	return slices.Contains([]string{"canvas", "svg", "img", "video", "embed", "object", "iframe", "body", "html"}, strings.ToLower(facts.Tag))
}
