package config

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

const blanks = " \t"

// source is valid TOML with LF line ends.
type source string

// span is a part of a source, in bytes.
type span struct{ start, end int }

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// entry says where a table's header, or a key with its value, stands.
type entry struct {
	span
	path keyPath
	// firstKey is the first part of its dotted key, as it is spelled there.
	firstKey string
	isHeader bool
	// depth counts the parts of path that come from the header or the inline tables around it.
	depth int
	value span
	// items has the elements of an array, or the members of an inline table.
	items []span
}

// outline lists a source's entries in order.
type outline []*entry

func (s source) outline() (all outline) {
	var parser unstable.Parser
	var table keyPath
	for parser.Reset([]byte(s)); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			all = append(all, s.entries(node, table)...)
		} else {
			header := s.keyOf(node, nil)
			header.isHeader, table = true, header.path
			all = append(all, header)
		}
	}
	return all
}

// keyOf returns an entry that spans the node's key.
func (s source) keyOf(node *unstable.Node, parent keyPath) *entry {
	e := &entry{path: parent, depth: len(parent)}
	for keys := node.Key(); keys.Next(); {
		at := spanOf(keys.Node())
		if e.firstKey == "" {
			e.start, e.firstKey = at.start, string(s[at.start:at.end])
		}
		e.end, e.path = at.end, e.path.with(string(keys.Node().Data))
	}
	return e
}

// entries returns a key with its value, and then any keys inside that.
func (s source) entries(node *unstable.Node, parent keyPath) outline {
	e := s.keyOf(node, parent)
	// The parser gives no range for an array or an inline table, but it does for the key and the value together.
	e.value = span{s.skipBlanks(s.skipBlanks(e.end) + len("=")), spanOf(node).end}
	e.end = e.value.end
	all := outline{e}
	for children := node.Value().Children(); children.Next(); {
		child := children.Node()
		if e.items = append(e.items, spanOf(child)); child.Kind == unstable.KeyValue {
			all = append(all, s.entries(child, e.path)...)
		}
	}
	return all
}

func (o outline) find(key keyPath) *entry {
	if at := slices.IndexFunc(o, func(e *entry) bool { return e.path.id() == key.id() }); at >= 0 {
		return o[at]
	}
	return nil
}

// lastIn returns the last line that sets something in a top-level table: under its header, or by a dotted key above all headers.
func (o outline) lastIn(table string) (last *entry) {
	for _, e := range o {
		if !e.isHeader && e.depth <= 1 && foldKey(e.path[0]) == foldKey(table) {
			last = e
		}
	}
	return last
}

// spellingOf returns a top-level table's name as the headers of its subtables have it.
func (o outline) spellingOf(table string) string {
	for _, e := range o {
		if e.isHeader && foldKey(e.path[0]) == foldKey(table) {
			return e.firstKey
		}
	}
	return table
}

func (s source) lineStart(at int) int { return strings.LastIndexByte(string(s[:at]), '\n') + 1 }

func (s source) lineEnd(at int) int {
	line, _, _ := strings.Cut(string(s[at:]), "\n")
	return at + len(line)
}

func (s source) skipBlanks(at int) int { return len(s) - len(strings.TrimLeft(string(s[at:]), blanks)) }

func (s source) indent(at int) string {
	start := s.lineStart(at)
	return string(s[start:s.skipBlanks(start)])
}

// commaAfter finds the comma of the item that ends there, past any comments, or else returns -1.
func (s source) commaAfter(at int) int {
	for at = s.skipBlanks(at); s[at] == '#' || s[at] == '\n'; {
		at = s.skipBlanks(s.lineEnd(at) + 1)
	}
	if s[at] != ',' {
		return -1
	}
	return at
}
