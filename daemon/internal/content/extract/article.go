package extract

import (
	"cmp"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
)

// Article is the main text of a page.
type Article struct {
	Title  string `json:"title"`
	Author string `json:"author,omitempty"`
	// Date is as the page declares it, usually in ISO 8601, or else as it shows it.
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
	credits := linesAfter(body, headline)
	article := &Article{
		Title:  cmp.Or(line(headline), declared, meta.OpenGraph["title"], meta.Title),
		Author: bylineStart().ReplaceAllString(cmp.Or(meta.Author, byline(body), authorIn(credits)), ""),
		Date:   cmp.Or(meta.Published, dateline(body), dateIn(credits)),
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
