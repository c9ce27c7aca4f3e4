package extract

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
)

// pattern compiles on first use, to keep the program's start quick.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// words splits a text or an identifier into lower-case words: "priceBox_old" is price, box and old.
func words(text string) (found []string) {
	start, previous := -1, ' '
	for i, r := range text + " " {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!letter || unicode.IsUpper(r) && unicode.IsLower(previous) || unspaced(r) || unspaced(previous)) {
			found, start = append(found, strings.ToLower(text[start:i])), -1
		}
		if letter && start < 0 {
			start = i
		}
		previous = r
	}
	return found
}

// unspaced reports a character of a script that puts no spaces between words. Each counts as one.
func unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// names are the words with which a page's author named an element.
func names(n *html.Node) (found []string) {
	for _, a := range n.Attr {
		switch a.Key {
		case "id", "class", "itemprop", "data-testid", "data-test", "data-qa", "data-automation":
			found = append(found, words(a.Val)...)
		}
	}
	return found
}

// vocabulary is a list of words. One that ends in * is a prefix, and one that begins with * may stand anywhere.
type vocabulary func() []string

func terms(list string) vocabulary {
	return sync.OnceValue(func() []string { return strings.Fields(list) })
}

func (v vocabulary) has(word string) bool {
	return slices.ContainsFunc(v(), func(term string) bool {
		switch {
		case term[0] == '*':
			return strings.Contains(word, term[1:])
		case term[len(term)-1] == '*':
			return strings.HasPrefix(word, term[:len(term)-1])
		default:
			return word == term
		}
	})
}

func (v vocabulary) in(words []string) bool { return slices.ContainsFunc(words, v.has) }

// names reports whether the element is named with one of the words.
func (v vocabulary) names(n *html.Node) bool { return v.in(names(n)) }

// overlap is the share of a's words that b has too. Both are titles, so only their starts are compared.
func overlap(a, b string) float64 {
	left, right := words(a[:min(len(a), 1500)]), words(b[:min(len(b), 1500)])
	shared := 0
	for _, word := range left {
		if slices.Contains(right, word) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(left), 1))
}
