package extract

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/product"
	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
)

const address = "https://shop.example/items/desk"

func pageOf(markup string) *dom.Page { return dom.NewPage(address, []dom.Frame{{HTML: markup}}) }

func markdownOf(t testing.TB, page *dom.Page) string {
	t.Helper()
	text, err := Markdown(t.Context(), page)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestMarkdown(t *testing.T) {
	menu := "<nav>" + strings.Repeat("menu ", 200) + "</nav>"
	for name, c := range map[string]struct{ markup, want string }{
		"headings and emphasis":       {`<h2>Oak</h2><p>Now <b>new</b>, <s>old</s></p>`, "## Oak\n\nNow **new**, ~~old~~"},
		"hidden parts":                {`<head><title>T</title></head><p hidden="">no</p><p>yes</p>`, "yes"},
		"links":                       {`<a href="https://a.example/">A</a> <a href="` + address + `#top">up</a> <a href="">B</a>`, "[A](https://a.example/) up B"},
		"a route in a fragment":       {`<a href="` + address + `#/inbox">Inbox</a>`, "[Inbox](" + address + "#/inbox)"},
		"a heading's permalink":       {`<h1>Oak<a href="` + address + `#oak">¶</a></h1>`, "# Oak"},
		"an icon link":                {`<a href="https://a.example/" aria-label="Home"></a>`, "[Home](https://a.example/)"},
		"pictures":                    {`<img src="https://a.example/1.png" alt="Desk"><img src="https://a.example/2.png">`, "![Desk](https://a.example/1.png)"},
		"fields":                      {`<p>Name<input value="Ada"><input value="x">gift<input value=" ">wrap<input value=""></p>`, "Name [Ada] [x] gift [ ] wrap"},
		"text that is harmless":       {`<p>user_name: 1 &#60; 2 > 0</p>`, "user_name: 1 < 2 > 0"},
		"text that looks like markup": {`<p># A</p><p>> _b_ &#60;i> [c](d)</p>`, "\\# A\n\n&gt; \\_b_ &lt;i> \\[c](d)"},
		"code":                        {"<pre class=\"language-go\">a &#60; b\n\tc</pre>", "```go\na < b\n\tc\n```"},
		"blocks in a cell":            {`<table><tr><th>A</th><th>B</th></tr><tr><td><ul><li>x|y</li></ul></td><td><p>1</p><p>2</p></td></tr></table>`, "| A | B |\n| --- | --- |\n| - x\\|y | 1 2 |"},
		"a power":                     {`<p>10<sup>6</sup> on the 2<sup>nd</sup></p>`, "10^6 on the 2nd"},
		"numbered code":               {"<table><tr><td><pre>1\n2</pre></td><td><pre>a\nb</pre></td></tr></table>", "```\na\nb\n```"},
		"a table for layout":          {`<table><tr><td><h1>Mail</h1></td><td>Hello</td></tr></table>`, "# Mail\n\nHello"},
		"main after a long menu":      {menu + `<main>Story</main><dialog>Sure?</dialog>`, "Sure?\n\nStory\n\n---\n\n" + strings.TrimSpace(strings.Repeat("menu ", 200))},
	} {
		if got := markdownOf(t, pageOf(c.markup)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFramesTakeTheirPlaces(t *testing.T) {
	page := dom.NewPage(address, []dom.Frame{
		{HTML: `<p>one</p><div data-frame="e1"></div><p>four</p><div data-frame="e9"></div>`},
		{Host: "e2", HTML: `<p>three</p><div data-frame="e1"></div>`},
		{Host: "e1", HTML: `<html><body><p>two</p><div data-frame="e2"></div></body></html>`},
		{Host: "e7", HTML: `<p>a hidden frame</p>`},
	})
	if got := markdownOf(t, page); got != "one\n\ntwo\n\nthree\n\nfour" || page.Unread != 2 {
		t.Errorf("got %q with %d unread", got, page.Unread)
	}
}

func readEveryWay(t testing.TB, markup string) {
	page := pageOf(markup)
	before := markdownOf(t, page)
	JSON([]any{ReadArticle(page), product.Read(page), records.Tables(page), metadata.Read(page), dom.Text(markup)})
	if after := markdownOf(t, page); after != before {
		t.Fatalf("extraction changed the page %q", markup)
	}
}

func TestAnyMarkupIsRead(t *testing.T) {
	pieces := strings.Split(`<table>|<tr>|<td colspan="3">|<th rowspan="0">|</td>|</tr>|</table>|<p>|</p>|<h1>|</h1>|<a href="x">|</a>|<pre>|</pre>|<ol start="x">|<li>|<main>|<dialog>|`+
		`<div class="price" itemscope itemprop="offers">|</div>|<script>{"@type":"Product","offers":[[1]]}</script>|<input value="1">|<img>|<s>|<br>|$|€ |12|,|99|.|SKU: a12|Sold out|Add to cart|words, and more words. `, "|")
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		var markup strings.Builder
		for range random.IntN(40) {
			markup.WriteString(pieces[random.IntN(len(pieces))])
		}
		readEveryWay(t, markup.String())
	}
	readEveryWay(t, strings.Repeat("<div>a", 1000))
}

func FuzzPage(f *testing.F) {
	f.Add(`<h1>Desk</h1><p class="price">€ 12<sup>99</sup></p><table><tr><th>a</th></tr></table>`)
	f.Fuzz(func(t *testing.T, markup string) { readEveryWay(t, markup) })
}

func BenchmarkMarkdownOfLongTable(b *testing.B) {
	markup := "<table>" + strings.Repeat(`<tr><td>Order 1234</td><td><a href="https://a.example/">Open</a></td><td>12.50</td></tr>`, 5000) + "</table>"
	for b.Loop() {
		markdownOf(b, pageOf(markup))
	}
}
