package risk

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// The word lists, one file a language. All apply to every page, since pages mix and misdeclare languages.
// A line is "class: " and a list as text.ParseList reads it. A phrase matches whole words, or anywhere in a script without spaces.
//
//	stem*   any ending
//	^word   only at the start of a label, for a verb that is also a noun
//	+word   only at the start of a label that goes on to name something other than a part of the page
//	=word   only as the whole label, fillers and numbers aside
//	~word   only beside a price, in a dialog, or in a form that has been filled in
//	$word   only at either end of a label that has a price
//
// A deed's phrase overrules the excuses inside it: "open" only looks, but "open a dispute" sends.
//
//go:embed words/*.txt
var wordFiles embed.FS

// A class is a Kind, whose phrases name the deed by themselves, or one of the constants below.
type class = Kind

const (
	// Verbs and objects that name a deed in pairs.
	classEnd, classService         class = "end", "service"
	classAnnul, classArranged      class = "annul", "arranged"
	classChange, classCredential   class = "change", "credential"
	classGive, classRight          class = "give", "right"
	classClear, classRecords       class = "clear", "records"
	classTake, classPact           class = "take", "pact"
	classWork, classMachine        class = "work", "machine"
	classBegin, classBilled        class = "begin", "billed"
	classTell, classAudience       class = "tell", "audience"
	classFinish                    class = "finish"
	classPaying, classTransferring class = "paying", "transferring"
	classDeleting, classCancelling class = "deleting", "cancelling"
	classSending                   class = "sending"

	// Other words of a label.
	classAgree    class = "agree"    // OK, Yes, Save: what is around the control decides
	classNext     class = "next"     // Continue, Next: likewise, but a step is seldom the last
	classAside    class = "aside"    // Cancel, Later, Translate: what is around the control is not about it
	classLooks    class = "looks"    // opens a label that only looks or declines
	classHarmless class = "harmless" // makes any label harmless
	classTopic    class = "topic"    // makes a verb a noun, as in "Transfer history"
	classCompound class = "compound" // does so only right after a ^word, as in "Refund requests"
	classLight    class = "light"    // costs nothing to remove, such as a filter
	classPane     class = "pane"     // can be closed or cancelled at no cost, such as a menu or an upload
	classGeneral  class = "general"  // marks a title, as in "Delete your account"
	classFor      class = "for"      // puts a price on any verb, as in "Extend for $5"
	classStep     class = "step"     // Reserve, which may be the first step or the last
	classRenewal  class = "renewal"  // names a switch that keeps payments going
	classRank     class = "rank"     // Owner, Public: more than most people should have
	classFiller   class = "filler"
	classNow      class = "now"
	classBin      class = "bin"

	// What a page says around a control.
	classGrave    class = "grave"    // there is no way back
	classCharge   class = "charge"   // "your card will be charged"
	classUnpaid   class = "unpaid"   // "you won't be charged yet"
	classWallet   class = "wallet"   // "Visa ending 4242"
	classOath     class = "oath"     // "I declare that"
	classAsks     class = "asks"     // "wants access to your account"
	classSure     class = "sure"     // "Are you sure?"
	classQuestion class = "question" // ends a question that has no question mark
	classOver     class = "over"     // tells of a deed that is done
	classConsent  class = "consent"

	// The names of fields.
	classQuery                 class = "query"
	classArranges              class = "arranges" // a list that sorts or filters
	classMessage               class = "message"
	classPrivate               class = "private" // prose that goes to nobody, such as notes
	classRetype                class = "retype"  // "type the name to confirm"
	classLogin                 class = "login"   // a new address or number to sign in with
	classRole                  class = "role"
	classCard, classAmount     class = "card", "amount"
	classPayee, classRecipient class = "payee", "recipient"

	// Ids and classes.
	classDanger class = "danger"
	classWidget class = "widget" // a control with which nothing is lost, such as a search box's cross
	classTray   class = "tray"   // a part of a page in which nothing is lost, such as a cart
)

type phrase struct {
	text  string
	class class
	// mark is '^', '+', '=', '~', '$' or 0.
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
			for _, entry := range text.ParseList(list) {
				p := phrase{text: normalize(entry.Phrase), class: class(group), stem: entry.OpenEnd}
				if strings.ContainsAny(entry.Phrase[:1], "^+=~$") {
					p.mark = entry.Phrase[0]
				}
				first, _ := utf8.DecodeRuneInString(p.text)
				index[first] = append(index[first], p)
			}
		}
	}
	return index
})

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

// reading is a text with the phrases found in it.
type reading struct {
	text    string
	matches []match
	// beforePrice is the length of the text before its first price, if it is priced.
	beforePrice      int
	priced, question bool
}

// maxRead bounds the work on one text. What a dialog is about comes first in it.
const maxRead = 1500

func read(raw string) reading {
	raw = raw[:min(len(raw), maxRead)]
	r := reading{text: normalize(raw)}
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

// threshold ends the text before a sum that bounds an offer or a filter.
var threshold = text.Regexp(`(?i)\b(?:over|under|above|below|from|up to|save|ab|bis|dès|desde|hasta)\s$`)

// cutPrice returns the text before the first sum of money that is neither a discount nor a threshold.
func cutPrice(s string) (string, bool) {
	for _, at := range text.Prices(s) {
		if !strings.HasPrefix(strings.ToLower(s[at[1]:]), " off") && !threshold().MatchString(s[:at[0]]) {
			return s[:at[0]], true
		}
	}
	return "", false
}

func (r reading) overruled(m match) bool {
	return slices.Contains([]class{classLooks, classHarmless, classTopic, classLight}, m.class) && r.some(func(deed match) bool {
		around := deed.start <= m.start && m.end <= deed.end && deed.end-deed.start > m.end-m.start
		return around && deed.mark != '$' && (slices.Contains(kinds, deed.class) || deed.class == classRecords)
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
func (r reading) has(c class) bool {
	return r.some(func(m match) bool { return m.class == c && r.placed(m) })
}

func (r reading) placed(m match) bool {
	return m.mark != '^' && m.mark != '=' || r.leads(m) && (m.mark == '^' || r.idle(m.end, len(r.text)))
}

func (r reading) opensWith(c class) bool {
	return r.some(func(m match) bool { return m.class == c && m.start == 0 && r.placed(m) })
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
