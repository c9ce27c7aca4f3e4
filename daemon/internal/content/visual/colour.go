package visual

import (
	"encoding/hex"
	"image"
	"math"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// How far each channel may be off, of 255, for the same colour and for nearly the same.
const (
	exactTolerance = 2
	nearTolerance  = 12
)

type rgb [3]uint8

func parseColour(query string) (rgb, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(query), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	channels, err := hex.DecodeString(digits)
	if err != nil || len(channels) != 3 {
		return rgb{}, protocol.Errorf(protocol.CodeBadArgument, "%.40q is not a colour. Write it as color:#RRGGBB, such as color:#FF0000.", query)
	}
	return rgb(channels), nil
}

// findColour returns a point on each thing of the colour, from the top down. It takes the first kind that
// is on the screen: areas filled with that colour, areas filled with nearly that colour, words and outlines.
func findColour(screen *image.RGBA, colour rgb) []image.Point {
	for _, tolerance := range []uint8{exactTolerance, nearTolerance} {
		if points := newMask(screen, colour, tolerance, 1).areas(); len(points) > 0 {
			return points
		}
	}
	return newMask(screen, colour, nearTolerance, strokeCell).strokes()
}

// mask says which cells of the screen hold a colour.
type mask struct {
	bounds image.Rectangle
	set    []bool
}

func newMask(screen *image.RGBA, colour rgb, tolerance uint8, cell int) mask {
	m := mask{bounds: image.Rectangle{Max: screen.Rect.Size().Add(image.Pt(cell-1, cell-1)).Div(cell)}}
	m.set = make([]bool, m.bounds.Dx()*m.bounds.Dy())
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= tolerance }
	for y := range screen.Rect.Dy() {
		row := screen.Pix[y*screen.Stride:]
		for x := range screen.Rect.Dx() {
			if near(row[4*x], colour[0]) && near(row[4*x+1], colour[1]) && near(row[4*x+2], colour[2]) {
				m.set[m.index(image.Pt(x/cell, y/cell))] = true
			}
		}
	}
	return m
}

func (m mask) index(at image.Point) int { return at.Y*m.bounds.Max.X + at.X }

func (m mask) has(at image.Point) bool { return at.In(m.bounds) && m.set[m.index(at)] }

// blobs calls visit with each group of cells that lie within reach of each other.
func (m mask) blobs(reach int, visit func(cells []image.Point, bounds image.Rectangle)) {
	seen := make([]bool, len(m.set))
	var cells []image.Point
	for i, set := range m.set {
		if !set || seen[i] {
			continue
		}
		seen[i] = true
		cells = append(cells[:0], image.Pt(i%m.bounds.Dx(), i/m.bounds.Dx()))
		var bounds image.Rectangle
		for next := 0; next < len(cells); next++ {
			here := image.Rectangle{Min: cells[next], Max: cells[next].Add(image.Pt(1, 1))}
			bounds = bounds.Union(here)
			around := here.Inset(-reach).Intersect(m.bounds)
			for y := around.Min.Y; y < around.Max.Y; y++ {
				for x := around.Min.X; x < around.Max.X; x++ {
					if j := m.index(image.Pt(x, y)); m.set[j] && !seen[j] {
						seen[j] = true
						cells = append(cells, image.Pt(x, y))
					}
				}
			}
		}
		visit(cells, bounds)
	}
}

// areas returns, for each filled area, the point of it that is nearest to its middle.
func (m mask) areas() (points []image.Point) {
	m.blobs(1, func(cells []image.Point, bounds image.Rectangle) {
		middle := bounds.Min.Add(bounds.Max).Div(2)
		best, nearest := middle, math.MaxInt
		for _, at := range cells {
			if gap := at.Sub(middle); gap.X*gap.X+gap.Y*gap.Y < nearest && m.solid(at) {
				best, nearest = at, gap.X*gap.X+gap.Y*gap.Y
			}
		}
		if nearest < math.MaxInt {
			points = append(points, best)
		}
	})
	return points
}

// solid reports whether the colour fills a square around the point that is wider than a letter's stroke.
func (m mask) solid(at image.Point) bool {
	const side = 4
	for i := range side * side {
		if !m.has(at.Add(image.Pt(i%side-side/2, i/side-side/2))) {
			return false
		}
	}
	return true
}

// strokeCell is coarse enough, with the reach in strokes, to bridge the gaps between letters and words.
const strokeCell = 4

// strokes returns the middle of each run of words and each outline.
func (m mask) strokes() (points []image.Point) {
	m.blobs(3, func(cells []image.Point, bounds image.Rectangle) {
		if len(cells) >= 4 {
			points = append(points, bounds.Min.Add(bounds.Max).Mul(strokeCell).Div(2))
		}
	})
	return points
}
