// Package icon draws Pillion's mark, a rider and a passenger, at any size.
package icon

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"math"
)

// Variant is a variant of the mark. Each differs in shape as well as in colour.
type Variant int

// The variants.
const (
	Plain Variant = iota
	Working
	Asking
	Paused
	Away
)

// stroke is a line with round ends, in a square of side 1.
type stroke struct {
	x1, y1, x2, y2, radius float64
	ink                    color.NRGBA
}

var (
	teal  = color.NRGBA{0x0f, 0x76, 0x6e, 0xff}
	mint  = color.NRGBA{0x7e, 0xe8, 0xd4, 0xff}
	white = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	green = color.NRGBA{0x15, 0x80, 0x3d, 0xff}
	amber = color.NRGBA{0xc2, 0x41, 0x0c, 0xff}
	slate = color.NRGBA{0x5b, 0x66, 0x75, 0xff}
	fog   = color.NRGBA{0xc3, 0xca, 0xd4, 0xff}
)

func (variant Variant) design() (background color.NRGBA, strokes []stroke) {
	riders := func(passenger color.NRGBA) []stroke {
		return []stroke{
			{.39, .32, .39, .32, .085, passenger}, {.33, .54, .26, .74, .085, passenger},
			{.70, .26, .70, .26, .100, white}, {.64, .51, .56, .725, .100, white},
		}
	}
	switch variant {
	case Working:
		return green, []stroke{{.26, .32, .44, .5, .06, white}, {.44, .5, .26, .68, .06, white}, {.56, .32, .74, .5, .06, white}, {.74, .5, .56, .68, .06, white}}
	case Asking:
		return amber, []stroke{{.5, .26, .5, .52, .08, white}, {.5, .75, .5, .75, .085, white}}
	case Paused:
		return slate, []stroke{{.37, .3, .37, .7, .075, white}, {.63, .3, .63, .7, .075, white}}
	case Away:
		return slate, append(riders(fog), stroke{.18, .18, .82, .82, .09, slate}, stroke{.18, .18, .82, .82, .04, white})
	default:
		return teal, riders(mint)
	}
}

// outside is the distance from a point to the stroke's edge, negative within it.
func (s stroke) outside(x, y float64) float64 {
	dx, dy := s.x2-s.x1, s.y2-s.y1
	along := min(1, max(0, ((x-s.x1)*dx+(y-s.y1)*dy)/max(dx*dx+dy*dy, 1e-9)))
	return math.Hypot(x-s.x1-along*dx, y-s.y1-along*dy) - s.radius
}

// PNG draws the mark, size pixels a side.
func PNG(size int, variant Variant) []byte {
	const corner = .23
	background, strokes := variant.design()
	canvas := image.NewNRGBA(image.Rect(0, 0, size, size))
	cover := func(distance float64) float64 { return min(1, max(0, .5-distance*float64(size))) }
	for row := range size {
		for column := range size {
			x, y := (float64(column)+.5)/float64(size), (float64(row)+.5)/float64(size)
			pixel := background
			for _, s := range strokes {
				pixel = blend(pixel, s.ink, cover(s.outside(x, y)))
			}
			pixel.A = uint8(255 * cover(math.Hypot(max(0, math.Abs(x-.5)-.5+corner), max(0, math.Abs(y-.5)-.5+corner))-corner))
			canvas.SetNRGBA(column, row, pixel)
		}
	}
	var out bytes.Buffer
	_ = png.Encode(&out, canvas) // A buffer cannot fail.
	return out.Bytes()
}

func blend(under, over color.NRGBA, share float64) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a)*(1-share) + float64(b)*share + .5) }
	return color.NRGBA{mix(under.R, over.R), mix(under.G, over.G), mix(under.B, over.B), 0xff}
}

// ICO wraps the PNG in the container that the Windows tray wants. The size is below 256.
func ICO(size int, variant Variant) []byte {
	const headerBytes = 22
	picture := PNG(size, variant)
	header := []byte{0, 0, 1, 0, 1, 0, byte(size), byte(size), 0, 0, 1, 0, 32, 0}
	header = binary.LittleEndian.AppendUint32(header, uint32(len(picture)))
	return append(binary.LittleEndian.AppendUint32(header, headerBytes), picture...)
}
