package text

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// currencies maps the signs that shops write to ISO 4217 codes. A sign that several currencies share stands for itself.
var currencies = sync.OnceValue(func() []string {
	return strings.Fields(`US$=USD CA$=CAD C$=CAD CDN$=CAD AU$=AUD A$=AUD NZ$=NZD HK$=HKD NT$=TWD S$=SGD MX$=MXN R$=BRL $ €=EUR Euro=EUR £=GBP ¥ ￥=¥
	円=JPY 元 ₩=KRW 원=KRW ₹=INR Rs. Rs ₽=RUB руб=RUB р.=RUB ₴=UAH грн=UAH ₺=TRY TL=TRY zł=PLN Kč=CZK Ft=HUF lei=RON Lei=RON лв=BGN kr Kr=kr kn=HRK
	Fr.=CHF ₪=ILS ฿=THB บาท=THB ₫=VND đ=VND Đ=VND ₱=PHP Rp=IDR RM=MYR ₦=NGN KSh=KES ₸=KZT ৳=BDT S/=PEN تومان ريال ر.س=SAR د.إ=AED جنيه=EGP
	USD EUR GBP CAD AUD NZD CHF JPY CNY RMB=CNY INR PKR BRL MXN ARS CLP COP SEK NOK DKK PLN CZK HUF RON BGN RUB UAH TRY AED SAR QAR KWD EGP ZAR
	SGD HKD TWD KRW THB VND IDR MYR PHP ILS NGN`)
})

// A label may also name money informally, in any case. That makes a price, but gives no currency code.
const informalCodes = `\p{Sc}|usd[tc]?|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|brl|mxn|sek|nok|dkk|pln|czk|huf|aed|sar|idr|vnd|btc|eth|kr`

var (
	informalBefore = Regexp(`(?i)(?:\p{Sc}|\b(?:` + informalCodes + `|r[ps]\.?|rm))$`)
	informalAfter  = Regexp(`(?i)^(?:\p{Sc}|(?:` + informalCodes + `|tl|ft|lei|euros?|dollars?|reais|pesos|credits|coins|gems)\b|zł|kč|руб|грн|[万만][円元원]|درهم|रुपये)`)
	gapAfterNumber = Regexp(`^(?:[.,]-?)?[\s\x{a0}\x{202f}]?`)
)

// Number matches an amount with any of the usual marks for thousands and decimals.
var Number = Regexp(`\d{1,3}(?:(?:,\d\d)*,\d{3}|(?:[.'’ \x{a0}\x{202f}]\d{3}))+(?:[.,]\d\d?)?\b|\d+(?:[.,]\d+)?`)

// Prices returns the start and end of each sum of money in s: a Number with a currency before or after it.
func Prices(s string) (found [][2]int) {
	const longestSign = 16
	if !strings.ContainsAny(s, "0123456789") {
		return nil
	}
	taken := 0
	for _, at := range Number().FindAllStringIndex(s, -1) {
		from := max(taken, at[0]-longestSign)
		before := strings.TrimRightFunc(s[from:at[0]], unicode.IsSpace)
		_, length := CurrencyAtEnd(before)
		if length = max(length, len(informalBefore().FindString(before))); length > 0 {
			found, taken = append(found, [2]int{from + len(before) - length, at[1]}), at[1]
			continue
		}
		sign := at[1] + len(gapAfterNumber().FindString(s[at[1]:]))
		_, length = CurrencyAtStart(s[sign:])
		end := sign + max(length, len(informalAfter().FindString(s[sign:])))
		// A sign that touches only the next number belongs to that one, as in "1 $19".
		if end > sign && (sign == at[1] || !DigitAt(s, end)) {
			found, taken = append(found, [2]int{at[0], end}), end
		}
	}
	return found
}

// CurrencyAtStart returns the currency whose sign begins s, and the sign's length.
func CurrencyAtStart(s string) (currency string, length int) {
	return longestCurrency(func(sign string) bool {
		rest, found := strings.CutPrefix(s, sign)
		return found && !oneWord(sign, rest)
	})
}

// CurrencyAtEnd returns the currency whose sign ends s, and the sign's length.
func CurrencyAtEnd(s string) (currency string, length int) {
	return longestCurrency(func(sign string) bool {
		rest, found := strings.CutSuffix(s, sign)
		return found && !oneWord(rest, sign)
	})
}

func longestCurrency(present func(sign string) bool) (currency string, length int) {
	for _, entry := range currencies() {
		if sign, code, _ := strings.Cut(entry, "="); len(sign) > length && present(sign) {
			currency, length = cmp.Or(code, strings.TrimSuffix(sign, ".")), len(sign)
		}
	}
	return currency, length
}

// oneWord reports whether two texts meet inside a Latin, Greek or Cyrillic word.
func oneWord(left, right string) bool {
	last, _ := utf8.DecodeLastRuneInString(left)
	first, _ := utf8.DecodeRuneInString(right)
	return max(last, first) < 0x530 && unicode.IsLetter(last) && unicode.IsLetter(first)
}

// Amount reads the first Number in s as a decimal with a dot. Three digits after a mark are thousands.
func Amount(s string) string {
	s = Number().FindString(s)
	whole, fraction := s, ""
	if mark := strings.LastIndexAny(s, ".,"); mark >= 0 && (len(s)-mark != 4 || s[0] == '0' || mark > 3 && !strings.ContainsAny(s[:mark], ".,' ’")) {
		whole, fraction = s[:mark], "."+s[mark+1:]
	}
	if whole = Digits(whole); whole != "" {
		whole = cmp.Or(strings.TrimLeft(whole, "0"), "0")
	}
	return whole + fraction
}
