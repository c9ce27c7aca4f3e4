package extract

import (
	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// The names that sites give to what stands in and around an article without being part of it.
var (
	commentNames     = dom.NewNameList("comment, comments, commentlist, disqus")
	boilerplateNames = dom.NewNameList(`*caption*, credit, credits, cutline, gallery, slideshow, carousel, byline, dateline, timestamp, author, authors, bio,
		breadcrumb*, newsletter*, subscribe, subscription, signup, promo, promos, related*, recommended, recommendations, recirc*, trending, popular,
		share, sharing, sharedaddy, tags, postmeta, postmetadata, copyright, advert*, ad, ads, sponsor, sponsored, outbrain, taboola,
		pagination, pager, editsection, navbox, noprint, toolbar, cookie, cookies, consent, modal, popup, comment, comments, disqus, footer`)
	// shortBoilerplateNames are also given to parts of the text, so they count only for a short element.
	shortBoilerplateNames = dom.NewNameList("meta, metadata, date, time, published, posted, updated, tag, category, categories, label, kicker, more, cta, follow, social, source, hidden, nocontent, player")
)

// dropBoilerplate removes captions, bylines, teasers and the like. draft is a first guess at the article:
// an element that holds much of it stays, whatever it is called.
func dropBoilerplate(body, draft *html.Node) {
	drafted := map[string]bool{}
	for n := range draft.Descendants() {
		if n.Type == html.TextNode {
			drafted[n.Data] = true
		}
	}
	held := map[*html.Node]int{}
	for n := range body.Descendants() {
		if weight := dom.TextLength(n.Data); n.Type == html.TextNode && weight > 20 && drafted[n.Data] {
			for up := range n.Ancestors() {
				held[up] += weight
			}
		}
	}
	sizes := dom.MeasureText(body)
	// Elements of one kind are judged together: a site may give each paragraph a name that sounds like boilerplate.
	kindOf := func(n *html.Node) string { return n.Data + " " + dom.Attr(n, "class") }
	suspects, heldByKind := map[*html.Node]bool{}, map[string]int{}
	for _, n := range dom.All(body, func(n *html.Node) bool { return isBoilerplate(n, sizes) }) {
		suspects[n] = true
		heldByKind[kindOf(n)] += held[n]
	}
	dom.Prune(body, func(n *html.Node) bool {
		isCaption := dom.Is(n, "figure", "figcaption") || captionNames.On(n)
		share := heldByKind[kindOf(n)]
		if isCaption || held[n] == 0 {
			share = held[n]
		}
		return suspects[n] && share*5 <= held[body]*2
	})
}

var captionNames = dom.NewNameList("*caption*, gallery, slideshow")

// dropTrailingPosts removes the comments and the other articles, which can outweigh a short article, once
// some text has followed its headline.
func dropTrailingPosts(body, headline *html.Node) {
	const enough = 300
	sizes := dom.MeasureText(body)
	own := dom.Closest(headline, dom.Tagged("article"))
	read := -1
	var trailing []*html.Node
	for _, n := range dom.All(body, func(*html.Node) bool { return true }) {
		switch {
		case n == headline:
			read = 0
		case read >= enough && (isComments(n) || own != nil && dom.Is(n, "article") && sizes[own].Total >= read && !dom.Within(n, own)):
			trailing = append(trailing, n)
		case read >= 0 && read < enough && dom.Is(n, "p") && sizes[n].Total > 60 && (own == nil || dom.Within(n, own)):
			read += sizes[n].Total - sizes[n].Linked
		}
	}
	for _, n := range trailing {
		dom.Detach(n)
	}
}

func isComments(n *html.Node) bool {
	return dom.Is(n, "div", "section", "ol", "ul") && commentsBox().MatchString(dom.Attr(n, "id")+" "+dom.Attr(n, "class")) && dom.Closest(n, dom.Tagged("pre", "code")) == nil
}

var commentsBox = text.Regexp(`(?i)(^| )comments?([-_]?(area|list|section|container|wrapper|thread))?( |$)`)

func isBoilerplate(n *html.Node, sizes map[*html.Node]dom.TextSize) bool {
	own := sizes[n]
	switch {
	case dom.Is(n, "pre", "code", "td", "th", "tr") || dom.Closest(n, dom.Tagged("pre", "code", "blockquote")) != nil:
		return false
	case dom.Is(n, "nav", "aside", "footer", "figcaption", "button", "dialog", "label"):
		return true
	case dom.Is(n, "figure"):
		return dom.First(n, dom.Tagged("table", "pre", "blockquote", "ul", "ol")) == nil
	case inSentence(n, sizes):
		return own.Linked*10 > own.Total*9 && len(dom.All(n, dom.Tagged("a"))) > 2 && own.Total > 150 // A card that opens on hover.
	case dom.First(n, dom.Tagged("blockquote", "pre")) != nil && !commentNames.On(n):
		return false
	}
	named := dom.Names(n)
	return boilerplateNames.Matches(named...) || own.Total < 100 && shortBoilerplateNames.Matches(named...) || isCaptioned(n, sizes)
}

// inSentence reports whether an inline element has running text beside it.
func inSentence(n *html.Node, sizes map[*html.Node]dom.TextSize) bool {
	if dom.IsBlock(n) {
		return false
	}
	block := dom.Closest(n, dom.IsBlock)
	return block != nil && (dom.Is(block, "p", "li", "td", "dd") || hasOwnText(block)) && sizes[block].Total > sizes[n].Total+40
}

func hasOwnText(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode && dom.TextLength(child.Data) > 20 {
			return true
		}
	}
	return false
}

var pictureNames = dom.NewNameList("image, img, photo, picture, figure, media, video, thumb, thumbnail")

// isCaptioned recognises a figure that is not marked as one: a picture's box with a little text.
func isCaptioned(n *html.Node, sizes map[*html.Node]dom.TextSize) bool {
	return dom.IsBlock(n) && sizes[n].Total < 400 && pictureNames.On(n) && dom.First(n, dom.Tagged("img")) != nil && dom.First(n, dom.IsHeading) == nil
}
