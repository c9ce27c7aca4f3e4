package dom

import (
	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// Names returns the words in an element's id, class and test attributes.
func Names(n *html.Node) (found []string) {
	for _, a := range n.Attr {
		switch a.Key {
		case "id", "class", "itemprop", "data-testid", "data-test", "data-qa", "data-automation":
			found = append(found, text.NameWords(a.Val)...)
		}
	}
	return found
}

// NameList is a word list for the names of elements.
type NameList struct{ text.List }

// NewNameList makes a list from entries in the syntax of text.ParseList.
func NewNameList(list string) NameList { return NameList{text.NewList(list)} }

// On reports whether one of the list's words is among an element's Names.
func (l NameList) On(n *html.Node) bool { return l.Matches(Names(n)...) }
