package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	bylineNames = terms("byline author autor auteur")
	bylineStart = pattern(`(?i)^((written|posted) )?(by|von|par|por|door|di):? `)
)

func byline(root *html.Node) string {
	masses := weigh(root)
	named := all(root, func(n *html.Node) bool {
		return (attr(n, "rel") == "author" || bylineNames.names(n)) && masses[n].text > 2 && masses[n].text < 80 && closest(n, commentNames.names) == nil
	})
	if len(named) == 0 {
		return ""
	}
	// The innermost element has the name without the date beside it.
	innermost := named[0]
	for _, n := range named[1:] {
		if within(n, innermost) {
			innermost = n
		}
	}
	return line(innermost)
}

func dateline(root *html.Node) string {
	times := slices.DeleteFunc(all(root, tagged("time")), func(n *html.Node) bool { return closest(n, tagged("aside", "nav")) != nil })
	if len(times) == 0 {
		return ""
	}
	return cmp.Or(strings.TrimSpace(attr(times[0], "datetime")), line(times[0]))
}

// linesAfter returns the short lines between the headline and the text, where a byline with no markup stands.
func linesAfter(root, headline *html.Node) (lines []string) {
	const mostLines, longest = 3, 120
	passed := false
	for n := range root.Descendants() {
		if passed = passed || n == headline; !passed || n.Type != html.TextNode || squeeze(n.Data) == "" || within(n, headline) {
			continue
		}
		text := line(closest(n, isBlock))
		if len(text) > longest || len(lines) == mostLines {
			break
		}
		if !slices.Contains(lines, text) {
			lines = append(lines, text)
		}
	}
	return lines
}

var (
	creditedName = pattern(`^(?i:(?:written |posted )?(?:by|von|par|por|door|di)):? (\p{Lu}[\pL.'’-]*(?: (?:and |und |et |van |de )?\p{Lu}[\pL.'’-]*){1,4})(?:$|,| [·•|–—-] | on | am | le )`)
	shownDate    = pattern(`\b(?:\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]20\d\d|\d\d?\.? (?:de )?` + monthName + ` (?:de )?\d{4}|` + monthName + ` \d\d?, \d{4})\b`)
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
