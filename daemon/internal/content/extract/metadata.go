package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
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
	Items []item `json:"items,omitempty"`
}

var articleKinds = terms("*article *posting report review recipe")

// Metadata gathers the page's own description from its markup.
func (p *Page) Metadata() Metadata {
	items, tags := p.items(), p.metaTags()
	var subject item
	if found := slices.Concat(subjects(items, articleKinds), subjects(items, terms("*page"))); len(found) > 0 {
		subject = found[0]
	}
	data := Metadata{
		Title:       cmp.Or(p.title(), tags.get("og:title")),
		Description: cmp.Or(tags.get("description", "og:description", "twitter:description"), subject.text("description")),
		URL:         p.address.String(),
		Canonical:   p.canonical(tags),
		Site:        cmp.Or(tags.get("og:site_name", "application-name"), subject.text("publisher")),
		Author:      cmp.Or(authors(subject, items), tags.get("author", "citation_author", "dc.creator", "parsely-author")),
		Published:   cmp.Or(subject.text("datePublished", "dateCreated"), tags.get("article:published_time", "citation_publication_date", "dc.date", "date", "pubdate")),
		Modified:    cmp.Or(subject.text("dateModified"), tags.get("article:modified_time", "og:updated_time")),
		Image:       p.absolute(cmp.Or(tags.get("og:image", "twitter:image"), subject.text("image"))),
		Keywords:    tags.get("keywords"),
		OpenGraph:   map[string]string{},
		Items:       items,
	}
	if root := first(p.whole, tagged("html")); root != nil {
		data.Language = attr(root, "lang")
	}
	for name, value := range tags {
		if short, ok := strings.CutPrefix(name, "og:"); ok {
			data.OpenGraph[short] = value
		}
	}
	return data
}

// authors names a thing's authors, following a reference to a person described elsewhere on the page.
func authors(subject item, items []item) string {
	found := subject.texts("author")
	for _, author := range subject.items("author") {
		for _, other := range items {
			if id := author.text("@id"); id != "" && id == other.text("@id") {
				found = append(found, other.texts("name")...)
			}
		}
	}
	return strings.Join(slices.Compact(slices.DeleteFunc(found, func(name string) bool { return strings.Contains(name, "://") })), ", ")
}

// metaTags holds the first value of each meta element, by its name in lower case.
type metaTags map[string]string

func (p *Page) metaTags() metaTags {
	tags := metaTags{}
	for _, meta := range all(p.whole, tagged("meta")) {
		for _, name := range []string{attr(meta, "property"), attr(meta, "name")} {
			if name = strings.ToLower(name); name != "" && tags[name] == "" {
				tags[name] = squeeze(attr(meta, "content"))
			}
		}
	}
	return tags
}

func (m metaTags) get(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, m[name])
	}
	return value
}

func (p *Page) title() string { return line(first(p.whole, tagged("title"))) }

func (p *Page) canonical(tags metaTags) string {
	if link := first(p.whole, func(n *html.Node) bool { return is(n, "link") && strings.EqualFold(attr(n, "rel"), "canonical") }); link != nil {
		return p.absolute(attr(link, "href"))
	}
	return p.absolute(tags.get("og:url"))
}

// headline finds the heading under root that names what the page is about, or nil.
func (p *Page) headline(root *html.Node, declared string) (best *html.Node) {
	title := declared + " " + p.metaTags().get("og:title") + " " + p.title()
	top, isOnly := 0.0, len(all(root, tagged("h1"))) == 1
	for _, n := range all(root, func(n *html.Node) bool { return isHeading(n) || titleNames.names(n) }) {
		text := line(n)
		if text == "" || len(text) > 600 {
			continue
		}
		// The site's own name is in the title too, but is a small part of it.
		score := overlap(text, title) * (0.5 + overlap(title, text))
		if is(n, "h1") && (isOnly || score > 0) {
			score += 0.41 + 0.35*overlap(text, title)
		} else if isHeading(n) {
			score += 0.1
		}
		if score > max(top, 0.4) {
			best, top = n, score+0.1 // A later heading has to be clearly better.
		}
	}
	return best
}

var titleNames = terms("*title headline name")
