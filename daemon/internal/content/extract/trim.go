package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

var (
	readMoreLine = text.Regexp(`(?i)^\W*(related|read (more|also|next)|also( read| see)?|see (also|more)|more|watch|don.t miss|recommended|lesen sie auch|mehr zum thema|(à )?lire aussi|le(i|e)a? (también|também|mais)|leggi anche|читайте также)\b[^:.]{0,25}:`)
	adMarker     = text.Regexp(`(?i)^\W*(advert(isement|ising)?|skip to (main )?content|sponsored|(story|article) continues below.{0,20}|continue reading( below)?|scroll to continue.{0,20}|anzeige|publicidad|publicidade|publicité|pubblicità|реклама|iklan)\W*$`)
	photoCredit  = text.Regexp(`(?i)^\W*((photo(graph)?|image|picture|foto|illustration)s?( credit| source| courtesy)?( by|:)|credit:|file photo)|\((ap photo|photo|image|credit|foto)[^)]*\)$|getty images\W*$`)
	closingLine  = text.Regexp(`(?i)©|all rights reserved|^\W*(copyright|filed under|tags?:|tagged|posted (in|on|by)|share (this|on)|like this|follow |subscribe|sign up|click here|join our|get the latest)|\bfollow (us|him|her|me|them)\b|\b(our|the) ([\w-]+ ){0,3}newsletters?\b`)
	bylineOrDate = text.Regexp(`(?i)^\W*(by|published|updated|posted|last (updated|modified))\b|\b(19|20)\d\d\b|\d:\d\d|\bago$|\bmin(ute)?s? read$`)
	sentenceEnd  = text.Regexp(`[.!?。！？…:;]["'”’»)\]]*$`)
)

// passage is a block of an article with no other block in it.
type passage struct {
	node *html.Node
	text string
	size dom.TextSize
}

// isLink recognises another page's headline. A sentence that happens to be linked ends in a full stop.
func (p passage) isLink() bool {
	return p.size.Linked*10 >= p.size.Total*8 && !strings.Contains(p.text, "://") && !strings.HasSuffix(p.text, ".")
}

func (p passage) isSentence() bool { return p.size.Total > 150 || sentenceEnd().MatchString(p.text) }

// isStructure reports a part of a list, table, quotation or listing, which need not read as a sentence.
func (p passage) isStructure() bool {
	return dom.Closest(p.node, dom.Tagged("li", "dl", "table", "blockquote", "pre")) != nil
}

func passagesOf(content *html.Node, sizes map[*html.Node]dom.TextSize) (found []passage) {
	for _, n := range dom.All(content, func(n *html.Node) bool {
		return dom.IsBlock(n) && sizes[n].Total > 0 && dom.First(n, dom.IsBlock) == nil
	}) {
		found = append(found, passage{n, dom.Line(n), sizes[n]})
	}
	return found
}

// trimArticle removes teasers, adverts and photo credits from the text, and bylines and closing lines from its ends.
func trimArticle(content *html.Node, title string) {
	sizes := dom.MeasureText(content)
	passages := passagesOf(content, sizes)
	total, links := sizes[content].Total, 0
	for _, p := range passages {
		if p.isLink() {
			links += p.size.Total
		}
	}
	dropIf := func(p passage, unwanted bool) bool {
		if unwanted = unwanted && p.size.Total*2 < total; unwanted {
			dom.Detach(p.node)
		}
		return unwanted
	}
	passages = slices.DeleteFunc(passages, func(p passage) bool {
		// Where links make up much of the text, they are the content and not teasers.
		list := dom.Closest(p.node, dom.Tagged("ul", "ol"))
		teaser := p.isLink() && (list == nil || sizes[list].Linked*10 >= sizes[list].Total*7) && links*4 < total && !dom.IsHeading(p.node) && dom.Closest(p.node, dom.Tagged("table", "blockquote", "pre")) == nil
		return dropIf(p, teaser || p.size.Linked*2 > p.size.Total && readMoreLine().MatchString(p.text) ||
			p.size.Total < 300 && !dom.Is(p.node, "pre") && (adMarker().MatchString(p.text) || photoCredit().MatchString(p.text)))
	})
	for _, p := range passages[:min(len(passages), 8)] {
		isTitle := text.Overlap(title, p.text) > 0.85 && text.Overlap(p.text, title) > 0.6 && (!p.isSentence() || p.text == title)
		if !dropIf(p, isTitle || p.size.Total < 70 && !p.isSentence() && !p.isStructure() && bylineOrDate().MatchString(p.text)) && p.isSentence() {
			break
		}
	}
	for _, p := range slices.Backward(passages) {
		isLabel := p.size.Total < 50 && !p.isSentence() && !p.isStructure() || strings.HasSuffix(p.text, ":")
		if !dropIf(p, dom.IsHeading(p.node) || isLabel || p.size.Total < 300 && !dom.Is(p.node, "pre") && closingLine().MatchString(p.text)) {
			break
		}
	}
}
