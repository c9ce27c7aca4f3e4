package visual

import (
	"image"
	"image/color"
	"math"

	"golang.org/x/image/draw"
)

// opaque returns the picture at the origin, with white behind what is transparent.
func opaque(picture image.Image) *image.RGBA {
	if rgba, ok := picture.(*image.RGBA); ok && rgba.Rect.Min == (image.Point{}) && rgba.Opaque() {
		return rgba
	}
	out := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(out, out.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	draw.Draw(out, out.Rect, picture, picture.Bounds().Min, draw.Over)
	return out
}

func resized(picture *image.RGBA, scale float64) *image.RGBA {
	if scale == 1 {
		return picture
	}
	size := func(side int) int { return int(math.Round(float64(side) * scale)) }
	out := image.NewRGBA(image.Rect(0, 0, size(picture.Rect.Dx()), size(picture.Rect.Dy())))
	draw.CatmullRom.Scale(out, out.Rect, picture, picture.Rect, draw.Src, nil)
	return out
}

// meanColour averages red, green and blue over an area.
func meanColour(picture *image.RGBA, area image.Rectangle) (mean [3]float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := picture.Pix[picture.PixOffset(area.Min.X, y):][:4*area.Dx()]
		for x := 0; x < len(row); x += 4 {
			for channel := range mean {
				mean[channel] += float64(row[x+channel])
			}
		}
	}
	for channel := range mean {
		mean[channel] /= float64(area.Dx() * area.Dy())
	}
	return mean
}

// grayImage is a picture's brightness.
type grayImage struct {
	width, height int
	values        []float32
}

func brightness(picture *image.RGBA) grayImage {
	p := grayImage{width: picture.Rect.Dx(), height: picture.Rect.Dy()}
	p.values = make([]float32, p.width*p.height)
	for y := range p.height {
		row := picture.Pix[y*picture.Stride:]
		for x := range p.width {
			p.values[y*p.width+x] = 0.299*float32(row[4*x]) + 0.587*float32(row[4*x+1]) + 0.114*float32(row[4*x+2])
		}
	}
	return p
}

// smoothed blurs the grayImage a little and keeps every step-th pixel. The blur lets text that is drawn a
// fraction of a pixel apart, or at another pixel ratio, still match.
func (p grayImage) smoothed(step int) grayImage {
	out := grayImage{width: p.width / step, height: p.height / step}
	out.values = make([]float32, out.width*out.height)
	column := make([]float32, p.width)
	row := func(y int) []float32 { return p.values[min(max(y, 0), p.height-1)*p.width:][:p.width] }
	for y := range out.height {
		above, middle, below := row(y*step-1), row(y*step), row(y*step+1)
		for x := range column {
			column[x] = above[x] + 2*middle[x] + below[x]
		}
		for x := range out.width {
			at := x * step
			out.values[y*out.width+x] = (column[max(at-1, 0)] + 2*column[at] + column[min(at+1, p.width-1)]) / 16
		}
	}
	return out
}

// edges is the change of brightness from left to right. It leaves out the band that every line of text has in common.
func (p grayImage) edges() grayImage {
	out := grayImage{p.width, p.height, make([]float32, len(p.values))}
	for i := 1; i < len(p.values)-1; i++ {
		out.values[i] = p.values[i+1] - p.values[i-1]
	}
	return out
}

// pyramid holds a grayImage at full size, half size and so on. Levels are made when first asked for.
type pyramid []grayImage

func newPyramid(picture *image.RGBA) *pyramid { return &pyramid{brightness(picture).smoothed(1)} }

func (p *pyramid) level(n int) grayImage {
	for len(*p) <= n {
		*p = append(*p, (*p)[len(*p)-1].smoothed(2))
	}
	return (*p)[n]
}

// template is an area of a grayImage with its mean taken out, ready to be correlated.
type template struct {
	area   image.Rectangle
	values []float32
	// energy is the sum of the squares of the values.
	energy float64
}

func (p grayImage) bounds() image.Rectangle { return image.Rect(0, 0, p.width, p.height) }

func (p grayImage) template(area image.Rectangle) template {
	s := template{area: area}
	sum := 0.0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for _, value := range p.values[y*p.width+area.Min.X:][:area.Dx()] {
			s.values = append(s.values, value)
			sum += float64(value)
		}
	}
	for i := range s.values {
		s.values[i] -= float32(sum / float64(len(s.values)))
		s.energy += float64(s.values[i] * s.values[i])
	}
	return s
}

// isFlat reports whether the template has too little contrast to be told from noise.
func (s template) isFlat() bool { return s.energy <= 4*float64(len(s.values)) }

// correlate is the zero-mean normalised cross-correlation with the template's picture laid at a place: 1 for a copy.
func (s template) correlate(p grayImage, at image.Point) float64 {
	area := s.area.Add(at)
	if !area.In(p.bounds()) {
		return -1
	}
	width := area.Dx()
	origin := p.values[area.Min.Y*p.width+area.Min.X] // Taken out so that float32 sums stay exact on plain areas.
	var sum, squares, product float64
	for y := range area.Dy() {
		var rowSum, rowSquares, rowProduct float32
		weights := s.values[y*width:][:width]
		for x, value := range p.values[(area.Min.Y+y)*p.width+area.Min.X:][:width] {
			value -= origin
			rowSum += value
			rowSquares += value * value
			rowProduct += value * weights[x]
		}
		sum, squares, product = sum+float64(rowSum), squares+float64(rowSquares), product+float64(rowProduct)
	}
	energy := squares - sum*sum/float64(len(s.values))
	if energy < s.energy/25 { // Normalising would blow a faint ripple up into a match.
		return 0
	}
	return product / math.Sqrt(energy*s.energy)
}
