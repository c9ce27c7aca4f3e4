package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

var (
	bylineNames = dom.NewNameList("byline, author, autor, auteur")
	bylineStart = text.Regexp(`(?i)^((written|posted) )?(by|von|par|por|door|di):? `)
)

func byline(root *html.Node) string {
	sizes := dom.MeasureText(root)
	named := dom.All(root, func(n *html.Node) bool {
		return (dom.Attr(n, "rel") == "author" || bylineNames.On(n)) && sizes[n].Total > 2 && sizes[n].Total < 80 && dom.Closest(n, commentNames.On) == nil
	})
	if len(named) == 0 {
		return ""
	}
	// The innermost element has the name without the date beside it.
	innermost := named[0]
	for _, n := range named[1:] {
		if dom.Within(n, innermost) {
			innermost = n
		}
	}
	return dom.Line(innermost)
}

func dateline(root *html.Node) string {
	times := slices.DeleteFunc(dom.All(root, dom.Tagged("time")), func(n *html.Node) bool { return dom.Closest(n, dom.Tagged("aside", "nav")) != nil })
	if len(times) == 0 {
		return ""
	}
	return cmp.Or(strings.TrimSpace(dom.Attr(times[0], "datetime")), dom.Line(times[0]))
}

// linesAfter returns the short lines between the headline and the text, where a byline with no markup stands.
func linesAfter(root, headline *html.Node) (lines []string) {
	const mostLines, longest = 3, 120
	passed := false
	for n := range root.Descendants() {
		if passed = passed || n == headline; !passed || n.Type != html.TextNode || text.Squeeze(n.Data) == "" || dom.Within(n, headline) {
			continue
		}
		s := dom.Line(dom.Closest(n, dom.IsBlock))
		if len(s) > longest || len(lines) == mostLines {
			break
		}
		if !slices.Contains(lines, s) {
			lines = append(lines, s)
		}
	}
	return lines
}

var (
	creditedName = text.Regexp(`^(?i:(?:written |posted )?(?:by|von|par|por|door|di)):? (\p{Lu}[\pL.'’-]*(?: (?:and |und |et |van |de )?\p{Lu}[\pL.'’-]*){1,4})(?:$|,| [·•|–—-] | on | am | le )`)
	shownDate    = text.Regexp(`\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]20\d\d|\d\d?\.? (?:de )?` + monthName + ` (?:de )?\d{4}|` + monthName + ` \d\d?, \d{4})\b`)
)

const monthName = `(?i:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[iy]|ju[nli]|a[ou][gû]|ago|sep|o[ck]t|nov|d[eéi][cz])\pL{0,7}\.?`

func authorIn(lines []string) string {
	for _, text := range lines {
		if found := creditedName().FindStringSubmatch(text); found != nil {
			return found[1]
		}
	}
	return ""
}

func dateIn(lines []string) string { return shownDate().FindString(strings.Join(lines, "\n")) }
