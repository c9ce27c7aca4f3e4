// Package text splits text into words, matches word lists and finds prices. The extension follows the
// same rules, and both are tested with the cases in protocol/testdata.
package text

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Regexp compiles an expression on first use, which keeps the program's start quick.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Split returns the runs of letters and numbers in s, as they are written.
func Split(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) })
}

// Words returns the words of s in lower case and without accents.
func Words(s string) []string {
	return Split(norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(s))))
}

// Spaced joins the Words of s with a space on both sides of each, so that strings.Contains finds whole phrases.
func Spaced(s string) string { return spaced(Words(s)) }

func spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// NameWords is Words for an identifier: "priceBox_old" is price, box and old.
func NameWords(name string) []string { return Words(SplitCamel(name)) }

// SplitCamel puts a space before each capital that follows a small letter.
func SplitCamel(s string) string {
	var out strings.Builder
	var previous rune
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

// Squeeze trims s, and turns each run of white space in it into one space.
func Squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// Unspaced reports a character of a script that puts no spaces between words.
func Unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Thai, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// DigitAt reports whether s has an ASCII digit at an index, which may be out of range.
func DigitAt(s string, i int) bool { return i >= 0 && i < len(s) && s[i] >= '0' && s[i] <= '9' }

// AlphanumericAt is DigitAt for ASCII letters too.
func AlphanumericAt(s string, i int) bool {
	return DigitAt(s, i) || i >= 0 && i < len(s) && s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z'
}

// Digits returns s without everything but its ASCII digits.
func Digits(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' }), "")
}

// Overlap is the share of a's words that b has too. It is for titles, so it compares only their starts.
// Each character of a script without spaces counts as a word.
func Overlap(a, b string) float64 {
	words := func(title string) []string {
		var apart strings.Builder
		for _, r := range title[:min(len(title), 1500)] {
			if Unspaced(r) {
				apart.WriteString(" " + string(r) + " ")
			} else {
				apart.WriteRune(r)
			}
		}
		return NameWords(apart.String())
	}
	left, right, shared := words(a), words(b), 0
	for _, word := range left {
		if slices.Contains(right, word) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(left), 1))
}
