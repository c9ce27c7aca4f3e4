// Package visual finds a colour or a picture on a screenshot, for the color:#RRGGBB and visual:FILE targets.
package visual

import (
	"fmt"
	"image"
	"slices"

	"github.com/pillion-mcp/pillion/protocol"
)

// Finder looks for one colour or picture.
type Finder struct {
	// Name words what is looked for, such as "the colour #FF0000".
	Name string
	find func(screen *image.RGBA, shot protocol.Screenshot) ([]image.Point, error)
}

const scrollHint = "Only the visible part of the page is searched: scroll to the element, or use a ref."

// ByColour looks for areas of a colour.
func ByColour(query string) (Finder, error) {
	colour, err := parseColour(query)
	name := fmt.Sprintf("the colour #%X", colour[:])
	return Finder{name, func(screen *image.RGBA, _ protocol.Screenshot) ([]image.Point, error) {
		if points := findColour(screen, colour); len(points) > 0 {
			return points, nil
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "Nothing on the screen has %s. %s", name, scrollHint)
	}}, err
}

// ByPicture looks for the picture in a file. The file is in the output folder, or else passes the gate's check of uploads.
func ByPicture(file, outputDir string, checkUpload func(path string) (string, error), threshold float64) (Finder, error) {
	picture, err := folders{outputDir, checkUpload}.load(file)
	name := fmt.Sprintf("the picture %.200q", file)
	return Finder{name, func(screen *image.RGBA, shot protocol.Screenshot) (points []image.Point, err error) {
		found := findPicture(screen, picture, scalesFor(shot))
		for _, place := range rivals(found, threshold) {
			points = append(points, place.centre())
		}
		if len(points) > 0 {
			return points, nil
		}
		nearest := ""
		if len(found) > 0 {
			nearest = fmt.Sprintf(" The best place scores %.2f, and visual.threshold is %.2f.", found[0].score, threshold)
		}
		return nil, protocol.Errorf(protocol.CodeNotFound, "Nothing on the screen matches %s.%s %s", name, nearest, scrollHint)
	}}, err
}

// Find returns the places that match, in CSS pixels. It is an error if there are none.
func (f Finder) Find(shot protocol.Screenshot) (places []protocol.Point, err error) {
	screen, err := decode(shot.Bytes)
	if err != nil {
		return nil, fmt.Errorf("the browser's screenshot cannot be read: %w", err)
	}
	points, err := f.find(screen, shot)
	for _, point := range points {
		places = append(places, protocol.Point{X: float64(point.X) / shot.Scale, Y: float64(point.Y) / shot.Scale})
	}
	return places, err
}

// scalesFor covers a picture taken at a pixel ratio of 1, of 2, or of this screen.
func scalesFor(shot protocol.Screenshot) []float64 {
	scales := []float64{shot.Scale, shot.Scale / 2}
	if own := shot.Scale / shot.Ratio; shot.Ratio > 0 && !slices.Contains(scales, own) {
		scales = append(scales, own)
	}
	return scales
}
