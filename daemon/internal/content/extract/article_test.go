package extract

import (
	"fmt"
	"strings"
	"testing"
)

// story returns paragraphs as markup and as the text expected of them.
func story(subject, attributes string, count int) (markup, text string) {
	var blocks []string
	for i := range count {
		blocks = append(blocks, fmt.Sprintf("On day %d the %s rose again, slowly at first, and the people of the valley moved their animals, their tools and their stores to higher ground.", i+1, subject))
		markup += "<p" + attributes + ">" + blocks[i] + "</p>"
	}
	return markup, strings.Join(blocks, "\n\n")
}

func TestArticleIsTheTextAlone(t *testing.T) {
	body, text := story("river", "", 5)
	named, _ := story("river", ` class="subscription"`, 5)
	other, _ := story("price", "", 12)
	const headline = "<h1>The river rises</h1>"
	for name, markup := range map[string]string{
		"menus and captions": `<nav><a href="/">Home</a></nav><article>` + headline + `<p>By Kim Lee, 3 May 2024</p><figure><img><figcaption>The bridge, seen from the mill, at noon.</figcaption></figure>` + body + `</article><footer>All rights reserved.</footer>`,
		"teasers and pleas":  `<article>` + headline + `<p>Advertisement</p>` + body + `<p>Read more: <a href="/x">Ten rivers that you must see this year</a></p><p>Follow us on the web, for news every day.</p><h3>Most read</h3></article>`,
		"longer comments":    `<div>` + headline + body + `</div><div id="comments">` + other + `</div>`,
		"a longer next post": `<article>` + headline + body + `</article><article><h2>Prices</h2>` + other + `</article>`,
		"a misleading class": `<article>` + headline + named + `</article>`,
		"a hidden variant":   `<article>` + headline + body + `<div hidden="">` + other + `</div></article>`,
	} {
		got := ReadArticle(pageOf("<title>The river rises | Valley Post</title>" + markup))
		if got.Title != "The river rises" || got.Content != text {
			t.Errorf("%s: got %q with %q", name, got.Title, got.Content)
		}
	}
}

func TestArticleKeepsListsAndCode(t *testing.T) {
	body, text := story("river", "", 4)
	got := ReadArticle(pageOf(`<article><h1>Gauges</h1>` + body + "<h2 id=\"related-work\">Related work</h2><pre>if high:\n    <span class=\"comment\"># warn</span></pre><ul><li>Sandbags</li><li>Pumps</li></ul></article>"))
	if want := text + "\n\nRelated work\n\nif high:\n    # warn\n\nSandbags\n\nPumps"; got.Content != want {
		t.Errorf("got %q", got.Content)
	}
}

func TestArticleAuthorAndDate(t *testing.T) {
	for name, markup := range map[string]string{
		"JSON-LD":    `<script>{"@graph":[{"@type":"NewsArticle","author":{"@id":"#kim"},"datePublished":"2024-05-03"},{"@type":"Person","@id":"#kim","name":"Kim Lee"}]}</script>`,
		"microdata":  `<div itemscope="" itemtype="https://schema.org/BlogPosting"><meta itemprop="datePublished" content="2024-05-03"><b itemprop="author" itemscope=""><i itemprop="name">Kim Lee</i></b></div>`,
		"meta tags":  `<meta name="Author" content="By Kim Lee"><meta property="article:published_time" content="2024-05-03">`,
		"plain text": `<h1>Floods</h1><div>By <a href="/kim">Kim Lee</a> · 2024-05-03, 10:15</div>`,
		"shown":      `<p class="byline">By <a rel="author">Kim Lee</a> <time datetime="2024-05-03">Friday</time></p>`,
	} {
		if got := ReadArticle(pageOf(markup + "<p>Short news.</p>")); got.Author != "Kim Lee" || got.Date != "2024-05-03" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	if got := ReadArticle(pageOf("<p hidden>Nothing</p>")); got != nil {
		t.Errorf("an empty page gave %+v", got)
	}
}
