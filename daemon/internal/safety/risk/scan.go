package risk

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// wastebasket is an otherwise unused numeral that stands for the emoji 🗑, which text.Split would drop.
const wastebasket = '\U00010107'

// variants are letters that sites write in more than one way. Greek capitals, for one, drop their accents.
var variants = map[rune]rune{
	'ı': 'i', 'ş': 'ș', 'ţ': 'ț', 'ё': 'е', 'أ': 'ا', 'إ': 'ا', 'آ': 'ا', '\u0901': '\u0902', '\u093c': -1,
	'ά': 'α', 'έ': 'ε', 'ή': 'η', 'ί': 'ι', 'ό': 'ο', 'ύ': 'υ', 'ώ': 'ω', 'ς': 'σ', '🗑': wastebasket,
}

// normalize leaves lower-case words with one space between them. Unlike text.Words it keeps accents,
// which tell Vietnamese "bán" (sell) from "bạn" (you).
func normalize(s string) string {
	return strings.Join(text.Split(strings.Map(func(r rune) rune {
		if r = unicode.ToLower(r); r < utf8.RuneSelf {
			return r
		}
		// Invisible characters, Arabic vowel signs and emoji selectors do not split a word.
		if unicode.In(r, unicode.Cf, unicode.Inherited) {
			return -1
		}
		return cmp.Or(variants[r], r)
	}, norm.NFKC.String(s))), " ")
}

// unspaced reports a script in which a word can begin or end without a space. Korean attaches particles to its words.
func unspaced(r rune) bool {
	return r >= 0x0E00 && (text.Unspaced(r) || r == 'ー' || r == wastebasket || unicode.Is(unicode.Hangul, r))
}

// match is a phrase at a place in a text.
type match struct {
	phrase
	start, end int
}

// scanned is a text with the phrases found in it.
type scanned struct {
	text    string
	matches []match
	// beforePrice is the length of the text before its first price, if it is priced.
	beforePrice      int
	priced, question bool
}

// maxScanBytes bounds the work on one text. What a dialog is about comes first in it.
const maxScanBytes = 1500

func scan(raw string) scanned {
	raw = raw[:min(len(raw), maxScanBytes)]
	r := scanned{text: normalize(raw)}
	if before, ok := cutPrice(raw); ok {
		r.priced, r.beforePrice = true, len(normalize(before))
	}
	index, previous := lexicon(), ' '
	for at, letter := range r.text {
		if previous == ' ' || unspaced(letter) || unspaced(previous) {
			for _, p := range index[letter] {
				if end, ok := p.endAt(r.text, at); ok {
					r.matches = append(r.matches, match{p, at, end})
				}
			}
		}
		previous = letter
	}
	r.matches = slices.DeleteFunc(slices.Clone(r.matches), r.overruled)
	r.question = strings.ContainsAny(raw, "?？؟") || r.has(classQuestion)
	return r
}

// bound ends the text before a sum that bounds an offer or a filter.
var bound = text.Regexp(`(?i)\b(?:over|under|above|below|from|up to|save|ab|bis|dès|desde|hasta)\s$`)

// cutPrice returns the text before the first sum of money that is neither a discount nor a threshold.
func cutPrice(s string) (string, bool) {
	for _, at := range text.Prices(s) {
		if !strings.HasPrefix(strings.ToLower(s[at[1]:]), " off") && !bound().MatchString(s[:at[0]]) {
			return s[:at[0]], true
		}
	}
	return "", false
}

// dragAnd comes before the "drop" of an upload zone, which deletes nothing.
var dragAnd = text.Regexp(`\bdrag (and |n |or )?$`)

func (r scanned) overruled(m match) bool {
	if strings.HasPrefix(m.text, "drop") && dragAnd().MatchString(r.text[:m.start]) {
		return true
	}
	return slices.Contains([]class{classView, classHarmless, classTopic, classTrivial}, m.class) && r.some(func(effect match) bool {
		around := effect.start <= m.start && m.end <= effect.end && effect.end-effect.start > m.end-m.start
		return around && effect.mark != '$' && (slices.Contains(kinds, effect.class) || effect.class == objectRecords)
	})
}

func (p phrase) endAt(text string, at int) (end int, ok bool) {
	if !strings.HasPrefix(text[at:], p.text) {
		return 0, false
	}
	end = at + len(p.text)
	last, _ := utf8.DecodeLastRuneInString(p.text)
	next, size := utf8.DecodeRuneInString(text[end:])
	if p.stem {
		return end + strings.IndexByte(text[end:]+" ", ' '), true
	}
	return end, size == 0 || next == ' ' || unspaced(last) || unspaced(next)
}

// has reports a phrase of the class, anywhere that its mark allows.
func (r scanned) has(c class) bool {
	return r.some(func(m match) bool { return m.class == c && r.markAllows(m) })
}

func (r scanned) markAllows(m match) bool {
	return m.mark != '^' && m.mark != '=' || r.leads(m) && (m.mark == '^' || r.onlyFillers(m.end, len(r.text)))
}

func (r scanned) opensWith(c class) bool {
	return r.some(func(m match) bool { return m.class == c && m.start == 0 && r.markAllows(m) })
}

func (r scanned) some(test func(match) bool) bool { return slices.ContainsFunc(r.matches, test) }

// onlyFillers reports whether a stretch of the text holds only numbers, fillers and words of agreement.
func (r scanned) onlyFillers(from, to int) bool {
	for at, letter := range r.text[from:to] {
		at += from
		skipped := func(m match) bool {
			return m.start <= at && at < m.end && (m.class == classFiller || m.class == classAgree)
		}
		if unicode.IsLetter(letter) && !r.some(skipped) {
			return false
		}
	}
	return true
}

func (r scanned) leads(m match) bool { return r.onlyFillers(0, m.start) }

// countWords counts words, taking three characters of an unspaced script as one and leaving numbers out.
func countWords(text string) int {
	thirds, previous := 0, ' '
	for _, letter := range text {
		if unspaced(letter) {
			thirds++
		} else if previous == ' ' && unicode.IsLetter(letter) {
			thirds += 3
		}
		previous = letter
	}
	return (thirds + 2) / 3
}
