package extract

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func element(tag string) *html.Node {
	return &html.Node{Type: html.ElementNode, Data: tag, DataAtom: atom.Lookup([]byte(tag))}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func rename(n *html.Node, tag string) { n.Data, n.DataAtom = tag, atom.Lookup([]byte(tag)) }

func is(n *html.Node, tags ...string) bool {
	return n != nil && n.Type == html.ElementNode && slices.Contains(tags, n.Data)
}

func tagged(tags ...string) func(*html.Node) bool {
	return func(n *html.Node) bool { return is(n, tags...) }
}

func isHeading(n *html.Node) bool { return is(n, "h1", "h2", "h3", "h4", "h5", "h6") }

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header,
		atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary, atom.Table,
		atom.Tbody, atom.Tfoot, atom.Thead, atom.Tr, atom.Ul:
		return true
	default:
		return isHeading(n)
	}
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttr(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func dropAttr(n *html.Node, name string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// first returns the first element below root that matches, or nil.
func first(root *html.Node, matches func(*html.Node) bool) *html.Node {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && matches(n) {
			return n
		}
	}
	return nil
}

// all returns the elements below root that match, in order.
func all(root *html.Node, matches func(*html.Node) bool) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && matches(n) {
			found = append(found, n)
		}
	}
	return found
}

// closest returns n or its nearest ancestor that matches, or nil.
func closest(n *html.Node, matches func(*html.Node) bool) *html.Node {
	for n != nil && !matches(n) {
		n = n.Parent
	}
	return n
}

func within(n, outer *html.Node) bool {
	return closest(n, func(up *html.Node) bool { return up == outer }) != nil
}

func detach(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

// prune removes the outermost elements that match.
func prune(root *html.Node, matches func(*html.Node) bool) {
	for _, child := range slices.Collect(root.ChildNodes()) {
		if child.Type == html.ElementNode && matches(child) {
			root.RemoveChild(child)
		} else {
			prune(child, matches)
		}
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// line is a node's text on one line.
func line(n *html.Node) string {
	if n == nil {
		return ""
	}
	var out strings.Builder
	writeText(&out, n, false)
	return squeeze(out.String())
}

// paragraphs is a node's text with a blank line between blocks.
func paragraphs(n *html.Node) string {
	var out strings.Builder
	writeText(&out, n, false)
	var blocks []string
	for block := range strings.SplitSeq(out.String(), blockBreak) {
		if code, ok := strings.CutPrefix(block, keepSpaces); ok {
			block = strings.Trim(code, "\n")
		} else {
			lines := strings.Split(block, "\n")
			for i := range lines {
				lines[i] = squeeze(lines[i])
			}
			block = strings.TrimSpace(strings.Join(lines, "\n"))
		}
		if strings.TrimSpace(block) != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n\n")
}

// Both are white space, so they vanish from a line.
const (
	blockBreak = "\f"
	keepSpaces = "\v"
)

func writeText(out *strings.Builder, n *html.Node, verbatim bool) {
	switch {
	case n.Type == html.TextNode && verbatim:
		out.WriteString(n.Data)
		return
	case n.Type == html.TextNode:
		out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
		return
	case is(n, "script"):
		return
	case is(n, "br"):
		out.WriteByte('\n')
	case is(n, "td", "th", "option"):
		out.WriteByte(' ')
	case isBlock(n) && verbatim:
		defer out.WriteByte('\n')
	case isBlock(n):
		out.WriteString(blockBreak)
		defer out.WriteString(blockBreak)
		if verbatim = is(n, "pre"); verbatim {
			out.WriteString(keepSpaces)
		}
	}
	for child := range n.ChildNodes() {
		writeText(out, child, verbatim)
	}
}

// mass is how much text an element holds, and how much of that is in links.
type mass struct{ text, linked int }

// weigh measures every element in one pass. A character of a script without spaces counts as two.
func weigh(root *html.Node) map[*html.Node]mass {
	masses := map[*html.Node]mass{}
	var visit func(*html.Node) mass
	visit = func(n *html.Node) (sum mass) {
		if n.Type == html.TextNode {
			return mass{text: textWeight(n.Data)}
		}
		for child := range n.ChildNodes() {
			inner := visit(child)
			sum.text += inner.text
			sum.linked += inner.linked
		}
		if is(n, "a") && hasAttr(n, "href") {
			sum.linked = sum.text
		}
		masses[n] = sum
		return sum
	}
	visit(root)
	return masses
}

func textWeight(text string) (weight int) {
	for _, r := range text {
		if r >= 0x2E80 && unicode.IsLetter(r) {
			weight += 2
		} else if !unicode.IsSpace(r) {
			weight++
		}
	}
	return weight
}
