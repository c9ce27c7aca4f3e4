// Package visual finds a target by how it looks on a screenshot: color:#RRGGBB and visual:FILE.
package visual

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxCandidates is how many places are looked up and listed when there are several.
const maxCandidates = 12

const scrollHint = "Only the visible part of the page is searched: scroll to the element, or use a ref."

// Strategies returns the color: and visual: strategies.
func Strategies(kit *tools.Kit, settings func() *config.Config) []dispatch.Strategy {
	s := strategies{kit, settings}
	return []dispatch.Strategy{{Prefix: "color:", Resolve: s.byColour}, {Prefix: "visual:", Resolve: s.byPicture}}
}

type strategies struct {
	kit      *tools.Kit
	settings func() *config.Config
}

// view is what a tab shows.
type view struct {
	protocol.Screenshot
	pixels *image.RGBA
}

func (s strategies) byColour(ctx context.Context, call dispatch.Call, query string) (string, error) {
	colour, err := parseColour(query)
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("the colour #%X", colour[:])
	return s.locate(ctx, call, name, func(v view) ([]image.Point, error) {
		if points := findColour(v.pixels, colour); len(points) > 0 {
			return points, nil
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "Nothing on the screen has %s. %s", name, scrollHint)
	})
}

func (s strategies) byPicture(ctx context.Context, call dispatch.Call, query string) (string, error) {
	settings := s.settings()
	picture, err := folders{s.kit.Home.Output(), s.kit.Gate.Upload}.load(strings.TrimSpace(query))
	if err != nil {
		return "", err
	}
	name := fmt.Sprintf("the picture %.200q", strings.TrimSpace(query))
	return s.locate(ctx, call, name, func(v view) (points []image.Point, err error) {
		found := findPicture(v.pixels, picture, scalesFor(v.Screenshot))
		for _, place := range rivals(found, settings.Visual.Threshold) {
			points = append(points, place.centre())
		}
		if len(points) > 0 {
			return points, nil
		}
		nearest := ""
		if len(found) > 0 {
			nearest = fmt.Sprintf(" The best place scores %.2f, and visual.threshold is %.2f.", found[0].score, settings.Visual.Threshold)
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "Nothing on the screen matches %s.%s %s", name, nearest, scrollHint)
	})
}

// scalesFor covers a picture taken at a pixel ratio of 1, of 2, or of this screen.
func scalesFor(shot protocol.Screenshot) []float64 {
	scales := []float64{shot.Scale, shot.Scale / 2}
	if own := shot.Scale / shot.Ratio; shot.Ratio > 0 && !slices.Contains(scales, own) {
		scales = append(scales, own)
	}
	return scales
}

// locate takes a screenshot of the call's tab, and turns the one place that find sees into a target.
func (s strategies) locate(ctx context.Context, call dispatch.Call, name string, find func(view) ([]image.Point, error)) (string, error) {
	tab, err := s.kit.Browser.Open(ctx, call, protocol.TabRequest{})
	if err != nil {
		return "", err
	}
	defer tab.Release()
	var v view
	if v.Screenshot, err = tab.Screenshot(ctx, protocol.ScreenshotRequest{Type: "png", Unbounded: true}); err != nil {
		return "", err
	}
	if v.pixels, err = decode(v.Bytes); err != nil {
		return "", fmt.Errorf("the browser's screenshot cannot be read: %w", err)
	}
	points, err := find(v)
	if err != nil {
		return "", err
	}
	targets := make([]string, len(points))
	for i, point := range points {
		targets[i] = fmt.Sprintf("point:%.0f,%.0f", float64(point.X)/v.Scale, float64(point.Y)/v.Scale)
	}
	return only(ctx, tab, name, targets)
}

// only returns the first target if they all lie on one element, and otherwise lists them in a refusal.
func only(ctx context.Context, tab *browser.Tab, name string, targets []string) (string, error) {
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
