package pageview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

const shortList = 20

// Mismatch says that a recorded element is not on the page exactly once.
type Mismatch struct {
	Wanted protocol.Element
	// Named counts the elements with its role and name; Matches, those that have its context too.
	Named, Matches int
}

func (m *Mismatch) Error() string {
	what := fmt.Sprintf("%s %q", m.Wanted.Role, m.Wanted.Name)
	switch {
	case m.Named == 0:
		return "the page has no " + what
	case m.Matches == 0:
		return fmt.Sprintf("the page has no %s that belongs to %q", what, m.Wanted.Context)
	}
	return fmt.Sprintf("%d elements match %s, and nothing tells them apart", m.Matches, what)
}

// Locate finds a recorded element again by its role, name and context, and returns its present ref.
// contextOf asks the server for a ref's context; where it cannot tell, the snapshot's structure does.
func (p Page) Locate(wanted protocol.Element, contextOf func(ref string) (string, bool)) (string, error) {
	var named, same, near []string
	recorded := wordsOf(wanted.Context)
	// A long context is recorded cut short, so a phrase may be part of it or hold all of it.
	isRecorded := func(phrase string) bool {
		return wordsOf(phrase).within(recorded) || strings.HasPrefix(phrase, strings.TrimSuffix(wanted.Context, "…"))
	}
	for index, node := range p.Nodes {
		if node.Ref == "" || node.Role != wanted.Role || !sameName(node.title(), wanted.Name) || slices.Contains(named, node.Ref) {
			continue
		}
		named = append(named, node.Ref)
		// In a long list, a row with no phrase of the recorded one is not worth a question.
		context := p.context(index)
		if row := p.row(index); row == nil || len(named) <= shortList || slices.ContainsFunc(row, isRecorded) {
			if told, known := contextOf(node.Ref); known {
				context = told
			}
		}
		if maps.Equal(wordsOf(context), recorded) {
			same = append(same, node.Ref)
		}
		if spells(p.surroundings(index, context), recorded) {
			near = append(near, node.Ref)
		}
	}
	if len(same) == 0 {
		same = near
	}
	if len(same) != 1 {
		return "", &Mismatch{Wanted: wanted, Named: len(named), Matches: len(same)}
	}
	return same[0], nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(a), " "), strings.Join(strings.Fields(b), " "))
}

type words map[string]bool

func wordsOf(s string) words {
	set := words{}
	for _, word := range text.Words(s) {
		set[word] = true
	}
	return set
}

func (w words) within(other words) bool {
	for word := range w {
		if !other[word] {
			return false
		}
	}
	return true
}

// spells reports whether whole phrases add up to the recorded context. So "Basic" is found beside a
// new badge, and is not found in "Basic Plus".
func spells(phrases []string, recorded words) bool {
	spelt := words{}
	for _, phrase := range phrases {
		if said := wordsOf(phrase); said.within(recorded) {
			maps.Copy(spelt, said)
		}
	}
	return recorded.within(spelt)
}

// context is the text of the node's row, or else its nearest heading.
func (p Page) context(index int) string {
	if row := p.row(index); row != nil {
		return strings.Join(row, " ")
	}
	if headings := p.headings(index); len(headings) > 0 {
		return p.Nodes[headings[0]].Label()
	}
	return ""
}

// surroundings lists the phrases that a node belongs to: the headings above it, and its row or else its section.
func (p Page) surroundings(index int, context string) []string {
	var phrases []string
	start, headings := 0, p.headings(index)
	for _, heading := range headings {
		phrases = append(phrases, p.Nodes[heading].Label())
	}
	if row := p.row(index); row != nil {
		return append(phrases, row...)
	}
	if len(headings) > 0 {
		start = headings[0] + 1
	}
	// A context that is no heading is a card's text. Snapshots flatten cards, so the section holds other cards too.
	own := wordsOf(context)
	inCard := len(own) > 0 && (len(phrases) == 0 || !maps.Equal(own, wordsOf(phrases[0])))
	for _, node := range p.Nodes[start:] {
		if node.is("heading") {
			break
		}
		if !inCard || wordsOf(node.Label()).within(own) {
			phrases = append(phrases, node.Label())
		}
	}
	return phrases
}

// row returns the phrases of the nearest list item, table row or article that says more than its buttons do.
func (p Page) row(index int) (phrases []string) {
	for _, outer := range p.ancestors(index) {
		if !p.Nodes[outer].is("listitem", "row", "article") {
			continue
		}
		for i := outer; i < p.end(outer); i++ {
			node := p.Nodes[i]
			if isLeaf := p.end(i) == i+1; isLeaf && i != index && !node.is("button", "option") && node.Label() != "" {
				phrases = append(phrases, node.Label())
			}
		}
		if phrases != nil {
			break
		}
	}
	return phrases
}

// headings lists the headings whose sections hold the node, the nearest first.
func (p Page) headings(index int) (above []int) {
	for i := index - 1; i >= 0; i-- {
		if node := p.Nodes[i]; node.is("heading") && (above == nil || node.Level < p.Nodes[above[len(above)-1]].Level) {
			above = append(above, i)
		}
	}
	return above
}
