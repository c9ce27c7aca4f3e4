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
)

// longPreamble is how much text may stand before the main content until that is moved to the front.
const longPreamble = 500

// maxAddress is the longest address worth its tokens. Longer ones are nearly always trackers.
const maxAddress = 500

// Markdown writes what the page shows. When long menus come before the main content, they follow it instead.
func (p *Page) Markdown(ctx context.Context) (string, error) {
	root := copyShown(p.shown)
	mainFirst(root)
	for _, n := range slices.Backward(all(root, func(*html.Node) bool { return true })) {
		p.simplify(n)
	}
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			n.Data = shield(n.Data)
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
	return strings.NewReplacer(standIns['_'], "_", standIns['<'], "<", standIns['>'], ">").Replace(string(markdown)), err
}

// standIns are code points that Unicode keeps for a program's own use.
var standIns = map[byte]string{'_': "\uFDD0", '<': "\uFDD1", '>': "\uFDD2"}

// shield hides from the converter the characters that it would escape though they mean nothing to
// Markdown where they stand. A model copies user_name or "a < b" wrongly once they are escaped.
func shield(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 0xFDD0 && r <= 0xFDD2 {
			return -1
		}
		return r
	}, text)
	if !strings.ContainsAny(text, "_<>") {
		return text
	}
	inWord := func(at int) bool {
		return at >= 0 && at < len(text) && (isDigit(text[at]) || text[at]|0x20 >= 'a' && text[at]|0x20 <= 'z')
	}
	var out strings.Builder
	opening := len(text) - len(strings.TrimLeft(text, " \n>-+*.)0123456789"))
	for i, c := range []byte(text) {
		if c == '_' && inWord(i-1) && inWord(i+1) || c == '>' && i > opening ||
			c == '<' && i+1 < len(text) && (text[i+1] == ' ' || text[i+1] == '=' || isDigit(text[i+1])) {
			out.WriteString(standIns[c])
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func isMain(n *html.Node) bool { return is(n, "main") || attr(n, "role") == "main" }

func isDialog(n *html.Node) bool {
	return is(n, "dialog") || strings.HasSuffix(attr(n, "role"), "dialog")
}

// mainFirst puts open dialogs and the main content first, if the reader would have to wade to them.
func mainFirst(root *html.Node) {
	main := first(root, isMain)
	if main == nil {
		return
	}
	before := 0
	for n := range root.Descendants() {
		if n == main {
			break
		}
		if n.Type == html.TextNode {
			before += textWeight(n.Data)
		}
	}
	if before < longPreamble {
		return
	}
	rest := element("hr")
	root.InsertBefore(rest, root.FirstChild)
	for _, n := range append(all(root, func(n *html.Node) bool { return isDialog(n) && closest(n.Parent, isDialog) == nil }), main) {
		detach(n)
		root.InsertBefore(n, rest)
	}
}

// verbatimTag holds a mark of ours that must not be escaped. No element of a page has such a name.
const verbatimTag = "#verbatim"

// simplify drops what would cost tokens and say nothing, and turns fields into text.
func (p *Page) simplify(n *html.Node) {
	dropAttr(n, "title")
	switch n.Data {
	case "a":
		href := attr(n, "href")
		here, _, _ := strings.Cut(p.address.String(), "#")
		if strings.TrimSpace(line(n)) == "" && first(n, tagged("img")) == nil {
			n.AppendChild(textNode(attr(n, "aria-label")))
		}
		inPage := strings.HasPrefix(href, here+"#") && !strings.ContainsAny(href[len(here):], "/!")
		if inPage && textWeight(line(n)) <= 1 && closest(n, isHeading) != nil {
			detach(n)
		} else if href == "" || inPage || len(href) > maxAddress || cellText(n) == "" {
			rename(n, "span")
		}
	case "img":
		alt, src := attr(n, "alt"), attr(n, "src")
		if src == "" || len(src) > maxAddress || alt == "" || closest(n, tagged("a")) != nil {
			rename(n, "span")
			n.AppendChild(textNode(" " + alt + " "))
		}
	case "sup":
		markPower(n)
	case "pre":
		if isGutter(n) {
			detach(n)
		}
	case "input":
		if value := attr(n, "value"); value != "" {
			rename(n, verbatimTag)
			n.AppendChild(textNode(" [" + cmp.Or(squeeze(value), " ") + "] "))
		}
	}
}

// markPower keeps a raised number apart from what it follows, so that 10⁶ does not read as 106.
func markPower(sup *html.Node) {
	if raisedNumber().MatchString(line(sup)) && first(sup, tagged("a")) == nil {
		sup.InsertBefore(textNode("^"), sup.FirstChild)
	}
}

var raisedNumber = pattern(`^[-−+]?\d`)

// isGutter recognises the line numbers that stand in a cell beside a listing.
func isGutter(pre *html.Node) bool {
	cell := closest(pre, tagged("td"))
	if cell == nil || cell.NextSibling == nil || len(all(cell.Parent, tagged("pre"))) != 2 {
		return false
	}
	numbers := strings.Fields(line(pre))
	for i, number := range numbers {
		if number != strconv.Itoa(i+1) {
			return false
		}
	}
	return first(cell.Parent, tagged("pre")) == pre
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
	if !isDataTable(n) {
		return renderBlock(ctx, w, n)
	}
	table := readTable(n, func(cell *html.Node) string {
		var text bytes.Buffer
		ctx.RenderChildNodes(ctx, &text, cell)
		flat := squeeze(string(ctx.UnEscapeContent(text.Bytes())))
		return strings.ReplaceAll(strings.ReplaceAll(flat, `\|`, "|"), "|", `\|`)
	})
	for _, caption := range parts(n, "caption") {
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
