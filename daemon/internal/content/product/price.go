package product

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// price is an amount of money on the page or in its markup.
type price struct {
	amount, currency string
	// written is the number as the page has it.
	written string
	// score weighs the evidence that this is what the product costs now. Above zero it is plausible.
	score float64
	// former is true for a price that is struck out or called the old one.
	former bool
	// start and end are its place in the flatText.
	start, end int
}

var (
	priceNames     = dom.NewNameList("*price*, *preis*, prix, prezzo, precio, preço, prijs, pris, cena, fiyat, amount, cost, money")
	currentNames   = dom.NewNameList("*current*, sale, *saleprice*, *ourprice*, *dealprice*, special, final, now, actual, new, offer, selling, main, buybox, promo, discounted, reduced")
	formerNames    = dom.NewNameList("old, *oldprice*, was, *strike*, *listprice*, list, rrp, msrp, mrp, uvp, original, compare, before, previous, crossed, through, barred, barre, scratched, slashed, cut")
	otherNames     = dom.NewNameList("ship*, deliver*, save, saving*, savings, install*, parcel*, month*, financ*, unit, ppu, tax, vat, fee, coupon, cart, basket, total, subtotal, points")
	formerLabel    = text.Regexp(`(?i)(^|\PL)(was|list price|regular price|rrp|msrp|m\.?r\.?p|uvp|statt|previous|original|originally|compare at|antes|avant|au lieu de|conseillé|consigliato|listino|precedente|recomendado|pvpr?|de:|原價|原价|定價|市價|定価|参考価格)(\PL[^\d]{0,16})?$`)
	otherLabel     = text.Regexp(`(?i)(^|\PL)(save|savings?|shipping|delivery|postage|over|above|under|up to|spend|sparen|ersparnis|versand\pL*|lieferung|[ée]conomi\pL+|livraison|dès|risparmi\pL*|spedizione|ahorr\pL+|envío|frete|portes|superior\pL*|total|subtotal|cashback|deposit|transport|livrare|dostaw\pL+|verzend\pL+|frakt|kargo|доставка|משלוח|شحن|배송비|運費|运费|送料|滿|满|省)(\PL[^\d]{0,14})?$|(\+|[-−]|\d ?x( de)?)$`)
	otherUnit      = text.Regexp(`(?i)^[ *]*(/ ?(\d+ ?)?(kg|g|l|ml|oz|fl|lb|count|unit|mo|m[eêo]s|mois|monat|month|stück)|(per|a|pro|par|al|por) (month|monat|mois|mes|mês|kg|lit)|off\b|shipping|delivery|versand|de (livraison|réduction|descuento|desconto)|di (spedizione|sconto)|rabatt|gutschein|discount|coupon|or more|gift)`)
	centsAfterSign = text.Regexp(`^\d\d($|[^\d.,])`)
	priceLabel     = text.Regexp(`(?i)(price|preis|prix|prezzo|precio|preço|prijs|pris|cena|цена|now|only|por|價|价|価格|가격)\PL{0,4}$`)
)

// prices returns every amount of money that the page shows, each with its score.
// summary is the page's title and description, which often quote the price.
func (l *flatText) prices(summary string) (found []price) {
	quoted := text.Number().FindAllString(summary, -1)
	taken := 0
	for _, at := range text.Number().FindAllStringIndex(l.text, 20_000) {
		p := price{written: l.text[at[0]:at[1]]}
		p.currency, p.start, p.end = l.signBeside(at[0], at[1], taken)
		// Some countries put the sign in the place of the decimal mark: 12€99.
		if after := centsAfterSign().FindString(l.text[p.end:min(p.end+3, len(l.text))]); after != "" && p.end > at[1] && !hasCents().MatchString(p.written) {
			p.written, p.end = p.written+","+after[:2], p.end+2
		}
		holder := l.holder(p.start, p.end)
		if p.amount = text.Amount(p.written); at[0] < taken || valueOf(p.amount) == 0 || p.currency == "" && !l.isBarePrice(holder, p.written) {
			continue
		}
		taken = p.end
		l.score(&p, holder)
		if len(p.written) > 2 && slices.Contains(quoted, p.written) {
			p.score += 2
		}
		if found = append(found, p); len(found) > 1 {
			markHigher(&found[len(found)-2], &found[len(found)-1])
		}
	}
	return found
}

// markHigher takes the higher of two prices that stand side by side for the old one, if nothing else tells them apart.
func markHigher(a, b *price) {
	if b.start-a.end > 1 || a.former || b.former || math.Abs(a.score-b.score) > 2 {
		return
	}
	if valueOf(a.amount) < valueOf(b.amount) {
		a, b = b, a
	}
	if high, low := valueOf(a.amount), valueOf(b.amount); high > low && high < 4*low {
		a.former, a.score = true, a.score-3
	}
}

