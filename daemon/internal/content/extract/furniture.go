package extract

import (
	"golang.org/x/net/html"
)

// The names that sites give to what stands in and around an article without being part of it.
var (
	commentNames   = terms("comment comments commentlist disqus")
	furnitureNames = terms(`*caption credit credits cutline gallery slideshow carousel byline dateline timestamp author authors bio
		breadcrumb* newsletter* subscribe subscription signup promo promos related* recommended recommendations recirc* trending popular
		share sharing sharedaddy tags postmeta postmetadata copyright advert* ad ads sponsor sponsored outbrain taboola
		pagination pager editsection navbox noprint toolbar cookie cookies consent modal popup comment comments disqus footer`)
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
	// Elements of one kind are judged together: a site may give each paragraph a name that sounds like furniture.
	kindOf := func(n *html.Node) string { return n.Data + " " + attr(n, "class") }
	suspects, heldByKind := map[*html.Node]bool{}, map[string]int{}
	for _, n := range all(body, func(n *html.Node) bool { return isFurniture(n, masses) }) {
		suspects[n] = true
		heldByKind[kindOf(n)] += held[n]
	}
	prune(body, func(n *html.Node) bool {
		isCaption := is(n, "figure", "figcaption") || captionNames.names(n)
		share := heldByKind[kindOf(n)]
		if isCaption || held[n] == 0 {
			share = held[n]
		}
		return suspects[n] && share*5 <= held[body]*2
	})
}

var captionNames = terms("*caption gallery slideshow")

// dropFollowers removes the comments and the other articles, which can outweigh a short article, once
// some text has followed its headline.
func dropFollowers(body, headline *html.Node) {
	const enough = 300
	masses := weigh(body)
	own := closest(headline, tagged("article"))
	read := -1
	var followers []*html.Node
	for _, n := range all(body, func(*html.Node) bool { return true }) {
		switch {
		case n == headline:
			read = 0
		case read >= enough && (isComments(n) || own != nil && is(n, "article") && masses[own].text >= read && !within(n, own)):
			followers = append(followers, n)
		case read >= 0 && read < enough && is(n, "p") && masses[n].text > 60 && (own == nil || within(n, own)):
			read += masses[n].text - masses[n].linked
		}
	}
	for _, n := range followers {
		detach(n)
	}
}

func isComments(n *html.Node) bool {
	return is(n, "div", "section", "ol", "ul") && commentsBox().MatchString(attr(n, "id")+" "+attr(n, "class")) && closest(n, tagged("pre", "code")) == nil
}

var commentsBox = pattern(`(?i)(^| )comments?([-_]?(area|list|section|container|wrapper|thread))?( |$)`)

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
