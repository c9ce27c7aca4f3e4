package dom

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Element makes an element.
func Element(tag string) *html.Node {
	return &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
}

// TextNode makes a text node.
func TextNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

// Rename changes an element's tag.
func Rename(n *html.Node, tag string) { n.Data, n.DataAtom = tag, atom.Lookup([]byte(tag)) }

// Is reports whether n is an element with one of the tags.
func Is(n *html.Node, tags ...string) bool {
	return n != nil && n.Type == html.ElementNode && slices.Contains(tags, n.Data)
}

// Tagged is Is as a test for First, All and Closest.
func Tagged(tags ...string) func(*html.Node) bool {
	return func(n *html.Node) bool { return Is(n, tags...) }
}

// IsHeading reports h1 to h6.
func IsHeading(n *html.Node) bool { return Is(n, "h1", "h2", "h3", "h4", "h5", "h6") }

// IsBlock reports an element that starts a new line by default.
func IsBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header,
		atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table,
		atom.Tbody, atom.Tfoot, atom.Thead, atom.Tr, atom.Ul:
		return true
	default:
		return IsHeading(n)
	}
}

// Attr returns an attribute's value, or "".
func Attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// HasAttr reports whether an element has an attribute.
func HasAttr(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// DropAttr removes an attribute.
func DropAttr(n *html.Node, name string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// First returns the first element below root that matches, or nil.
func First(root *html.Node, matches func(*html.Node) bool) *html.Node {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && matches(n) {
			return n
		}
	}
	return nil
}

// All returns the elements below root that match, in order.
func All(root *html.Node, matches func(*html.Node) bool) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && matches(n) {
			found = append(found, n)
		}
	}
	return found
}

// Closest returns n or its nearest ancestor that matches, or nil.
func Closest(n *html.Node, matches func(*html.Node) bool) *html.Node {
	for n != nil && !matches(n) {
		n = n.Parent
	}
	return n
}

// Within reports whether n is outer or lies inside it.
func Within(n, outer *html.Node) bool {
	return Closest(n, func(up *html.Node) bool { return up == outer }) != nil
}

// Detach removes n from its parent.
func Detach(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

// Prune removes the outermost elements that match.
func Prune(root *html.Node, matches func(*html.Node) bool) {
	for _, child := range slices.Collect(root.ChildNodes()) {
		if child.Type == html.ElementNode && matches(child) {
			root.RemoveChild(child)
		} else {
			Prune(child, matches)
		}
	}
}
