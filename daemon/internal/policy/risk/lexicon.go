package risk

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The word lists, one file a language. All apply to every page, since pages mix and misdeclare languages.
// A line is "class: phrase, phrase". A phrase matches whole words, or anywhere in a script without spaces.
//
//	stem*   any ending
//	^word   only at the start of a label
//	=word   only as the whole label, fillers and numbers aside
//	~word   only beside a price, in a dialog, or in a form that has been filled in
//	$word   only at the start of a label that has a price
//
//go:embed words/*.txt
var wordFiles embed.FS

// A class is a Kind, whose phrases name the deed by themselves, or one of the constants below.
type class = Kind

const (
	// Verbs and objects that name a deed in pairs.
	classEnd, classService         class = "end", "service"
	classChange, classCredential   class = "change", "credential"
	classGive, classRight          class = "give", "right"
	classClear, classRecords       class = "clear", "records"
	classFinish                    class = "finish"
	classPaying, classTransferring class = "paying", "transferring"
	classDeleting, classCancelling class = "deleting", "cancelling"
	classSending                   class = "sending"
	classAgree                     class = "agree"    // OK, Yes, Save: what is around the control decides
	classNext                      class = "next"     // Continue, Next: likewise, but a step is seldom the last
	classLooks                     class = "looks"    // opens a label that only looks or declines
	classHarmless                  class = "harmless" // makes any label harmless
	classTopic                     class = "topic"    // makes a verb a noun, as in "Transfer history"
	classLight                     class = "light"    // costs nothing to remove, such as a filter
	classGrave                     class = "grave"    // a warning that there is no way back
	classAsks                      class = "asks"     // "wants access to your account"
	classPane                      class = "pane"     // can be closed at no cost, such as a menu
	classQuery                     class = "query"    // names a search field
	classSure                      class = "sure"     // "Are you sure?"
	classFiller                    class = "filler"
	classNow                       class = "now"
	classGeneral                   class = "general" // marks a title, as in "Delete your account"
	classBin                       class = "bin"
	classMessage                   class = "message"
	classConsent                   class = "consent"
	classPayee, classRecipient     class = "payee", "recipient"
	classAmount                    class = "amount"
)

type phrase struct {
	text  string
	class class
	// mark is '^', '=', '~', '$' or 0.
	mark byte
	stem bool
}

// lexicon indexes the phrases by their first letter.
var lexicon = sync.OnceValue(func() map[rune][]phrase {
	index := map[rune][]phrase{}
	names, _ := fs.Glob(wordFiles, "words/*.txt")
	for _, name := range names {
		content, _ := wordFiles.ReadFile(name)
		for line := range strings.Lines(string(content)) {
			group, list, ok := strings.Cut(strings.TrimSpace(line), ": ")
			if !ok {
				continue
			}
			for written := range strings.SplitSeq(list, ", ") {
				p := phrase{text: normalize(written), class: class(group), stem: strings.HasSuffix(written, "*")}
				if strings.ContainsAny(written[:1], "^=~$") {
					p.mark = written[0]
				}
				first, _ := utf8.DecodeRuneInString(p.text)
				index[first] = append(index[first], p)
			}
		}
	}
	return index
})

const wastebasket = '🗑'

// normalize leaves lower-case words with one space between them.
func normalize(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == 'ı':
			return 'i'
		case r == 'أ', r == 'إ', r == 'آ':
			return 'ا'
		case unicode.IsLetter(r), unicode.IsDigit(r), r == wastebasket:
			return unicode.ToLower(r)
		case r < utf8.RuneSelf:
			return ' '
		case unicode.In(r, unicode.Cf, unicode.Inherited):
			// Invisible characters, Arabic vowel signs and emoji selectors do not split a word.
			return -1
		case unicode.IsMark(r):
			return r
		}
		return ' '
	}, norm.NFKC.String(text))), " ")
}

// unspaced reports a script in which a word can begin or end without a space.
func unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || r == wastebasket || unicode.In(r, unicode.Thai, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

// match is a phrase at a place in a text.
type match struct {
	phrase
	start, end int
}

// reading is a text with the phrases found in it.
type reading struct {
	text    string
	matches []match
	priced  bool
}

// maxRead bounds the work on one text. What a dialog is about comes first in it.
const maxRead = 600

func read(raw string) reading {
	raw = raw[:min(len(raw), maxRead)]
	r := reading{text: normalize(raw)}
	r.priced = strings.ContainsAny(raw, "0123456789") && strings.ContainsFunc(raw, func(c rune) bool { return unicode.Is(unicode.Sc, c) })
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
	return r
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
func (r reading) has(c class) bool {
	return r.some(func(m match) bool { return m.class == c && (m.mark != '^' || r.leads(m)) })
}

func (r reading) opensWith(c class) bool {
	return r.some(func(m match) bool { return m.class == c && m.start == 0 })
}

func (r reading) some(test func(match) bool) bool { return slices.ContainsFunc(r.matches, test) }

// idle reports whether a stretch of the text holds only numbers, fillers and words of agreement.
func (r reading) idle(from, to int) bool {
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

func (r reading) leads(m match) bool { return r.idle(0, m.start) }

// wordsIn counts words, taking three characters of an unspaced script as one and leaving numbers out.
func wordsIn(text string) int {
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
