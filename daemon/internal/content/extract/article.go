// Package extract turns a page into Markdown or into its main article, and cuts long results to size.
package extract

import (
	"cmp"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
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

// ReadArticle finds the page's main text, without its menus, captions, teasers and comments.
// It returns nil if the page has no text.
func ReadArticle(p *dom.Page) *Article {
	meta := metadata.Read(p)
	declared := ""
	if found := metadata.Subjects(meta.Items, metadata.ArticleKinds); len(found) > 0 {
		declared = found[0].Text("headline", "name")
	}
	body := dom.CopyShown(p.Shown)
	headline := metadata.Headline(p, body, declared)
	credits := linesAfter(body, headline)
	article := &Article{
		Title:  cmp.Or(dom.Line(headline), declared, meta.OpenGraph["title"], meta.Title),
		Author: bylineStart().ReplaceAllString(cmp.Or(meta.Author, byline(body), authorIn(credits)), ""),
		Date:   cmp.Or(meta.Published, dateline(body), dateIn(credits)),
	}
	dropTrailingPosts(body, headline)
	dropMisleadingNames(body)
	if draft := mainText(p, dom.CopyShown(body)); draft != nil {
		dropBoilerplate(body, draft)
	}
	if content := mainText(p, body); content != nil {
		trimArticle(content, article.Title)
		article.Content = dom.Paragraphs(content)
	}
	if article.Content = cmp.Or(article.Content, dom.Paragraphs(p.Shown)); article.Content == "" {
		return nil
	}
	return article
}

// dropMisleadingNames removes the names that come from the text and not from the layout: an id made
// from a heading such as "Related work", or the class "comment" in highlighted code.
func dropMisleadingNames(body *html.Node) {
	for _, heading := range dom.All(body, dom.IsHeading) {
		for _, n := range append(dom.All(heading, dom.Tagged("a", "span")), heading, heading.Parent) {
			if id := dom.Attr(n, "id"); n != heading.Parent || dom.Is(n, "section") && text.Overlap(id, dom.Line(heading)) == 1 {
				dom.DropAttr(n, "id")
			}
		}
	}
	for _, listing := range dom.All(body, dom.Tagged("pre")) {
		for n := range listing.Descendants() {
			dom.DropAttr(n, "class")
		}
	}
}

// mainText lets Readability choose the elements that hold the text. It takes body apart.
func mainText(p *dom.Page, body *html.Node) *html.Node {
	document, root := &html.Node{Type: html.DocumentNode}, dom.Element("html")
	document.AppendChild(root)
	root.AppendChild(dom.Element("head"))
	dom.Rename(body, "body")
	root.AppendChild(body)
	parser := readability.NewParser()
	parser.KeepClasses = true
	found, err := parser.ParseAndMutate(document, p.Address)
	if err != nil {
		return nil
	}
	return found.Node
}
