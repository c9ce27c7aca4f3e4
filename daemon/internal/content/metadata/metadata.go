// Package metadata reads what a page says about itself: meta tags, JSON-LD, microdata and RDFa.
package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// Metadata is what a page says about itself.
type Metadata struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	URL         string `json:"url,omitempty"`
	Canonical   string `json:"canonical,omitempty"`
	Site        string `json:"site,omitempty"`
	Language    string `json:"language,omitempty"`
	Author      string `json:"author,omitempty"`
	Published   string `json:"published,omitempty"`
	Modified    string `json:"modified,omitempty"`
	Image       string `json:"image,omitempty"`
	Keywords    string `json:"keywords,omitempty"`
	// OpenGraph holds the og: properties, without the prefix.
	OpenGraph map[string]string `json:"openGraph,omitempty"`
	// Items are the things that JSON-LD, microdata and RDFa declare, all in the shape of JSON-LD.
	Items []Item `json:"items,omitempty"`
}

// ArticleKinds are the schema.org types of an article.
var ArticleKinds = text.NewList("*article*, *posting*, report, review, recipe")

// Read gathers the page's own description from its markup.
func Read(p *dom.Page) Metadata {
	items, tags := Items(p), ReadTags(p)
	var subject Item
	if found := slices.Concat(Subjects(items, ArticleKinds), Subjects(items, text.NewList("*page*"))); len(found) > 0 {
		subject = found[0]
	}
	data := Metadata{
		Title:       cmp.Or(Title(p), tags.Get("og:title")),
		Description: cmp.Or(tags.Get("description", "og:description", "twitter:description"), subject.Text("description")),
		URL:         p.Address.String(),
		Canonical:   Canonical(p, tags),
		Site:        cmp.Or(tags.Get("og:site_name", "application-name"), subject.Text("publisher")),
		Author:      cmp.Or(authors(subject, items), tags.Get("author", "citation_author", "dc.creator", "parsely-author")),
		Published:   cmp.Or(subject.Text("datePublished", "dateCreated"), tags.Get("article:published_time", "citation_publication_date", "dc.date", "date", "pubdate")),
		Modified:    cmp.Or(subject.Text("dateModified"), tags.Get("article:modified_time", "og:updated_time")),
		Image:       p.Absolute(cmp.Or(tags.Get("og:image", "twitter:image"), subject.Text("image"))),
		Keywords:    tags.Get("keywords"),
		OpenGraph:   map[string]string{},
		Items:       items,
	}
	if root := dom.First(p.Whole, dom.Tagged("html")); root != nil {
		data.Language = dom.Attr(root, "lang")
	}
	for name, value := range tags {
		if short, ok := strings.CutPrefix(name, "og:"); ok {
			data.OpenGraph[short] = value
		}
	}
	return data
}

// authors names a thing's authors, following a reference to a person described elsewhere on the page.
func authors(subject Item, items []Item) string {
	found := subject.texts("author")
	for _, author := range subject.Items("author") {
		for _, other := range items {
			if id := author.Text("@id"); id != "" && id == other.Text("@id") {
				found = append(found, other.texts("name")...)
			}
		}
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(found, func(name string) bool { return strings.Contains(name, "://") })), ", ")
}

// Tags holds the first value of each meta element, by its name in lower case.
type Tags map[string]string

// ReadTags reads the page's meta elements.
func ReadTags(p *dom.Page) Tags {
	tags := Tags{}
	for _, meta := range dom.All(p.Whole, dom.Tagged("meta")) {
		for _, name := range []string{dom.Attr(meta, "property"), dom.Attr(meta, "name")} {
			if name = strings.ToLower(name); name != "" && tags[name] == "" {
				tags[name] = text.Squeeze(dom.Attr(meta, "content"))
			}
		}
	}
	return tags
}

// Get returns the first value that one of the names has.
func (m Tags) Get(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, m[name])
	}
	return value
}

// Title returns the text of the page's title element.
func Title(p *dom.Page) string { return dom.Line(dom.First(p.Whole, dom.Tagged("title"))) }

// Canonical returns the address that the page declares as its own, or "".
func Canonical(p *dom.Page, tags Tags) string {
	if link := dom.First(p.Whole, func(n *html.Node) bool {
		return dom.Is(n, "link") && strings.EqualFold(dom.Attr(n, "rel"), "canonical")
	}); link != nil {
		return p.Absolute(dom.Attr(link, "href"))
	}
	return p.Absolute(tags.Get("og:url"))
}

// Headline finds the heading under root that names what the page is about, or nil.
func Headline(p *dom.Page, root *html.Node, declared string) (best *html.Node) {
	title := declared + " " + ReadTags(p).Get("og:title") + " " + Title(p)
	top, isOnly := 0.0, len(dom.All(root, dom.Tagged("h1"))) == 1
	for _, n := range dom.All(root, func(n *html.Node) bool { return dom.IsHeading(n) || titleNames.On(n) }) {
		s := dom.Line(n)
		if s == "" || len(s) > 600 {
			continue
		}
		// The site's own name is in the title too, but is a small part of it.
		score := text.Overlap(s, title) * (0.5 + text.Overlap(title, s))
		if dom.Is(n, "h1") && (isOnly || score > 0) {
			score += 0.41 + 0.35*text.Overlap(s, title)
		} else if dom.IsHeading(n) {
			score += 0.1
		}
		if score > max(top, 0.4) {
			best, top = n, score+0.1 // A later heading has to be clearly better.
		}
	}
	return best
}

var titleNames = dom.NewNameList("*title*, headline, name")
