package product

import (
	"sort"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// flatText is the visible text of a product's page in one string, so that a price or a label can be
// found however its parts are split among elements, and judged by how far it is from the product's name.
type flatText struct {
	text string
	runs []run
	// name is the product's heading, or nil, and nameAt its place in text.
	name   *html.Node
	nameAt int
	// buyAt is the place of the first button that buys the product, or -1.
	buyAt int
	sizes map[*html.Node]dom.TextSize
	// aside remembers, for an element, whether it is about something else than the product.
	aside map[*html.Node]bool
}

// run is the place of a text node.
type run struct {
	start int
	node  *html.Node
}

var (
	endsInAmount = text.Regexp(`(^|[^\d.,])\d[\d.,]*$`)
	cents        = text.Regexp(`^[.,]?\d\d(\s*[^\d\s%]{1,3})?$`)
	hasCents     = text.Regexp(`[.,]\d\d?$`)
)

func flatten(root, name *html.Node) *flatText {
	l := &flatText{name: name, sizes: dom.MeasureText(root), aside: map[*html.Node]bool{}}
	var out strings.Builder
	gap, last := "", ""
	var visit func(*html.Node)
	visit = func(n *html.Node) {
		if n == name {
			l.nameAt = out.Len()
		}
		breaks := dom.IsBlock(n) || dom.Is(n, "br")
		if breaks {
			gap = "\n"
		} else if gap == "" && (dom.Is(n, "td", "th") || n.Type == html.TextNode && strings.TrimLeft(n.Data, spaces) != n.Data) {
			gap = " "
		}
		if s := text.Squeeze(n.Data); n.Type == html.TextNode && s != "" {
			out.WriteString(separator(last, s, gap, n))
			l.runs = append(l.runs, run{out.Len(), n})
			out.WriteString(s)
			if gap, last = "", s; strings.TrimRight(n.Data, spaces) != n.Data {
				gap = " "
			}
		}
		for child := range n.ChildNodes() {
			visit(child)
		}
		if breaks {
			gap = "\n"
		}
	}
	visit(root)
	l.text, l.buyAt = out.String(), -1
	for _, at := range buyButton().FindAllStringIndex(l.text[l.nameAt:min(l.nameAt+60_000, len(l.text))], 20) {
		if start := l.nameAt + at[0]; !l.isAside(l.holder(start, l.nameAt+at[1])) {
			l.buyAt = start
			break
		}
	}
	return l
}

const spaces = " \t\n\u00a0\u202f"

// separator is what belongs between two texts. Cents that are set apart, often raised, rejoin their amount.
func separator(last, next, gap string, n *html.Node) string {
	if last == "" {
		return ""
	}
	endsInDigit, startsWithDigit := text.DigitAt(last, len(last)-1), text.DigitAt(next, 0)
	isCents := len(next) < 12 && cents().MatchString(next) && len(last) < 24 && !hasCents().MatchString(last) && (gap != "\n" || centsNames.On(n.Parent) || !startsWithDigit)
	switch {
	case (next == "." || next == ",") && endsInDigit:
		return ""
	case isCents && endsInDigit && startsWithDigit:
		return "."
	case isCents && (endsInDigit || last == "." || last == "," || endsInAmount().MatchString(last)):
		return ""
	case endsInDigit && startsWithDigit:
		return "\n"
	}
	return gap
}

var centsNames = dom.NewNameList("cent*, decimal*, fraction*, sup*")

// holder returns the smallest element that holds a stretch of the text.
func (l *flatText) holder(start, end int) *html.Node {
	last := l.nodeAt(end - 1)
	return dom.Closest(l.nodeAt(start).Parent, func(n *html.Node) bool { return dom.Within(last, n) })
}

func (l *flatText) nodeAt(offset int) *html.Node {
	return l.runs[max(sort.Search(len(l.runs), func(i int) bool { return l.runs[i].start > offset })-1, 0)].node
}

// around returns the text on the same line before and after a stretch, up to a few words.
func (l *flatText) around(start, end int) (before, after string) {
	const reach = 40
	before, after = l.text[max(start-reach, 0):start], l.text[end:min(end+reach, len(l.text))]
	after, _, _ = strings.Cut(after, "\n")
	before = strings.TrimRight(before, " ")
	// A label may stand on the line above.
	if above := strings.TrimRight(before, "\n"); strings.HasSuffix(above, ":") {
		before = above
	}
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// distance is how many bytes of text lie between a place and the product's name or its buy button.
// Text above the name and below the button counts for more.
func (l *flatText) distance(offset int) float64 {
	least := max(offset-l.nameAt, 3*(l.nameAt-offset))
	if l.name == nil {
		least = 500 + offset/50
	}
	if l.buyAt >= 0 {
		least = min(least, 150+max(l.buyAt-offset, 3*(offset-l.buyAt)))
	}
	return float64(least)
}

var otherProductNames = dom.NewNameList(`related*, recommend*, reco, similar*, upsell*, crosssell*, cross, xsell, carousel, slider, swiper, slick, owl, sponsored, accessor*,
	recently, viewed, bestseller*, suggest*, also, compar*, bundle*, warranty, insurance, minicart, footer, menu, nav, navbar, navigation, review, reviews`)

// isAside reports whether an element lies in a part of the page, away from the product's name, that is about other things.
func (l *flatText) isAside(n *html.Node) bool {
	if n == nil || l.name != nil && dom.Within(l.name, n) || dom.Is(n, "body", "main") {
		return false
	}
	aside, known := l.aside[n]
	if !known {
		aside = dom.Is(n, "nav", "footer") || otherProductNames.On(n) || l.isCard(n) || l.isAside(n.Parent)
		l.aside[n] = aside
	}
	return aside
}

// isCard recognises a teaser: one of several like boxes, each with a linked picture.
func (l *flatText) isCard(n *html.Node) bool {
	linkedPicture := func(box *html.Node) bool {
		isLink := func(a *html.Node) bool {
			return dom.Is(a, "a") && dom.Attr(a, "href") != "" && !strings.Contains(dom.Attr(a, "href"), "#")
		}
		return l.sizes[box].Total < 500 && dom.First(box, dom.Tagged("img")) != nil && (isLink(box) || dom.First(box, isLink) != nil)
	}
	if n.Parent == nil || !linkedPicture(n) {
		return false
	}
	kind, alike := strings.Fields(dom.Attr(n, "class") + " -")[0], 0
	for sibling := range n.Parent.ChildNodes() {
		if sibling.Data == n.Data && strings.Fields(dom.Attr(sibling, "class") + " -")[0] == kind && l.sizes[sibling].Linked > 0 && linkedPicture(sibling) {
			if alike++; alike == 3 {
				return true
			}
		}
	}
	return false
}
