package visual

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/pillion-mcp/pillion/protocol"
)

var (
	blue = color.RGBA{30, 90, 200, 255}
	red  = color.RGBA{200, 30, 30, 255}
)

// canvas draws a page in CSS pixels at a pixel ratio.
type canvas struct {
	*image.RGBA
	ratio int
	face  font.Face
}

func newCanvas(t testing.TB, width, height, ratio int) canvas {
	parsed, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 14, DPI: float64(72 * ratio)})
	if err != nil {
		t.Fatal(err)
	}
	c := canvas{image.NewRGBA(image.Rect(0, 0, width*ratio, height*ratio)), ratio, face}
	c.fill(image.Rect(0, 0, width, height), color.White)
	return c
}

func (c canvas) device(area image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: area.Min.Mul(c.ratio), Max: area.Max.Mul(c.ratio)}
}

func (c canvas) fill(area image.Rectangle, colour color.Color) {
	draw.Draw(c, c.device(area), image.NewUniform(colour), image.Point{}, draw.Src)
}

func (c canvas) write(x, y int, text string, colour color.Color) {
	(&font.Drawer{Dst: c, Src: image.NewUniform(colour), Face: c.face, Dot: fixed.P(x*c.ratio, y*c.ratio)}).DrawString(text)
}

func (c canvas) button(x, y int, label string, colour color.Color) image.Rectangle {
	area := image.Rect(x, y, x+96, y+32)
	c.fill(area.Inset(-4), color.White)
	c.fill(area, colour)
	c.write(x+24, y+21, label, color.White)
	return area
}

func (c canvas) prose() {
	for y := 16; y < c.Rect.Dy()/c.ratio; y += 20 {
		for x := 0; x < c.Rect.Dx()/c.ratio; x += 430 {
			c.write(x, y, fmt.Sprintf("Line %d of a page that is full of words, to save and to send (%d).", y, x), color.Black)
		}
	}
}

func (c canvas) crop(area image.Rectangle) *image.RGBA { return opaque(c.SubImage(c.device(area))) }

// look searches as the strategy does, on a screenshot in CSS pixels.
func (c canvas) look(picture *image.RGBA) []match {
	scales := scalesFor(protocol.Screenshot{Scale: 1, Ratio: float64(c.ratio)})
	return rivals(findPicture(resized(c.RGBA, 1/float64(c.ratio)), picture, scales), 0.8)
}

func saveButton(t testing.TB, ratio, margin int) *image.RGBA {
	c := newCanvas(t, 120, 50, ratio)
	return c.crop(c.button(9, 9, "Save", blue).Inset(-margin))
}

func TestPictureIsFoundAnywhereAtEitherRatio(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 24 {
		screenRatio, pictureRatio, margin := 1+i%2, 1+i/2%2, 3*(i/4%2)
		screen := newCanvas(t, 420, 200, screenRatio)
		screen.prose()
		screen.button(5, 160, "Send", blue)
		screen.button(110, 160, "Save", red)
		want := screen.button(3+random.IntN(318), 3+random.IntN(110), "Save", blue)
		if got := screen.look(saveButton(t, pictureRatio, margin)); len(got) != 1 || !got[0].centre().In(want.Inset(13)) {
			t.Errorf("screen at %d, picture at %d with margin %d: got %v, want %v", screenRatio, pictureRatio, margin, got, want)
		}
	}
}

func TestLookAlikesAreNotTakenForThePicture(t *testing.T) {
	for _, margin := range []int{0, 3} {
		screen := newCanvas(t, 420, 100, 1)
		screen.button(5, 5, "Send", blue)
		screen.button(110, 5, "Delete", blue)
		screen.button(215, 5, "Save", red)
		if got := screen.look(saveButton(t, 1, margin)); len(got) != 0 {
			t.Errorf("margin %d: got %v", margin, got)
		}
	}
}

func TestTwinsAreBothReported(t *testing.T) {
	screen := newCanvas(t, 420, 100, 1)
	screen.button(5, 5, "Save", blue)
	screen.button(202, 51, "Save", blue)
	for _, ratio := range []int{1, 2} {
		if got := screen.look(saveButton(t, ratio, 0)); len(got) != 2 {
			t.Errorf("ratio %d: got %v", ratio, got)
		}
	}
}

func TestColour(t *testing.T) {
	screen := newCanvas(t, 420, 120, 1)
	first := screen.button(5, 5, "Stop", red)
	screen.button(110, 5, "Near", color.RGBA{205, 35, 35, 255})
	screen.write(5, 80, "Red words do not count while an area is red", red)
	screen.fill(image.Rect(300, 5, 320, 25), blue)
	screen.fill(image.Rect(321, 5, 341, 25), blue)
	screen.write(5, 110, "HELLO THERE", color.RGBA{0, 160, 0, 255})
	for query, want := range map[string][]image.Rectangle{
		"#C81E1E":  {first},
		" 1e5ac8 ": {image.Rect(300, 5, 320, 25), image.Rect(321, 5, 341, 25)},
		"#2560c0":  {image.Rect(300, 5, 320, 25), image.Rect(321, 5, 341, 25)},
		"#0a0":     {image.Rect(5, 98, 100, 112)},
		"#ff0":     nil,
	} {
		colour, err := parseColour(query)
		got := findColour(screen.RGBA, colour)
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s: got %v, %v", query, got, err)
		}
		for i := range got {
			if !got[i].In(want[i]) {
				t.Errorf("%s: %v is outside %v", query, got[i], want[i])
			}
		}
	}
	for _, query := range []string{"", "red", "#12345", "#12345678"} {
		if _, err := parseColour(query); protocol.CodeOf(err) != protocol.CodeBadArgument {
			t.Errorf("%q: got %v", query, err)
		}
	}
}

// BenchmarkButton decodes a 1280×720 screenshot that is full of text, and finds a button on it.
func BenchmarkButton(b *testing.B) {
	screen := newCanvas(b, 1280, 720, 1)
	screen.prose()
	screen.button(903, 511, "Save", blue)
	var shot bytes.Buffer
	if err := png.Encode(&shot, screen); err != nil {
		b.Fatal(err)
	}
	for _, ratio := range []int{1, 2} {
		picture := saveButton(b, ratio, 0)
		b.Run(fmt.Sprintf("picture at ratio %d", ratio), func(b *testing.B) {
			for b.Loop() {
				pixels, err := decode(shot.Bytes())
				if err != nil || len(rivals(findPicture(pixels, picture, []float64{1, 0.5}), 0.8)) != 1 {
					b.Fatal("not found", err)
				}
			}
		})
	}
}