// signBeside finds the currency's sign before or after a number, and widens the stretch to take it in.
// The text before taken belongs to an earlier price.
func (l *flatText) signBeside(start, end, taken int) (currency string, from, to int) {
	const reach = 16
	from = max(start-reach, min(taken, start))
	before := strings.TrimRight(l.text[from:start], " \n")
	if currency, length := text.CurrencyAtEnd(before); currency != "" {
		return currency, from + len(before) - length, end
	}
	to = min(end+reach, len(l.text))
	after := strings.TrimLeft(l.text[end:to], " \n,.-–—")
	currency, length := text.CurrencyAtStart(after)
	sign := to - len(after)
	// A sign between two numbers belongs to the one that it touches or shares its element with.
	if next := strings.TrimLeft(after[length:], " "); currency != "" && text.DigitAt(next, 0) {
		touchesNext := sign > end && len(next) == len(after)-length
		if home := l.nodeAt(sign); home == l.nodeAt(to-len(next)) && (touchesNext || home != l.nodeAt(end-1)) {
			currency = ""
		}
	}
	if currency == "" {
		return "", start, end
	}
	return currency, start, sign + length
}

// isBarePrice recognises a price whose currency is a picture, or is drawn by a style sheet.
func (l *flatText) isBarePrice(holder *html.Node, written string) bool {
	return l.sizes[holder].Total <= len(written)+2 && !strings.ContainsAny(dom.Line(holder), "%()x") && (priceNames.On(holder) || priceNames.On(holder.Parent))
}

func (l *flatText) score(p *price, holder *html.Node) {
	start, end := p.start, p.end
	// near holds the names of the small elements around the amount, and own those that wrap little else.
	var near, own []string
	for n, depth := holder, 0; n != nil && depth < 5 && l.sizes[n].Total < 200; n, depth = n.Parent, depth+1 {
		if near = append(near, dom.Names(n)...); l.sizes[n].Total < 2*(end-start)+8 && len(text.Number().FindAllString(dom.Line(n), 3)) < 3 {
			own = append(own, dom.Names(n)...)
		}
	}
	before, after := l.around(start, end)
	struck := dom.Closest(l.holder(end-1, end), dom.Tagged("s", "del")) != nil || dom.Closest(holder, dom.Tagged("s", "del")) != nil
	p.former = struck || formerNames.Matches(own...) && !currentNames.Matches(own...) || formerLabel().MatchString(before)
	p.score = 3.5 - math.Log2(1+l.distance(start)/250)
	for _, evidence := range []struct {
		holds  bool
		weight float64
	}{
		{priceNames.Matches(near...), 2},
		{priceNames.Matches(own...), 1},
		{currentNames.Matches(own...), 1},
		{priceLabel().MatchString(before), 1},
		{p.currency == "", -1.5},
		{p.former, -6},
		{otherNames.Matches(own...), -2.5},
		{otherLabel().MatchString(before) || otherUnit().MatchString(after), -4},
		{l.sizes[holder].Total > 60, -2},
		{dom.Closest(holder, func(n *html.Node) bool { return dom.Is(n, "a") && dom.Attr(n, "href") != "" }) != nil, -2},
		{l.isAside(holder), -5},
	} {
		if evidence.holds {
			p.score += evidence.weight
		}
	}
	p.score += min(max(float64(largestFont(holder)-16)/6, -0.5), 2)
}

func largestFont(holder *html.Node) (size int) {
	for _, n := range append(dom.All(holder, func(n *html.Node) bool { return dom.HasAttr(n, dom.FontSizeAttr) }), holder) {
		own, _ := strconv.Atoi(dom.Attr(n, dom.FontSizeAttr))
		size = max(size, own)
	}
	return cmp.Or(size, 16)
}

// choosePrice prefers the prices in the markup, unless the page plainly shows another as the current one.
func choosePrice(declared, shown []price) price {
	shown = slices.Clone(shown)
	slices.SortStableFunc(shown, func(a, b price) int { return cmp.Compare(b.score, a.score) })
	var best price
	if len(shown) > 0 && shown[0].score > plausible {
		best = shown[0]
	}
	for _, seen := range shown {
		for _, d := range declared {
			if seen.score > best.score-4 && !seen.former && d.agrees(seen) {
				return price{amount: seen.amount, currency: cmp.Or(d.currency, seen.currency)}
			}
		}
	}
	if len(declared) == 0 || best.score > convincing {
		return best
	}
	return declared[0]
}

// The scores at which a shown price is taken: when the markup has none, and against the markup's.
const (
	plausible  = 0
	convincing = 5
)

// agrees allows for markup that writes its price as the page does, or in cents.
func (p price) agrees(seen price) bool {
	value := valueOf(seen.amount)
	return valueOf(p.amount) == value || valueOf(text.Amount(p.written)) == value || math.Abs(valueOf(p.amount)-value*100) < 0.01
}

var plainDecimal = text.Regexp(`^(0|[1-9]\d*)(\.\d+)?$`)

// declaredAmount reads a price from markup, where a lone dot is meant to be the decimal mark.
func declaredAmount(s string) string {
	if s = strings.TrimSpace(s); !plainDecimal().MatchString(s) {
		return text.Amount(s)
	}
	return s
}

func valueOf(amount string) float64 {
	value, _ := strconv.ParseFloat(amount, 64)
	return value
}
