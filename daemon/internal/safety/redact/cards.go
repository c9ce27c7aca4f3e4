package redact

import (
	"slices"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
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

// otherNumbers are words that mark the number after them as something other than a card.
var otherNumbers = text.NewList(`order, invoice, tracking, parcel, shipment, ticket, booking, reference, ref, transaction, serial, imei, sku, id,
	consignment, waybill, confirmation, receipt, barcode, ean, gtin, iban, bestell*, auftrag*, rechnung*, sendung*, commande, facture, suivi,
	pedido, factura, seguimiento, ordine`)

// ibanStart is the part of an IBAN before a group of its digits.
var ibanStart = text.Regexp(`\b[A-Z]{2}\d{2}([ \x{a0}][A-Z\d]{4})*[ \x{a0}]$`)

// maxOtherNumbers bounds a numberSet, which forgets its oldest.
const maxOtherNumbers = 5000

type numberSet struct {
	mu     sync.Mutex
	digits []string
}

func (n *numberSet) add(numbers []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, digits := range numbers[:min(len(numbers), maxOtherNumbers)] {
		if !slices.Contains(n.digits, digits) {
			n.digits = append(n.digits, digits)
		}
	}
	n.digits = n.digits[max(0, len(n.digits)-maxOtherNumbers):]
}

func (n *numberSet) has(digits string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Contains(n.digits, digits)
}

// hideCards replaces payment card numbers with their last four digits. One in ten of all numbers
// passes the Luhn check, so a number must also have an issuer's prefix, length and spacing.
// isOther, which may be nil, knows numbers that are not cards, unless the words before them say so.
func hideCards(s string, isOther func(digits string) bool) string {
	var out strings.Builder
	written := 0
	for i := 0; i+14 <= len(s); i++ {
		if !text.DigitAt(s, i) {
			continue
		}
		digits, end := cardAt(s, i)
		if digits != "" && standsAlone(s, i, end) && !isOtherNumber(s[max(written, i-48):i], isOther != nil && isOther(digits)) {
			out.WriteString(s[written:i] + "<card ending " + digits[len(digits)-4:] + ">")
			written, i = end, end
		}
		for text.DigitAt(s, i) {
			i++
		}
	}
	if written == 0 {
		return s
	}
	return out.String() + s[written:]
}

// cardAt returns the digits of a card number that starts at start, and where it ends.
func cardAt(s string, start int) (digits string, end int) {
	var lengths, ends [5]int
	groups := 0
	for at := start; groups < len(lengths) && text.DigitAt(s, at); groups++ {
		from := at
		for text.DigitAt(s, at) {
			at++
		}
		lengths[groups], ends[groups] = at-from, at
		at += separatorAt(s[at:])
	}
	try := func(end int) bool {
		digits = text.Digits(s[start:end])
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

func separatorAt(s string) int {
	for _, separator := range []string{" ", "-", "+", "\u00a0", "\u2009", "\u202f", "\u2013"} {
		if strings.HasPrefix(s, separator) {
			return len(separator)
		}
	}
	return 0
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
func standsAlone(s string, start, end int) bool {
	joined := func(at, beyond int, joiners string) bool {
		return text.AlphanumericAt(s, at) || at >= 0 && at < len(s) && strings.IndexByte(joiners, s[at]) >= 0 && text.AlphanumericAt(s, beyond)
	}
	afterEscape := start >= 2 && s[start-2] == '\\'
	return (afterEscape || !joined(start-1, start-2, "./-_")) && !joined(end, end+1, ".-_")
}

// isOtherNumber judges a number by the text before it on its line, and else by what is known of it.
func isOtherNumber(before string, known bool) bool {
	before = before[strings.LastIndexByte(before, '\n')+1:]
	if ibanStart().MatchString(before) {
		return true
	}
	if strings.Contains(strings.ToLower(before[max(0, len(before)-32):]), "card") {
		return false
	}
	words := slices.DeleteFunc(text.NameWords(before), func(word string) bool {
		return slices.Contains([]string{"number", "num", "no", "nr", "code", "is"}, word)
	})
	return known || len(words) > 0 && otherNumbers.Matches(words[len(words)-1])
}
