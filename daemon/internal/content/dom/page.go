// Package dom rebuilds a page from the HTML that the extension serialised, and has the helpers for reading it.
package dom

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// The attributes that the page script adds. A page's own attributes of these names do not get through.
const (
	// markFrame holds the ref of a frame's element.
	markFrame = "data-frame"
	// FontSizeAttr holds the font size, in pixels, of a short text with a digit in it.
	FontSizeAttr = "data-px"
)

// maxDepth bounds every recursion over a Page. Deeper elements become siblings.
const maxDepth = 400

// Frame is the rendered tree of one document: well-formed HTML with all text escaped and all links absolute.
type Frame struct {
	// Host is the ref of the frame's element in its parent. The top frame has none.
	Host string
	HTML string
}

// Page is a document with its frames in place. Readers must not change it: they work on a CopyShown.
type Page struct {
	Address *url.URL
	// Whole has the head and what is hidden. Shown has only what is rendered.
	Whole, Shown *html.Node
	// Unread counts the visible frames that gave no answer.
	Unread int
}

// NewPage puts each frame after the first into the place of its element.
func NewPage(address string, frames []Frame) *Page {
	page := &Page{Address: &url.URL{}, Whole: &html.Node{Type: html.DocumentNode}}
	if parsed, err := url.Parse(address); err == nil {
		page.Address = parsed
	}
	if len(frames) > 0 {
		waiting := map[string]string{}
		for _, frame := range frames[1:] {
			waiting[frame.Host] = frame.HTML
		}
		build(page.Whole, frames[0].HTML, 0, waiting)
	}
	page.Shown = Element("body")
	page.Shown.AppendChild(CopyShown(page.Whole))
	page.Unread = len(All(page.Shown, func(n *html.Node) bool { return HasAttr(n, markFrame) && n.FirstChild == nil }))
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
			parent.AppendChild(TextNode(token.Data))
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			node := &html.Node{Type: html.ElementNode, Data: token.Data, DataAtom: token.DataAtom, Attr: token.Attr}
			parent.AppendChild(node)
			if host := Attr(node, markFrame); host != "" && waiting[host] != "" {
				inner := waiting[host]
				delete(waiting, host)
				build(node, inner, depth+len(open), waiting)
			}
			if !Is(node, "br", "hr", "img", "input", "link", "meta") {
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
	return HasAttr(n, "hidden") || Is(n, "head", "title", "script", "meta", "link") || Is(n, "input") && Attr(n, "type") == "hidden"
}

// CopyShown copies the rendered part of a tree, or returns nil if there is none.
func CopyShown(n *html.Node) *html.Node {
	if unseen(n) {
		return nil
	}
	copied := &html.Node{Type: n.Type, Data: n.Data, DataAtom: n.DataAtom, Attr: append([]html.Attribute(nil), n.Attr...)}
	if n.Type == html.DocumentNode || Is(n, "html") || Is(n, "body") && n.Parent != nil {
		copied = Element("div")
	}
	for child := range n.ChildNodes() {
		if shown := CopyShown(child); shown != nil {
			copied.AppendChild(shown)
		}
	}
	return copied
}

// Absolute resolves an address from markup. It returns "" for anything but a web address.
func (p *Page) Absolute(address string) string {
	resolved, err := p.Address.Parse(strings.TrimSpace(address))
	if address == "" || err != nil || resolved.Scheme != "http" && resolved.Scheme != "https" {
		return ""
	}
	return resolved.String()
}

// Text returns the plain text of a piece of HTML from the page script, hidden parts included.
func Text(markup string) string {
	root := Element("body")
	build(root, markup, 0, nil)
	return Paragraphs(root)
}
