// Package pageview is a page as a task sees it, on any browser server. It tests a recipe's conditions on the
// page, and finds a recorded element there again.
package pageview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// Node is one element or run of text. Nodes are kept in document order, and Depth gives their nesting.
type Node struct {
	Depth           int
	Role, Name, Ref string
	// Text is a field's value or the node's only text.
	Text string
	// Level is a heading's.
	Level int
}

// Page is a snapshot.
type Page struct {
	URL, Title string
	Nodes      []Node
	// Folded is true when the snapshot left parts of the page out.
	Folded bool
}

// FromTree flattens one of Pillion's own snapshots.
func FromTree(tree []protocol.Node) Page {
	var page Page
	page.add(tree, 0)
	return page
}

func (p *Page) add(tree []protocol.Node, depth int) {
	for _, from := range tree {
		if from.More > 0 {
			p.Folded = true
			continue
		}
		node := Node{Depth: depth, Role: from.Role, Name: from.Name, Ref: from.Ref, Text: from.Text}
		for _, state := range from.States {
			_, _ = fmt.Sscanf(state, "level=%d", &node.Level)
		}
		p.Nodes = append(p.Nodes, node)
		p.add(from.Children, depth+1)
	}
}

func (n Node) is(roles ...string) bool { return slices.Contains(roles, n.Role) }

// IsField reports whether the node's Text is something typed or chosen.
func (n Node) IsField() bool { return n.is("textbox", "searchbox", "combobox", "spinbutton", "slider") }

// IsControl reports whether the node is something to press, tick or fill in.
func (n Node) IsControl() bool {
	return n.IsField() || n.is("button", "link", "checkbox", "radio", "switch", "tab", "option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem") ||
		(n.is("generic", "div", "span") && n.Ref != "" && n.Name != "")
}

// Label is what the node says. A field's value is never part of it, so typing cannot make a condition hold.
func (n Node) Label() string {
	if n.IsField() {
		return n.Name
	}
	return strings.TrimSpace(n.Name + " " + n.Text)
}

// Subject is the page as conditions see it: its controls' names, and its text.
func (p Page) Subject() config.Subject {
	subject := config.Subject{URL: p.URL, Title: p.Title}
	// A sentence with a bold word or a link in it is several nodes, which are put together again.
	var sentence []string
	flush := func() {
		subject.Text = append(subject.Text, strings.Join(sentence, " "))
		sentence = nil
	}
	for i := 0; i < len(p.Nodes); i++ {
		node := p.Nodes[i]
		if node.IsControl() {
			subject.Element = append(subject.Element, node.Label())
		}
		if !node.is("text", "strong", "emphasis", "link", "time", "code", "mark") || (i > 0 && node.Depth < p.Nodes[i-1].Depth) {
			flush()
		}
		if label := node.Label(); label != "" {
			subject.Text, sentence = append(subject.Text, label), append(sentence, label)
		}
		if node.is("heading") {
			flush()
		}
		if node.is("textbox", "searchbox") {
			i = p.end(i) - 1
		}
	}
	flush()
	return subject
}

// end is the index after the node's last descendant.
func (p Page) end(index int) int {
	end := index + 1
	for end < len(p.Nodes) && p.Nodes[end].Depth > p.Nodes[index].Depth {
		end++
	}
	return end
}

// ancestors lists the nodes around one, the nearest first.
func (p Page) ancestors(index int) (around []int) {
	depth := p.Nodes[index].Depth
	for i := index - 1; i >= 0; i-- {
		if p.Nodes[i].Depth < depth {
			around, depth = append(around, i), p.Nodes[i].Depth
		}
	}
	return around
}

// Element describes the node with a ref, and lists every name that a click on it could reach: its own,
// those inside it, and those of the controls around it.
func (p Page) Element(ref string) (element protocol.Element, reaches []string, found bool) {
	for index, node := range p.Nodes {
		// Page text can imitate a line of an unescaped snapshot, so every line with the ref counts.
		if node.Ref != ref || ref == "" {
			continue
		}
		if !found {
			element, found = protocol.Element{Role: node.Role, Name: node.title(), Ref: ref, Context: p.context(index)}, true
		}
		for _, inner := range p.Nodes[index:p.end(index)] {
			reaches = append(reaches, inner.Label())
		}
		for _, outer := range p.ancestors(index) {
			if p.Nodes[outer].IsControl() {
				reaches = append(reaches, p.Nodes[outer].Label())
			}
		}
	}
	return element, reaches, found
}

func (n Node) title() string { return cmp.Or(n.Name, n.Label()) }

// Merge adds the nodes of another view of the same page, such as a search's matches.
func (p Page) Merge(other Page) Page {
	p.Nodes = slices.Concat(p.Nodes, []Node{{Role: "heading", Level: 1}}, other.Nodes)
	return p
}

var (
	passwordName = text.Regexp(`(?i)pass(word|code|phrase|wort)|passwd|\bpwd?\b|\bpin\b`)
	codeName     = text.Regexp(`(?i)(verification|one.time|authenticat\w+|sign.in|login|\d.digit) code|\b(otp|2fa|totp)\b`)
	cardName     = text.Regexp(`(?i)card number|security code|\bcv[vc]\b`)
	captchaName  = text.Regexp(`(?i)not a robot|verify (that )?you are human`)
)

// Sensitive reports whether a field's name suggests a password, a code or a card.
func Sensitive(name string) bool {
	return passwordName().MatchString(name) || codeName().MatchString(name) || cardName().MatchString(name)
}

// Need is "login", "code" or "captcha" when the page seems to ask for what only the user can give.
func (p Page) Need() string {
	for _, node := range p.Nodes {
		switch {
		case node.is("checkbox") && captchaName().MatchString(node.Name):
			return "captcha"
		case !node.IsField() || node.Text != "":
		case passwordName().MatchString(node.Name):
			return "login"
		case codeName().MatchString(node.Name):
			return "code"
		}
	}
	return ""
}

// Secrets returns the values of sensitive fields, which some servers show.
func (p Page) Secrets() (values []string) {
	for _, node := range p.Nodes {
		if node.IsField() && node.Text != "" && Sensitive(node.Name) {
			values = append(values, node.Text)
		}
	}
	return values
}
