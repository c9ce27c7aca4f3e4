package visual

import (
	"cmp"
	"image"
	"math"
	"slices"
)

const (
	// minSide is the smallest side of a picture, in pixels, that is still worth matching.
	minSide = 6
	// coarseScore is what a place must reach on the smallest level to be looked at closely.
	coarseScore = 0.45
	// refineWork bounds the pixels compared while looking closely, and so the time.
	refineWork = 50_000_000
	// colourTolerance is how far a channel's mean may be off, of 255: enough for a hover, not for another colour.
	colourTolerance = 40
)

// match is a place on the screen that looks like the picture.
type match struct {
	area  image.Rectangle
	score float64
}

func (m match) centre() image.Point { return m.area.Min.Add(m.area.Size().Div(2)) }

func bestFirst(a, b match) int { return cmp.Compare(b.score, a.score) }

// findPicture returns the separate places that look like the picture at any of the scales, the best first.
func findPicture(screen, picture *image.RGBA, scales []float64) (found []match) {
	levels := newPyramid(screen)
	edges := levels.level(0).edges()
	var places []match
	for _, scale := range scales {
		if scaled := resized(picture, scale); min(scaled.Rect.Dx(), scaled.Rect.Dy()) >= minSide && scaled.Rect.In(screen.Rect) {
			places = append(places, search(screen, levels, edges, scaled)...)
		}
	}
	slices.SortStableFunc(places, bestFirst)
	for _, place := range places {
		if !slices.ContainsFunc(found, func(better match) bool { return place.centre().In(better.area) || better.centre().In(place.area) }) {
			found = append(found, place)
		}
	}
	return found
}

// rivals returns the best match and those that it does not clearly beat, or nothing if none is good enough.
func rivals(found []match, threshold float64) []match {
	if len(found) == 0 || found[0].score < threshold {
		return nil
	}
	// Copies of one button score up to 0.2 apart, because their letters fall differently on the pixels.
	// So a better score does not make one of them the one that was meant.
	best := found[0].score
	least := min(max(threshold, best-0.2), best-0.05)
	return slices.DeleteFunc(slices.Clone(found), func(m match) bool { return m.score < least })
}

// search scans a small copy of the screen, and follows each promising place up to full size.
func search(screen *image.RGBA, levels *pyramid, edges grayImage, picture *image.RGBA) (places []match) {
	size := picture.Rect.Size()
	own := newPyramid(picture)
	// The outermost pixels are left out, because the blur mixes the screen's with their neighbours.
	templates := []template{own.level(0).template(picture.Rect.Inset(1))}
	for n := 1; min(size.X, size.Y)>>n >= minSide && (size.X>>n)*(size.Y>>n) >= 60; n++ {
		smaller := own.level(n).template(own.level(n).bounds().Inset(1))
		if smaller.isFlat() {
			break
		}
		templates = append(templates, smaller)
	}
	top := len(templates) - 1
	starts := peaks(templates[top], levels.level(top))
	details := detailsOf(own.level(0).edges())
	colour := meanColour(picture, picture.Rect)
	for _, start := range starts[:min(len(starts), max(8, min(1000, refineWork/(32*size.X*size.Y))))] {
		at, score := start.area.Min, start.score
		for n := top - 1; n >= 0 && score >= coarseScore; n-- {
			at, score = bestNear(templates[n], levels.level(n), at.Mul(2), 2)
		}
		area := picture.Rect.Add(at)
		if score < coarseScore || !similar(colour, meanColour(screen, area.Intersect(screen.Rect))) {
			continue
		}
		worst := score
		for _, detail := range details {
			_, own := bestNear(detail, edges, at, 1)
			worst = min(worst, own)
		}
		places = append(places, match{area, (score + worst) / 2})
	}
	return places
}

// detailsOf cuts the middle of a picture into pieces about a letter or two wide. A button's outline
// outweighs its label, so each piece has to match by itself too, or "Send" would pass for "Save".
func detailsOf(picture grayImage) (details []template) {
	margin := image.Pt(max(picture.width/12, 2), max(picture.height/5, 2))
	middle := picture.template(image.Rectangle{Min: margin, Max: picture.bounds().Max.Sub(margin)})
	count := min(max(3*middle.area.Dx()/(2*max(middle.area.Dy(), 14)), 1), 16)
	for i := range count {
		area := middle.area
		area.Min.X, area.Max.X = margin.X+i*area.Dx()/count, margin.X+(i+1)*area.Dx()/count
		if piece := picture.template(area); !piece.isFlat() && piece.energy*float64(3*count) > middle.energy {
			details = append(details, piece)
		}
	}
	return details
}

func similar(a, b [3]float64) bool {
	return max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2])) <= colourTolerance
}

// peaks returns the places that match better than their neighbours, the best first.
func peaks(s template, p grayImage) (found []match) {
	scores := make([]float32, len(p.values))
	for i := range scores {
		scores[i] = float32(s.correlate(p, image.Pt(i%p.width, i/p.width)))
	}
	for i, score := range scores {
		peak := score >= coarseScore
		for _, step := range []int{1, p.width - 1, p.width, p.width + 1} {
			peak = peak && (i < step || scores[i-step] < score) && (i+step >= len(scores) || scores[i+step] <= score)
		}
		if peak {
			found = append(found, match{image.Rectangle{Min: image.Pt(i%p.width, i/p.width)}, float64(score)})
		}
	}
	slices.SortStableFunc(found, bestFirst)
	return found
}

func bestNear(s template, p grayImage, around image.Point, reach int) (best image.Point, score float64) {
	score = -1
	for dy := -reach; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			at := around.Add(image.Pt(dx, dy))
			if here := s.correlate(p, at); here > score {
				best, score = at, here
			}
		}
	}
	return best, score
}
