package gate

import (
	"slices"
	"strings"
)

// issuers are the ranges of the first four digits of payment cards, with the lengths in use.
var issuers = []struct {
	from, to          string
	shortest, longest int
}{
	{"4000", "4999", 16, 16}, // Visa
	{"5018", "5899", 16, 16}, // Mastercard, Maestro
	{"2200", "2720", 16, 16}, // Mir, Mastercard
	{"3400", "3499", 15, 15}, // American Express
	{"3700", "3799", 15, 15},
	{"3000", "3059", 14, 14}, // Diners Club
	{"3600", "3699", 14, 14},
	{"3800", "3899", 14, 14},
	{"3528", "3589", 16, 16}, // JCB
	{"6011", "6799", 16, 16}, // Discover, RuPay, Maestro
	{"6200", "6299", 16, 19}, // UnionPay
}

// groupings are the ways in which a card number is spaced out.
var groupings = [][]int{{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 6, 5}, {4, 6, 4}, {4, 4, 4, 3}}

// otherNumbers are words that mark the number after them as something else.
var otherNumbers = []string{
	"order", "invoice", "tracking", "parcel", "shipment", "ticket", "booking", "reference", "ref", "transaction", "serial", "imei", "sku", "id",
	"bestellung", "bestellnummer", "commande", "pedido", "ordine",
}

// hideCards replaces payment card numbers with their last four digits. One in ten of all numbers
// passes the Luhn check, so a number must also have an issuer's prefix, length and spacing.
func hideCards(text string) string {
	var out strings.Builder
	written := 0
	for i := 0; i+14 <= len(text); i++ {
		if !isDigit(text[i]) {
			continue
		}
		digits, end := cardAt(text, i)
		if digits != "" && standsAlone(text, i, end) && !namedOtherwise(text[max(written, i-32):i]) {
			out.WriteString(text[written:i] + "<card ending " + digits[len(digits)-4:] + ">")
			written, i = end, end
		}
		for i < len(text) && isDigit(text[i]) {
			i++
		}
	}
	if written == 0 {
		return text
	}
	return out.String() + text[written:]
}

// cardAt returns the digits of a card number that starts at start, and where it ends.
func cardAt(text string, start int) (digits string, end int) {
	var lengths, ends [5]int
	groups := 0
	for at := start; groups < len(lengths) && at < len(text) && isDigit(text[at]); groups++ {
		from := at
		for at < len(text) && isDigit(text[at]) {
			at++
		}
		lengths[groups], ends[groups] = at-from, at
		at += separatorAt(text[at:])
	}
	try := func(end int) bool {
		digits = strings.Map(keepDigit, text[start:end])
		return isCard(digits)
	}
	if lengths[0] >= 14 && try(ends[0]) {
		return digits, ends[0]
	}
	for _, grouping := range groupings {
		if n := len(grouping); slices.Equal(lengths[:n], grouping) && try(ends[n-1]) {
			return digits, ends[n-1]
		}
	}
	return "", 0
}

func separatorAt(text string) int {
	for _, separator := range []string{" ", "-", "+", "\u00a0", "\u2009", "\u202f", "\u2013"} {
		if strings.HasPrefix(text, separator) {
			return len(separator)
		}
	}
	return 0
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}

func isCard(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	for _, issuer := range issuers {
		if prefix := digits[:4]; prefix >= issuer.from && prefix <= issuer.to && len(digits) >= issuer.shortest && len(digits) <= issuer.longest {
			return sum%10 == 0
		}
	}
	return false
}

// standsAlone is false for part of a word, a path, a longer code or a decimal number.
func standsAlone(text string, start, end int) bool {
	joined := func(at, beyond int, joiners string) bool {
		return wordByteAt(text, at) || at >= 0 && at < len(text) && strings.IndexByte(joiners, text[at]) >= 0 && wordByteAt(text, beyond)
	}
	afterEscape := start >= 2 && text[start-2] == '\\'
	return (afterEscape || !joined(start-1, start-2, "./-_")) && !joined(end, end+1, ".-_")
}

func namedOtherwise(before string) bool {
	before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
	words := strings.FieldsFunc(before, func(r rune) bool { return r < 'a' || r > 'z' })
	words = slices.DeleteFunc(words, func(word string) bool { return word == "number" || word == "no" || word == "nr" || word == "is" })
	return len(words) > 0 && !strings.Contains(before, "card") && slices.Contains(otherNumbers, words[len(words)-1])
}
