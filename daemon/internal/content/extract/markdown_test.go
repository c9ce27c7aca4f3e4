package extract

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const address = "https://shop.example/items/desk"

func pageOf(markup string) *Page { return NewPage(address, []Frame{{HTML: markup}}) }

func markdownOf(t testing.TB, page *Page) string {
	t.Helper()
	text, err := page.Markdown(t.Context())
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
	page := NewPage(address, []Frame{
		{HTML: `<p>one</p><div data-frame="e1"></div><p>four</p><div data-frame="e9"></div>`},
		{Host: "e2", HTML: `<p>three</p><div data-frame="e1"></div>`},
		{Host: "e1", HTML: `<html><body><p>two</p><div data-frame="e2"></div></body></html>`},
		{Host: "e7", HTML: `<p>a hidden frame</p>`},
	})
	if got := markdownOf(t, page); got != "one\n\ntwo\n\nthree\n\nfour" || page.Unread != 2 {
		t.Errorf("got %q with %d unread", got, page.Unread)
	}
}

func TestTables(t *testing.T) {
	got := pageOf(`<table><caption>Sales</caption>
		<thead><tr><th rowspan="2">Town</th><th colspan="2">Units</th></tr><tr><th>May</th><th>June</th></tr></thead>
		<tbody><span><tr><th rowspan="0">Ely</th><td>1</td><td><img alt="none"></td></tr></span><tr><td colspan="2">3</td></tr><tr hidden=""><td>9</td></tr></tbody></table>
		<table role="presentation"><tr><th>a</th></tr></table>`).Tables()
	want := []Table{{"Sales", []string{"Town", "Units May", "Units June"}, [][]string{{"Ely", "1", "none"}, {"Ely", "3", "3"}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	wide := pageOf("<table>" + strings.Repeat(`<tr><td colspan="60000" rowspan="60000">a</td><td>b</td></tr>`, 50) + "</table>").Tables()
	if cells := wide[0].Cells(); cells > 50*maxColumns {
		t.Errorf("spans made %d cells", cells)
	}
}

func TestPartsAddUpToTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"word ", "same line\n", "\n\n", "日本語の文章", "🙂", strings.Repeat("x", 300)}
	for range 100 {
		var text, read strings.Builder
		for range random.IntN(400) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		size := 50 + random.IntN(500)
		for cursor := ""; ; {
			part, err := Paginate(text.String(), address, cursor, size)
			if err != nil || len(part.Text) > size || !utf8.ValidString(part.Text) {
				t.Fatalf("part %q, error %v", part.Text, err)
			}
			read.WriteString(part.Text)
			if cursor = part.Next; cursor == "" {
				break
			}
		}
		if read.String() != text.String() {
			t.Fatalf("read %q of %q", read.String(), text.String())
		}
	}
}

func TestCursor(t *testing.T) {
	text := "| No. | Name |\n| --- | --- |\n"
	for i := range 200 {
		text += fmt.Sprintf("| %d | row |\n", i)
	}
	first, _ := Paginate(text, address, "", 1000)
	next := "| No. | Name |\n| --- | --- |\n" + text[first.End:first.End+12]
	for name, changed := range map[string]string{
		"the same":          text,
		"grown above":       "A new banner\n\n" + text,
		"shrunk above":      strings.Replace(text, "| 3 | row |\n", "", 1),
		"edited at the cut": text[:first.End-6] + "changed |\n" + text[first.End:],
	} {
		if part, err := Paginate(changed, address+"#part", first.Next, 1000); err != nil || !strings.HasPrefix(part.Text, next) {
			t.Errorf("%s: got %.60q, %v", name, part.Text, err)
		}
	}
	for want, c := range map[error][3]string{
		ErrBadCursor:  {text, address, "page 2"},
		ErrOtherPage:  {text, address + "s", first.Next},
		ErrTextIsGone: {strings.Repeat("other text\n", 300), address, first.Next},
	} {
		if _, err := Paginate(c[0], c[1], c[2], 1000); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestFitKeepsWhatIsShort(t *testing.T) {
	data := map[string]any{"name": "Oak desk", "text": strings.Repeat("é", 9000), "rows": make([][]string, 9000)}
	fitted, shortened := Fit(data, 2000)
	if got := JSON(fitted); !shortened || len(got) > 2000 || len(got) < 1800 || !strings.Contains(got, `"Oak desk"`) || !strings.Contains(got, `é…"`) {
		t.Errorf("got %s", got)
	}
}

func readEveryWay(t testing.TB, markup string) {
	page := pageOf(markup)
	before := markdownOf(t, page)
	JSON([]any{page.Article(), page.Product(), page.Tables(), page.Metadata(), Text(markup)})
	if after := markdownOf(t, page); after != before {
		t.Fatalf("extraction changed the page %q", markup)
	}
}

func TestAnyMarkupIsRead(t *testing.T) {
	pieces := strings.Split(`<table>|<tr>|<td colspan="3">|<th rowspan="0">|</td>|</tr>|</table>|<p>|</p>|<h1>|</h1>|<a href="x">|</a>|<pre>|</pre>|<ol start="x">|<li>|<main>|<dialog>|`+
		`<div class="price" itemscope itemprop="offers">|</div>|<script>{"@type":"Product","offers":[[1]]}</script>|<input value="1">|<img>|<s>|<br>|$|€ |12|,|99|.|SKU: a12|Sold out|Add to cart|words, and more words. `, "|")
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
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
