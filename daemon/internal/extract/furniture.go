package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// The names that sites give to what stands in and around an article without being part of it.
var (
	commentNames   = terms("comment comments commentlist disqus")
	furnitureNames = terms(`*caption credit credits cutline gallery slideshow carousel byline dateline timestamp author authors bio
		breadcrumb* newsletter* subscribe subscription signup promo promos related* recommended recommendations recirc* trending popular
		share sharing sharedaddy tags postmeta postmetadata copyright advert* ad ads sponsor sponsored outbrain taboola
		pagination pager editsection navbox noprint toolbar cookie cookies consent paywall modal popup comment comments disqus footer`)
	// looseNames are also given to parts of the text, so they count only for a short element.
	looseNames = terms("meta metadata date time published posted updated tag category categories label kicker more cta follow social source hidden nocontent player")
)

// dropFurniture removes captions, bylines, teasers and the like. draft is a first guess at the article:
// an element that holds much of it stays, whatever it is called.
func dropFurniture(body, draft *html.Node) {
	drafted := map[string]bool{}
	for n := range draft.Descendants() {
		if n.Type == html.TextNode {
			drafted[n.Data] = true
		}
	}
	held := map[*html.Node]int{}
	for n := range body.Descendants() {
		if weight := textWeight(n.Data); n.Type == html.TextNode && weight > 20 && drafted[n.Data] {
			for up := range n.Ancestors() {
				held[up] += weight
			}
		}
	}
	masses := weigh(body)
	prune(body, func(n *html.Node) bool { return held[n]*5 <= held[body]*2 && isFurniture(n, masses) })
}

func isFurniture(n *html.Node, masses map[*html.Node]mass) bool {
	own := masses[n]
	switch {
	case is(n, "pre", "code", "td", "th", "tr") || closest(n, tagged("pre", "code", "blockquote")) != nil:
		return false
	case is(n, "nav", "aside", "footer", "figcaption", "button", "dialog", "label"):
		return true
	case is(n, "figure"):
		return first(n, tagged("table", "pre", "blockquote", "ul", "ol")) == nil
	case inSentence(n, masses):
		return own.linked*10 > own.text*9 && len(all(n, tagged("a"))) > 2 && own.text > 150 // A card that opens on hover.
	case first(n, tagged("blockquote", "pre")) != nil && !commentNames.names(n):
		return false
	}
	named := names(n)
	if isHeading(n) || is(n, "section") || closest(n.Parent, isHeading) != nil {
		named = words(attr(n, "class")) // Their ids are made from the words of the heading.
	}
	return furnitureNames.in(named) || own.text < 100 && looseNames.in(named) || isCaptioned(n, masses)
}

// inSentence reports whether an inline element has running text beside it.
func inSentence(n *html.Node, masses map[*html.Node]mass) bool {
	if isBlock(n) {
		return false
	}
	block := closest(n, isBlock)
	return block != nil && (is(block, "p", "li", "td", "dd") || hasOwnText(block)) && masses[block].text > masses[n].text+40
}

func hasOwnText(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode && textWeight(child.Data) > 20 {
			return true
		}
	}
	return false
}

var pictureNames = terms("image img photo picture figure media video thumb thumbnail")

// isCaptioned recognises a figure that is not marked as one: a picture's box with a little text.
func isCaptioned(n *html.Node, masses map[*html.Node]mass) bool {
	return isBlock(n) && masses[n].text < 400 && pictureNames.names(n) && first(n, tagged("img")) != nil && first(n, isHeading) == nil
}

var (
	pointer  = pattern(`(?i)^\W*(related|read (more|also|next)|also( read| see)?|see (also|more)|more|watch|don.t miss|recommended|lesen sie auch|mehr zum thema|(à )?lire aussi|le(i|e)a? (también|também|mais)|leggi anche|читайте также)\b[^:.]{0,25}:`)
	adMarker = pattern(`(?i)^\W*(advertisement|advertising|sponsored|(story|article) continues below.{0,20}|continue reading( below)?|scroll to continue.{0,20}|anzeige|publicidad|publicidade|publicité|pubblicità|реклама|iklan)\W*$`)
	credit   = pattern(`(?i)^\W*((photo(graph)?|image|picture|foto|illustration)s?( credit| source| courtesy)?( by|:)|credit:|file photo)|\((ap photo|photo|image|credit|foto)[^)]*\)$|getty images\W*$`)
	signOff  = pattern(`(?i)©|all rights reserved|^\W*(copyright|filed under|tags?:|tagged|posted (in|on|by)|share (this|on)|like this|follow |subscribe|sign up|click here|join our|get the latest)|\bfollow (us|him|her|me|them)\b|\b(our|the) ([\w-]+ ){0,3}newsletters?\b`)
	stamp    = pattern(`(?i)^\W*(by|published|updated|posted|last (updated|modified))\b|\b(19|20)\d\d\b|\d:\d\d|\bago$|\bmin(ute)?s? read$`)
	stop     = pattern(`[.!?。！？…:;]["'”’»)\]]*$`)
)

// passage is a block of an article with no other block in it.
type passage struct {
	node *html.Node
	text string
	mass
}

func (p passage) isLink() bool {
	return p.linked*10 >= p.mass.text*8 && !strings.Contains(p.text, "://")
}

func (p passage) isSentence() bool { return p.mass.text > 150 || stop().MatchString(p.text) }

// isStructure reports a part of a list, table, quotation or listing, which need not read as a sentence.
func (p passage) isStructure() bool {
	return closest(p.node, tagged("li", "dl", "table", "blockquote", "pre")) != nil
}

func passagesOf(content *html.Node) (found []passage) {
	masses := weigh(content)
	for _, n := range all(content, func(n *html.Node) bool { return isBlock(n) && masses[n].text > 0 && first(n, isBlock) == nil }) {
		found = append(found, passage{n, line(n), masses[n]})
	}
	return found
}

// trimArticle removes pointers to other pages from the text, and what surrounds it from both ends.
func trimArticle(content *html.Node, title string) {
	passages := passagesOf(content)
	total, links := weigh(content)[content].text, 0
	for _, p := range passages {
		if p.isLink() {
			links += p.mass.text
		}
	}
	dropIf := func(p passage, unwanted bool) bool {
		if unwanted = unwanted && p.mass.text*2 < total; unwanted {
			detach(p.node)
		}
		return unwanted
	}
	passages = slices.DeleteFunc(passages, func(p passage) bool {
		// Where links make up much of the text, they are its point.
		teaser := p.isLink() && links*4 < total && !isHeading(p.node) && closest(p.node, tagged("table", "blockquote", "pre")) == nil
		return dropIf(p, teaser || p.linked*2 > p.mass.text && pointer().MatchString(p.text) ||
			p.mass.text < 300 && !is(p.node, "pre") && (adMarker().MatchString(p.text) || credit().MatchString(p.text)))
	})
	for _, p := range passages[:min(len(passages), 8)] {
		isTitle := overlap(title, p.text) > 0.85 && overlap(p.text, title) > 0.6 && (!p.isSentence() || p.text == title)
		if !dropIf(p, isTitle || p.mass.text < 70 && !p.isSentence() && !p.isStructure() && stamp().MatchString(p.text)) && p.isSentence() {
			break
		}
	}
	for _, p := range slices.Backward(passages) {
		isLabel := p.mass.text < 50 && !p.isSentence() && !p.isStructure() || strings.HasSuffix(p.text, ":")
		if !dropIf(p, isHeading(p.node) || isLabel || p.mass.text < 300 && !is(p.node, "pre") && signOff().MatchString(p.text)) {
			break
		}
	}
}
