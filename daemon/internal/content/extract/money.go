package extract

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// currencies maps the signs that shops write to ISO 4217 codes. A sign that several currencies share stands for itself.
const currencies = `US$=USD CA$=CAD C$=CAD CDN$=CAD AU$=AUD A$=AUD NZ$=NZD HK$=HKD NT$=TWD S$=SGD MX$=MXN R$=BRL $ €=EUR Euro=EUR £=GBP ¥ ￥=¥
	円=JPY 元 ₩=KRW 원=KRW ₹=INR Rs. Rs ₽=RUB руб=RUB р.=RUB ₴=UAH грн=UAH ₺=TRY TL=TRY zł=PLN Kč=CZK Ft=HUF lei=RON Lei=RON лв=BGN kr Kr=kr kn=HRK
	Fr.=CHF ₪=ILS ฿=THB บาท=THB ₫=VND đ=VND ₱=PHP Rp=IDR RM=MYR ₦=NGN KSh=KES ₸=KZT ৳=BDT S/=PEN تومان ريال ر.س=SAR د.إ=AED جنيه=EGP
	USD EUR GBP CAD AUD NZD CHF JPY CNY RMB=CNY INR PKR BRL MXN ARS CLP COP SEK NOK DKK PLN CZK HUF RON BGN RUB UAH TRY AED SAR QAR KWD EGP ZAR
	SGD HKD TWD KRW THB VND IDR MYR PHP ILS NGN`

// currencyAt returns the currency whose sign begins the text or, with atEnd, ends it, and the sign's length.
func currencyAt(text string, atEnd bool) (currency string, length int) {
	for _, entry := range currencyTerms() {
		sign, code, _ := strings.Cut(entry, "=")
		rest, found := strings.CutPrefix(text, sign)
		edge, _ := utf8.DecodeLastRuneInString(sign)
		beside, _ := utf8.DecodeRuneInString(rest)
		if atEnd {
			rest, found = strings.CutSuffix(text, sign)
			edge, _ = utf8.DecodeRuneInString(sign)
			beside, _ = utf8.DecodeLastRuneInString(rest)
		}
		partOfWord := edge < 0x530 && unicode.IsLetter(edge) && unicode.IsLetter(beside) && beside < 0x530
		if found && !partOfWord && len(sign) > length {
			currency, length = cmp.Or(code, strings.TrimSuffix(sign, ".")), len(sign)
		}
	}
	return currency, length
}

var currencyTerms = terms(currencies)

// number matches an amount with any of the usual marks for thousands and decimals.
var number = pattern(`\d{1,3}(?:(?:,\d\d)*,\d{3}|(?:[.'’ ]\d{3}))+(?:[.,]\d\d?)?\b|\d+(?:[.,]\d+)?`)

// shownAmount reads a number as people write prices, where three digits after a mark are thousands.
func shownAmount(text string) string {
	text = number().FindString(text)
	whole, fraction := text, ""
	if mark := strings.LastIndexAny(text, ".,"); mark >= 0 && (len(text)-mark != 4 || text[0] == '0' || mark > 3 && !strings.ContainsAny(text[:mark], ".,' ’")) {
		whole, fraction = text[:mark], "."+text[mark+1:]
	}
	whole = strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, whole)
	if whole != "" {
		whole = cmp.Or(strings.TrimLeft(whole, "0"), "0")
	}
	return whole + fraction
}

var plainDecimal = pattern(`^(0|[1-9]\d*)(\.\d+)?$`)

// declaredAmount reads a price from markup, where a lone dot is meant to be the decimal mark.
func declaredAmount(text string) string {
	if text = strings.TrimSpace(text); !plainDecimal().MatchString(text) {
		return shownAmount(text)
	}
	return text
}

func valueOf(amount string) float64 {
	value, _ := strconv.ParseFloat(amount, 64)
	return value
}
