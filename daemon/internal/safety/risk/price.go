package risk

import (
	"regexp"
	"strings"
	"sync"
)

const (
	priceNumber    = `\d(?:[\d.,]|[\s\x{a0}\x{202f}]\d)*`
	priceGap       = `[\s\x{a0}\x{202f}]?`
	currencyCodes  = `usd|eur|gbp|chf|cad|aud|nzd|jpy|cny|inr|brl|mxn|sek|nok|dkk|pln|czk|huf|aed|sar|idr|vnd|btc|eth|usdt|usdc|kr`
	currencyBefore = `\p{Sc}|\b(?:` + currencyCodes + `|r\$|us\$|rp\.?|rs\.?|rm)`
	currencyAfter  = `\p{Sc}|(?:` + currencyCodes + `|tl|ft|lei|euros?|dollars?|reais|pesos|credits|coins|gems)\b|zł|kč|руб|грн|đ(?:\PL|$)|[万만]?[円元원]|บาท|ريال|ر\.س|درهم|جنيه|रुपये`
)

var price = lazily(`(?i)(?:` + currencyBefore + `)` + priceGap + priceNumber + `|` + priceNumber + priceGap + `(?:` + currencyAfter + `)`)

// threshold ends the text before a sum that bounds an offer or a filter.
var threshold = lazily(`(?i)\b(?:over|under|above|below|from|up to|save|ab|bis|dès|desde|hasta)\s$`)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// cutPrice returns the text before the first sum of money that is neither a discount nor a threshold.
func cutPrice(text string) (string, bool) {
	if !strings.ContainsAny(text, "0123456789") {
		return "", false
	}
	for _, at := range price().FindAllStringIndex(text, 3) {
		if !strings.HasPrefix(strings.ToLower(text[at[1]:]), " off") && !threshold().MatchString(text[:at[0]]) {
			return text[:at[0]], true
		}
	}
	return "", false
}
