// Package extract turns a page, as the extension wrote it down, into Markdown and into data.
// It knows nothing of tabs and makes no requests.
package extract

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// The marks that the page script adds. A page's own attributes of these names do not get through.
const (
	// markFrame holds the ref of a frame's element.
	markFrame = "data-frame"
	// markSize holds the font size, in pixels, of a short text with a digit in it.
	markSize = "data-px"
)

// maxDepth bounds every recursion over a Page. Deeper elements become siblings.
const maxDepth = 400

// Frame is the rendered tree of one document: well-formed HTML with all text escaped and all links absolute.
type Frame struct {
	// Host is the ref of the frame's element in its parent. The top frame has none.
	Host string
	HTML string
}

// Page is a document with its frames in place. Its methods do not change it.
type Page struct {
	address *url.URL
	// whole has the head and what is hidden. shown has only what is rendered.
	whole, shown *html.Node
	// Unread counts the visible frames that gave no answer.
	Unread int
}

// NewPage puts each frame after the first into the place of its element.
func NewPage(address string, frames []Frame) *Page {
	page := &Page{address: &url.URL{}, whole: &html.Node{Type: html.DocumentNode}}
	if parsed, err := url.Parse(address); err == nil {
		page.address = parsed
	}
	if len(frames) > 0 {
		waiting := map[string]string{}
		for _, frame := range frames[1:] {
			waiting[frame.Host] = frame.HTML
		}
		build(page.whole, frames[0].HTML, 0, waiting)
	}
	page.shown = element("body")
	page.shown.AppendChild(copyShown(page.whole))
	page.Unread = len(all(page.shown, func(n *html.Node) bool { return hasAttr(n, markFrame) && n.FirstChild == nil }))
	return page
}

// build makes the tree exactly as written. An HTML parser would rearrange what scripts and shadow
// roots can build but markup cannot, such as a row inside a custom element.
func build(parent *html.Node, source string, depth int, waiting map[string]string) {
	open := []*html.Node{parent}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		parent = open[max(0, min(len(open)-1, maxDepth-depth))]
		switch token.Type {
		case html.TextToken:
			parent.AppendChild(textNode(token.Data))
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			node := &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
			parent.AppendChild(node)
			if host := attr(node, markFrame); host != "" && waiting[host] != "" {
				inner := waiting[host]
				delete(waiting, host)
				build(node, inner, depth+len(open), waiting)
			}
			if !is(node, "br", "hr", "img", "input", "link", "meta") {
				open = append(open, node)
			}
		case html.EndTagToken:
			if len(open) > 1 && open[len(open)-1].Data == token.Data {
				open = open[:len(open)-1]
			}
		default:
		}
	}
}

func unseen(n *html.Node) bool {
	return hasAttr(n, "hidden") || is(n, "head", "title", "script", "meta", "link") || is(n, "input") && attr(n, "type") == "hidden"
}

// copyShown copies the rendered part of a tree, or returns nil if there is none.
func copyShown(n *html.Node) *html.Node {
	if unseen(n) {
		return nil
	}
	copied := &html.Node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom, Attr: append([]html.Attribute(nil), n.Attr...)}
	if n.Type == html.DocumentNode || is(n, "html") || is(n, "body") && n.Parent != nil {
		copied = element("div")
	}
	for child := range n.ChildNodes() {
		if shown := copyShown(child); shown != nil {
			copied.AppendChild(shown)
		}
	}
	return copied
}

// absolute resolves an address from markup. It returns "" for anything but a web address.
func (p *Page) absolute(address string) string {
	resolved, err := p.address.Parse(strings.TrimSpace(address))
	if address == "" || err != nil || resolved.Scheme != "http" && resolved.Scheme != "https" {
		return ""
	}
	return resolved.String()
}

// Text returns the plain text of a piece of HTML from the page script, hidden parts included.
func Text(markup string) string {
	root := element("body")
	build(root, markup, 0, nil)
	return paragraphs(root)
}
