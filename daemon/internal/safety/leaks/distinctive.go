package leaks

// What counts as distinctive in text that was read.

import (
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

const (
	// A passage is remembered at every passageStride words, and looked for at every word.
	passageWords, passageStride = 10, 3
	// A code longer than codeEnd is remembered by its two ends, and an address by its first longestPiece bytes.
	shortestPiece, codeEnd, longestPiece = 4, 16, 32
	// cueReach is how many words from a cue a short code may stand.
	cueReach = 8
)

var (
	// cues are the starts of words that announce a code. Without one, a short code cannot be told from a year or a model's name.
	cues = []string{"passcode", "passw", "code", "kode", "codice", "código", "kod", "код", "pin", "otp", "token", "secret", "key", "码", "碼"}
	// Street words come after the name ("12 Elm Street"), before it ("12 rue Cler"), or end it ("Hauptstraße 12").
	streetAfter   = []string{"street", "st", "road", "rd", "avenue", "ave", "lane", "ln", "drive", "dr", "boulevard", "blvd", "way", "court", "ct", "place", "pl", "terrace", "close", "square", "crescent", "parkway", "highway"}
	streetBefore  = []string{"rue", "avenue", "boulevard", "chemin", "via", "viale", "calle", "avenida", "rua", "ul", "ул"}
	streetEndings = []string{"straße", "strasse", "weg", "gasse", "allee", "platz", "straat", "laan", "gatan", "vägen", "vej", "gade", "katu"}

	date = text.Regexp(`^(?:(?:19|20)\d\d(?:[01]\d[0-3]\d(?:t?\d{2,6})?|(?:19|20)?\d\d)|[0-3]?\d[0-3]?\d(?:19|20)\d\d)$`)
)

// eachDistinctive visits the pieces of a text that are worth remembering.
func eachDistinctive(s string, visit func(Kind, string)) {
	words := splitWords(s)
	for i := 0; i < len(words); i += passageStride {
		if passage := passageAt(words[i:]); passage != "" {
			visit(Passage, passage)
		}
	}
	for i := 0; i < len(words); {
		run := codeRun(words[i:])
		visitCodes(words, i, i+run, visit)
		i += max(run, 1)
	}
	for i, w := range words {
		if w.gap == "@" && i > 0 {
			visitAddress(MailAddress, mailAround(words, i), visit)
		}
		if w.digits > 0 && len(w.raw) <= 5 {
			visitAddress(StreetAddress, streetAround(words, i), visit)
		}
	}
	for rest := s; strings.Contains(rest, "http"); {
		rest = rest[strings.Index(rest, "http"):]
		end := strings.IndexAny(rest+" ", " \t\r\n\"<>`")
		visit(link, linkPiece(rest[:end]))
		rest = rest[end:]
	}
}

// linkPiece drops what a sentence or Markdown puts after an address.
func linkPiece(address string) string { return strings.TrimRight(address, `.,;:!?)]'/\`) }

func visitAddress(kind Kind, words []word, visit func(Kind, string)) {
	if piece := joined(words); len(piece) >= shortestPiece {
		visit(kind, piece[:min(len(piece), longestPiece)])
	}
}

// codeRun counts the words at the start that may be the groups of one code, as in "K7Q2-99XD" or "3704 0044 0532".
func codeRun(words []word) int {
	for i, w := range words {
		fits := w.digits > 0 || w.isInCapitals()
		if i > 0 {
			last := words[i-1]
			spaced := (w.gap == " " || w.gap == "\u00a0") && w.digits > 0 && last.digits > 0 && len(w.raw) <= 6 && len(last.raw) <= 6
			fits = fits && (w.gap == "-" || w.gap == "_" || spaced)
		}
		if !fits {
			return i
		}
	}
	return len(words)
}

// visitCodes visits words[from:to] as one code, and each of them as a code by itself.
func visitCodes(words []word, from, to int, visit func(Kind, string)) {
	try := func(from, to int) {
		hasCue := func() bool {
			return slices.ContainsFunc(words[max(0, from-cueReach):min(len(words), to+cueReach/2)], isCue)
		}
		if piece := joined(words[from:to]); isCode(piece, to-from, hasCue) {
			visit(Code, piece[:min(len(piece), codeEnd)])
			visit(Code, piece[max(0, len(piece)-codeEnd):])
		}
	}
	if to-from > 1 {
		try(from, to)
	}
	for i := from; i < to; i++ {
		// A short group of a longer code says nothing by itself.
		if to-from == 1 || len(words[i].raw) >= 6 {
			try(i, i+1)
		}
	}
	if from == to && isScrambled(words[from].raw) {
		visit(Code, words[from].lower[:min(len(words[from].lower), codeEnd)])
	}
}

func isCue(w word) bool {
	return slices.ContainsFunc(cues, func(cue string) bool { return w.lower == cue || len(cue) > 3 && strings.HasPrefix(w.lower, cue) })
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// isCode leaves out years, dates, round sums and names such as "iphone15pro", which an ordinary search may hold.
func isCode(piece string, groups int, hasCue func() bool) bool {
	digits, switches := 0, 0
	for i := range len(piece) {
		if isDigit(piece[i]) {
			digits++
		}
		if i > 0 && isDigit(piece[i]) != isDigit(piece[i-1]) {
			switches++
		}
	}
	isNumber := digits == len(piece)
	isYear := len(piece) == 4 && (strings.HasPrefix(piece, "19") || strings.HasPrefix(piece, "20"))
	switch {
	case len(piece) < shortestPiece, isNumber && (isYear || strings.HasSuffix(piece, "000") && digits < 10):
		return false
	case digits == 0:
		return groups > 1 && len(piece) >= 8 && hasCue()
	case groups > 1 && date().MatchString(piece):
		return false
	case isNumber:
		return digits >= 6 || hasCue()
	}
	return digits >= 7 || switches >= 4 || switches >= 2 && len(piece) >= codeEnd || len(piece) >= 6 && hasCue()
}

// isScrambled reports a long key of letters alone, by how often its case changes.
func isScrambled(raw string) bool {
	if len(raw) < codeEnd {
		return false
	}
	capitals := 0
	for i := range len(raw) {
		if raw[i] >= 'A' && raw[i] <= 'Z' {
			capitals++
		}
	}
	return capitals*3 > len(raw) && capitals < len(raw)
}

// mailAround returns the words of the e-mail address whose domain starts at words[at].
func mailAround(words []word, at int) []word {
	const mostWords = 8
	joins := func(w word) bool { return len(w.gap) == 1 && strings.Contains(".-_+", w.gap) }
	from, to := at-1, at+1
	for from > 0 && at-from < mostWords && joins(words[from]) {
		from--
	}
	for to < len(words) && to-at < mostWords && joins(words[to]) {
		to++
	}
	if to == at+1 {
		return nil
	}
	return words[from:to]
}

// streetAround returns the words of the street address whose number is words[at], if it is one.
func streetAround(words []word, at int) []word {
	if at > 0 && slices.ContainsFunc(streetEndings, func(ending string) bool { return strings.HasSuffix(words[at-1].lower, ending) }) {
		return words[at-1 : at+1]
	}
	const longestName = 4
	for i := at + 1; i < len(words) && i <= at+longestName; i++ {
		switch w := words[i]; {
		case i == at+1 && slices.Contains(streetBefore, w.lower):
			return words[at:min(len(words), i+3)]
		case i > at+1 && slices.Contains(streetAfter, w.lower) && w.isCapitalised():
			return words[at : i+1]
		case !w.isCapitalised() && w.digits == 0:
			i += longestName
		}
	}
	for i := at - 2; i >= 0 && i >= at-longestName; i-- {
		if slices.Contains(streetBefore, words[i].lower) && words[i].isCapitalised() && words[at-1].isCapitalised() {
			return words[i : at+1]
		}
	}
	return nil
}
