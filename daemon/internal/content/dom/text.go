package dom

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// Line is a node's text on one line.
func Line(n *html.Node) string {
	if n == nil {
		return ""
	}
	var out strings.Builder
	writeText(&out, n, false)
	return text.Squeeze(out.String())
}

// Paragraphs is a node's text with a blank line between blocks.
func Paragraphs(n *html.Node) string {
	var out strings.Builder
	writeText(&out, n, false)
	var blocks []string
	for block := range strings.SplitSeq(out.String(), blockBreak) {
		if code, ok := strings.CutPrefix(block, keepSpaces); ok {
			block = strings.Trim(code, "\n")
		} else {
			lines := strings.Split(block, "\n")
			for i := range lines {
				lines[i] = text.Squeeze(lines[i])
			}
			block = strings.TrimSpace(strings.Join(lines, "\n"))
		}
		if strings.TrimSpace(block) != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n\n")
}

// These mark the end of a block and the start of preformatted text. Both are white space, so Line drops them.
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
	case Is(n, "script"):
		return
	case Is(n, "br"):
		out.WriteByte('\n')
	case Is(n, "td", "th", "option"):
		out.WriteByte(' ')
	case IsBlock(n) && verbatim:
		defer out.WriteByte('\n')
	case IsBlock(n):
		out.WriteString(blockBreak)
		defer out.WriteString(blockBreak)
		if verbatim = Is(n, "pre"); verbatim {
			out.WriteString(keepSpaces)
		}
	}
	for child := range n.ChildNodes() {
		writeText(out, child, verbatim)
	}
}

// TextSize is how much text an element holds, and how much of that is in links.
type TextSize struct{ Total, Linked int }

// MeasureText measures every element in one pass.
func MeasureText(root *html.Node) map[*html.Node]TextSize {
	sizes := map[*html.Node]TextSize{}
	var visit func(*html.Node) TextSize
	visit = func(n *html.Node) (sum TextSize) {
		if n.Type == html.TextNode {
			return TextSize{Total: TextLength(n.Data)}
		}
		for child := range n.ChildNodes() {
			inner := visit(child)
			sum.Total += inner.Total
			sum.Linked += inner.Linked
		}
		if Is(n, "a") && HasAttr(n, "href") {
			sum.Linked = sum.Total
		}
		sizes[n] = sum
		return sum
	}
	visit(root)
	return sizes
}

// TextLength counts characters other than white space. A Chinese, Japanese or Korean one counts as two.
func TextLength(text string) (weight int) {
	for _, r := range text {
		if r >= 0x2E80 && unicode.IsLetter(r) {
			weight += 2
		} else if !unicode.IsSpace(r) {
			weight++
		}
	}
	return weight
}
