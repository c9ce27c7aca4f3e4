package extract

import (
	"cmp"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
)

// Article is the main text of a page.
type Article struct {
	Title  string `json:"title"`
	Author string `json:"author,omitempty"`
	// Date is as the page declares it, usually in ISO 8601.
	Date string `json:"date,omitempty"`
	// Content is plain text, with a blank line between paragraphs.
	Content string `json:"content"`
}

// Article finds the page's main text, without its menus, captions, teasers and comments.
// It returns nil if the page has no text.
func (p *Page) Article() *Article {
	meta := p.Metadata()
	declared := ""
	if found := subjects(meta.Items, articleKinds); len(found) > 0 {
		declared = found[0].text("headline", "name")
	}
	body := copyShown(p.shown)
	headline := p.headline(body, declared)
	article := &Article{
		Title:  cmp.Or(line(headline), declared, meta.OpenGraph["title"], meta.Title),
		Author: bylineStart().ReplaceAllString(cmp.Or(meta.Author, byline(body)), ""),
		Date:   cmp.Or(meta.Published, dateline(body)),
	}
	dropFollowers(body, headline)
	forgetMisleadingNames(body)
	if draft := p.mainText(copyShown(body)); draft != nil {
		dropFurniture(body, draft)
	}
	if content := p.mainText(body); content != nil {
		trimArticle(content, article.Title)
		article.Content = paragraphs(content)
	}
	if article.Content = cmp.Or(article.Content, paragraphs(p.shown)); article.Content == "" {
		return nil
	}
	return article
}

// forgetMisleadingNames removes the names that come from the text and not from the layout: an id made
// from a heading such as "Related work", or the class "comment" in highlighted code.
func forgetMisleadingNames(body *html.Node) {
	for _, heading := range all(body, isHeading) {
		for _, n := range append(all(heading, tagged("a", "span")), heading, heading.Parent) {
			if id := attr(n, "id"); n != heading.Parent || is(n, "section") && overlap(id, line(heading)) == 1 {
				dropAttr(n, "id")
			}
		}
	}
	for _, listing := range all(body, tagged("pre")) {
		for n := range listing.Descendants() {
			dropAttr(n, "class")
		}
	}
}

// mainText lets Readability choose the elements that hold the text. It takes body apart.
func (p *Page) mainText(body *html.Node) *html.Node {
	document, root := &html.Node{Type: html.DocumentNode}, element("html")
	document.AppendChild(root)
	root.AppendChild(element("head"))
	rename(body, "body")
	root.AppendChild(body)
	parser := readability.NewParser()
	parser.KeepClasses = true
	found, err := parser.ParseAndMutate(document, p.address)
	if err != nil {
		return nil
	}
	return found.Node
}

var (
	bylineNames = terms("byline author autor auteur")
	bylineStart = pattern(`(?i)^((written|posted) )?(by|von|par|por|door|di):? `)
)

func byline(root *html.Node) string {
	masses := weigh(root)
	named := all(root, func(n *html.Node) bool {
		return (attr(n, "rel") == "author" || bylineNames.names(n)) && masses[n].text > 2 && masses[n].text < 80 && closest(n, commentNames.names) == nil
	})
	if len(named) == 0 {
		return ""
	}
	// The innermost element has the name without the date beside it.
	innermost := named[0]
	for _, n := range named[1:] {
		if within(n, innermost) {
			innermost = n
		}
	}
	return line(innermost)
}

func dateline(root *html.Node) string {
	times := slices.DeleteFunc(all(root, tagged("time")), func(n *html.Node) bool { return closest(n, tagged("aside", "nav")) != nil })
	if len(times) == 0 {
		return ""
	}
	return cmp.Or(strings.TrimSpace(attr(times[0], "datetime")), line(times[0]))
}
