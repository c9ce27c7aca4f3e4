package leaks

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// word is a run of letters and digits. In a script without spaces, each character is one.
type word struct {
	// raw is as written and lower is in lower case. gap is the text between the previous word and this one.
	raw, lower, gap string
	digits          int
}

func (w word) isCapitalised() bool {
	first, _ := utf8.DecodeRuneInString(w.raw)
	return unicode.IsUpper(first)
}

func (w word) isInCapitals() bool { return w.raw != w.lower && w.raw == strings.ToUpper(w.raw) }

func splitWords(s string) (words []word) {
	start, gapStart, digits := -1, 0, 0
	end := func(at int) {
		if start >= 0 {
			words = append(words, word{raw: s[start:at], lower: strings.ToLower(s[start:at]), gap: s[gapStart:start], digits: digits})
			start, gapStart, digits = -1, at, 0
		}
	}
	for at, r := range s {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
			end(at)
		case r >= utf8.RuneSelf && text.Unspaced(r):
			end(at)
			start = at
			end(at + utf8.RuneLen(r))
		default:
			if start < 0 {
				start = at
			}
			if r >= '0' && r <= '9' {
				digits++
			}
		}
	}
	end(len(s))
	return words
}

// joined is the words in lower case with nothing between them, so that spaces and dashes make no difference.
func joined(words []word) string {
	var all strings.Builder
	for _, w := range words {
		all.WriteString(w.lower)
	}
	return all.String()
}

// passageAt returns the passage that starts with the first word, or "" if there are too few.
func passageAt(words []word) string {
	thirds := 0
	for i, w := range words {
		// Three characters of an unspaced script say about as much as a word.
		if first, _ := utf8.DecodeRuneInString(w.raw); first >= utf8.RuneSelf && text.Unspaced(first) {
			thirds++
		} else {
			thirds += 3
		}
		if thirds >= 3*passageWords {
			return joined(words[:i+1])
		}
	}
	return ""
}
