package extract

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// longPreamble is how much text may stand before the main content until that is moved to the front.
const longPreamble = 500

// maxAddress is the longest address worth its tokens. Longer ones are nearly always trackers.
const maxAddress = 500

// Markdown writes what the page shows. When long menus come before the main content, they follow it instead.
func Markdown(ctx context.Context, p *dom.Page) (string, error) {
	root := dom.CopyShown(p.Shown)
	mainFirst(root)
	for _, n := range slices.Backward(dom.All(root, func(*html.Node) bool { return true })) {
		simplify(p, n)
	}
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			n.Data = protectFromEscaping(n.Data)
		}
	}
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithHorizontalRule("---"), commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
	))
	conv.Register.RendererFor("table", converter.TagTypeBlock, renderTable, converter.PriorityEarly)
	for _, tag := range []string{"tr", "td", "th", "caption", "details", "summary", "dt", "dd", "dialog", "fieldset", "legend", "figure", "figcaption", "address"} {
		conv.Register.RendererFor(tag, converter.TagTypeBlock, renderBlock, converter.PriorityEarly)
	}
	conv.Register.RendererFor(verbatimTag, converter.TagTypeInline, renderVerbatim, converter.PriorityEarly)
	markdown, err := conv.ConvertNode(root, converter.WithContext(ctx))
	return strings.NewReplacer(placeholders['_'], "_", placeholders['<'], "<", placeholders['>'], ">").Replace(string(markdown)), err
}

// placeholders are code points that Unicode keeps for a program's own use.
var placeholders = map[byte]string{'_': "\uFDD0", '<': "\uFDD1", '>': "\uFDD2"}

// protectFromEscaping hides from the converter the characters that it would escape though they mean nothing to
// Markdown where they stand. A model copies user_name or "a < b" wrongly once they are escaped.
func protectFromEscaping(s string) string {
	s = strings.Map(func(r rune) rune {
		if r >= 0xFDD0 && r <= 0xFDD2 {
			return -1
		}
		return r
	}, s)
	if !strings.ContainsAny(s, "_<>") {
		return s
	}
	var out strings.Builder
	opening := len(s) - len(strings.TrimLeft(s, " \n>-+*.)0123456789"))
	for i, c := range []byte(s) {
		if c == '_' && text.AlphanumericAt(s, i-1) && text.AlphanumericAt(s, i+1) || c == '>' && i > opening ||
			c == '<' && i+1 < len(s) && (s[i+1] == ' ' || s[i+1] == '=' || text.DigitAt(s, i+1)) {
			out.WriteString(placeholders[c])
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func isMain(n *html.Node) bool { return dom.Is(n, "main") || dom.Attr(n, "role") == "main" }

func isDialog(n *html.Node) bool {
	return dom.Is(n, "dialog") || strings.HasSuffix(dom.Attr(n, "role"), "dialog")
}

// mainFirst puts open dialogs and the main content first, if much text comes before them.
func mainFirst(root *html.Node) {
	main := dom.First(root, isMain)
	if main == nil {
		return
	}
	before := 0
	for n := range root.Descendants() {
		if n == main {
			break
		}
		if n.Type == html.TextNode {
			before += dom.TextLength(n.Data)
		}
	}
	if before < longPreamble {
		return
	}
	rest := dom.Element("hr")
	root.InsertBefore(rest, root.FirstChild)
	for _, n := range append(dom.All(root, func(n *html.Node) bool { return isDialog(n) && dom.Closest(n.Parent, isDialog) == nil }), main) {
		dom.Detach(n)
		root.InsertBefore(n, rest)
	}
}

// verbatimTag holds text that we add and that must not be escaped. No element of a page has such a name.
const verbatimTag = "#verbatim"

// simplify drops what would cost tokens and say nothing, and turns fields into text.
func simplify(p *dom.Page, n *html.Node) {
	dom.DropAttr(n, "title")
	switch n.Data {
	case "a":
		href := dom.Attr(n, "href")
		here, _, _ := strings.Cut(p.Address.String(), "#")
		if strings.TrimSpace(dom.Line(n)) == "" && dom.First(n, dom.Tagged("img")) == nil {
			n.AppendChild(dom.TextNode(dom.Attr(n, "aria-label")))
		}
		inPage := strings.HasPrefix(href, here+"#") && !strings.ContainsAny(href[len(here):], "/!")
		if inPage && dom.TextLength(dom.Line(n)) <= 1 && dom.Closest(n, dom.IsHeading) != nil {
			dom.Detach(n)
		} else if href == "" || inPage || len(href) > maxAddress || records.CellText(n) == "" {
			dom.Rename(n, "span")
		}
	case "img":
		alt, src := dom.Attr(n, "alt"), dom.Attr(n, "src")
		if src == "" || len(src) > maxAddress || alt == "" || dom.Closest(n, dom.Tagged("a")) != nil {
			dom.Rename(n, "span")
			n.AppendChild(dom.TextNode(" " + alt + " "))
		}
	case "sup":
		records.MarkPower(n)
	case "pre":
		if isGutter(n) {
			dom.Detach(n)
		}
	case "input":
		if value := dom.Attr(n, "value"); value != "" {
			dom.Rename(n, verbatimTag)
			n.AppendChild(dom.TextNode(" [" + cmp.Or(text.Squeeze(value), " ") + "] "))
		}
	}
}

// isGutter recognises the line numbers that stand in a cell beside a listing.
func isGutter(pre *html.Node) bool {
	cell := dom.Closest(pre, dom.Tagged("td"))
	if cell == nil || cell.NextSibling == nil || len(dom.All(cell.Parent, dom.Tagged("pre"))) != 2 {
		return false
	}
	numbers := strings.Fields(dom.Line(pre))
	for i, number := range numbers {
		if number != strconv.Itoa(i+1) {
			return false
		}
	}
	return dom.First(cell.Parent, dom.Tagged("pre")) == pre
}

func renderVerbatim(_ converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if n.FirstChild != nil {
		_, _ = w.WriteString(n.FirstChild.Data)
	}
	return converter.RenderSuccess
}

func renderBlock(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	_, _ = w.WriteString("\n\n")
	ctx.RenderChildNodes(ctx, w, n)
	_, _ = w.WriteString("\n\n")
	return converter.RenderSuccess
}

// renderTable keeps a row on one line whatever its cells hold, where the library's plugin gives up.
func renderTable(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if !records.IsDataTable(n) {
		return renderBlock(ctx, w, n)
	}
	table := records.ReadTable(n, func(cell *html.Node) string {
		var s bytes.Buffer
		ctx.RenderChildNodes(ctx, &s, cell)
		flat := text.Squeeze(string(ctx.UnEscapeContent(s.Bytes())))
		return strings.ReplaceAll(strings.ReplaceAll(flat, `\|`, "|"), "|", `\|`)
	})
	for _, caption := range records.Parts(n, "caption") {
		renderBlock(ctx, w, caption)
	}
	if table.Headers == nil && len(table.Rows) > 0 {
		table.Headers = make([]string, len(table.Rows[0]))
	}
	if len(table.Headers) == 0 {
		return converter.RenderSuccess
	}
	_, _ = w.WriteString("\n\n")
	for _, row := range slices.Concat([][]string{table.Headers, slices.Repeat([]string{"---"}, len(table.Headers))}, table.Rows) {
		_, _ = w.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	_, _ = w.WriteString("\n")
	return converter.RenderSuccess
}
