package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	pointer  = pattern(`(?i)^\W*(related|read (more|also|next)|also( read| see)?|see (also|more)|more|watch|don.t miss|recommended|lesen sie auch|mehr zum thema|(à )?lire aussi|le(i|e)a? (también|também|mais)|leggi anche|читайте также)\b[^:.]{0,25}:`)
	adMarker = pattern(`(?i)^\W*(advert(isement|ising)?|skip to (main )?content|sponsored|(story|article) continues below.{0,20}|continue reading( below)?|scroll to continue.{0,20}|anzeige|publicidad|publicidade|publicité|pubblicità|реклама|iklan)\W*$`)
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

// isLink recognises another page's headline. A sentence that happens to be linked ends in a full stop.
func (p passage) isLink() bool {
	return p.linked*10 >= p.mass.text*8 && !strings.Contains(p.text, "://") && !strings.HasSuffix(p.text, ".")
}

func (p passage) isSentence() bool { return p.mass.text > 150 || stop().MatchString(p.text) }

// isStructure reports a part of a list, table, quotation or listing, which need not read as a sentence.
func (p passage) isStructure() bool {
	return closest(p.node, tagged("li", "dl", "table", "blockquote", "pre")) != nil
}

func passagesOf(content *html.Node, masses map[*html.Node]mass) (found []passage) {
	for _, n := range all(content, func(n *html.Node) bool { return isBlock(n) && masses[n].text > 0 && first(n, isBlock) == nil }) {
		found = append(found, passage{n, line(n), masses[n]})
	}
	return found
}

// trimArticle removes pointers to other pages from the text, and what surrounds it from both ends.
func trimArticle(content *html.Node, title string) {
	masses := weigh(content)
	passages := passagesOf(content, masses)
	total, links := masses[content].text, 0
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
		list := closest(p.node, tagged("ul", "ol"))
		teaser := p.isLink() && (list == nil || masses[list].linked*10 >= masses[list].text*7) && links*4 < total && !isHeading(p.node) && closest(p.node, tagged("table", "blockquote", "pre")) == nil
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
