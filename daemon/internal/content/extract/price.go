package extract

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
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
	// start and end are its place in the layout's text.
	start, end int
}

var (
	priceNames     = terms("*price *preis prix prezzo precio preco preço prijs pris cena fiyat amount cost money")
	currentNames   = terms("*current sale *saleprice *ourprice *dealprice special final now actual new offer selling main buybox promo discounted reduced")
	formerNames    = terms("old *oldprice was *strike *listprice list rrp msrp mrp uvp original compare before previous crossed through barred barre scratched slashed cut")
	otherNames     = terms("ship* deliver* save saving* savings install* parcel* month* financ* unit ppu tax vat fee coupon cart basket total subtotal points")
	formerLabel    = pattern(`(?i)(^|\PL)(was|list price|regular price|rrp|msrp|m\.?r\.?p|uvp|statt|previous|original|originally|compare at|antes|avant|au lieu de|conseillé|consigliato|listino|precedente|recomendado|pvpr?|de:|原價|原价|定價|市價|定価|参考価格)(\PL[^\d]{0,16})?$`)
	otherLabel     = pattern(`(?i)(^|\PL)(save|savings?|shipping|delivery|postage|over|above|under|up to|spend|sparen|ersparnis|versand\pL*|lieferung|[ée]conomi\pL+|livraison|dès|risparmi\pL*|spedizione|ahorr\pL+|envío|frete|portes|superior\pL*|total|subtotal|cashback|deposit|transport|livrare|dostaw\pL+|verzend\pL+|frakt|kargo|доставка|משלוח|شحن|배송비|運費|运费|送料|滿|满|省)(\PL[^\d]{0,14})?$|(\+|[-−]|\d ?x( de)?)$`)
	otherUnit      = pattern(`(?i)^[ *]*(/ ?(\d+ ?)?(kg|g|l|ml|oz|fl|lb|count|unit|mo|m[eêo]s|mois|monat|month|stück)|(per|a|pro|par|al|por) (month|monat|mois|mes|mês|kg|lit)|off\b|shipping|delivery|versand|de (livraison|réduction|descuento|desconto)|di (spedizione|sconto)|rabatt|gutschein|discount|coupon|or more|gift)`)
	centsAfterSign = pattern(`^\d\d($|[^\d.,])`)
	priceLabel     = pattern(`(?i)(price|preis|prix|prezzo|precio|preço|prijs|pris|cena|цена|now|only|por|價|价|価格|가격)\PL{0,4}$`)
)

// prices returns every amount of money that the page shows, each with its score.
// summary is the page's title and description, which often quote the price.
func (l *layout) prices(summary string) (found []price) {
	quoted := number().FindAllString(summary, -1)
	taken := 0
	for _, at := range number().FindAllStringIndex(l.text, 20_000) {
		p := price{written: l.text[at[0]:at[1]]}
		p.currency, p.start, p.end = l.signBeside(at[0], at[1], taken)
		// Some countries put the sign in the place of the decimal mark: 12€99.
		if after := centsAfterSign().FindString(l.text[p.end:min(p.end+3, len(l.text))]); after != "" && p.end > at[1] && !hasCents().MatchString(p.written) {
			p.written, p.end = p.written+","+after[:2], p.end+2
		}
		holder := l.holder(p.start, p.end)
		if p.amount = shownAmount(p.written); at[0] < taken || valueOf(p.amount) == 0 || p.currency == "" && !l.isBarePrice(holder, p.written) {
			continue
		}
		taken = p.end
		l.judge(&p, holder)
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
func (l *layout) signBeside(start, end, taken int) (currency string, from, to int) {
	const reach = 16
	from = max(start-reach, min(taken, start))
	before := strings.TrimRight(l.text[from:start], " \n")
	if currency, length := currencyAt(before, true); currency != "" {
		return currency, from + len(before) - length, end
	}
	to = min(end+reach, len(l.text))
	after := strings.TrimLeft(l.text[end:to], " \n,.-–—")
	currency, length := currencyAt(after, false)
	sign := to - len(after)
	// A sign between two numbers belongs to the one that it touches or shares its element with.
	if next := strings.TrimLeft(after[length:], " "); currency != "" && next != "" && isDigit(next[0]) {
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
func (l *layout) isBarePrice(holder *html.Node, written string) bool {
	return l.masses[holder].text <= len(written)+2 && !strings.ContainsAny(line(holder), "%()x") && (priceNames.names(holder) || priceNames.names(holder.Parent))
}

func (l *layout) judge(p *price, holder *html.Node) {
	start, end := p.start, p.end
	// near holds the names of the small elements around the amount, and own those that wrap little else.
	var near, own []string
	for n, depth := holder, 0; n != nil && depth < 5 && l.masses[n].text < 200; n, depth = n.Parent, depth+1 {
		if near = append(near, names(n)...); l.masses[n].text < 2*(end-start)+8 && len(number().FindAllString(line(n), 3)) < 3 {
			own = append(own, names(n)...)
		}
	}
	before, after := l.around(start, end)
	struck := closest(l.holder(end-1, end), tagged("s", "del")) != nil || closest(holder, tagged("s", "del")) != nil
	p.former = struck || formerNames.in(own) && !currentNames.in(own) || formerLabel().MatchString(before)
	p.score = 3.5 - math.Log2(1+l.distance(start)/250)
	for _, evidence := range []struct {
		holds  bool
		weight float64
	}{
		{priceNames.in(near), 2},
		{priceNames.in(own), 1},
		{currentNames.in(own), 1},
		{priceLabel().MatchString(before), 1},
		{p.currency == "", -1.5},
		{p.former, -6},
		{otherNames.in(own), -2.5},
		{otherLabel().MatchString(before) || otherUnit().MatchString(after), -4},
		{l.masses[holder].text > 60, -2},
		{closest(holder, func(n *html.Node) bool { return is(n, "a") && attr(n, "href") != "" }) != nil, -2},
		{l.isAside(holder), -5},
	} {
		if evidence.holds {
			p.score += evidence.weight
		}
	}
	p.score += min(max(float64(largestFont(holder)-16)/6, -0.5), 2)
}

func largestFont(holder *html.Node) (size int) {
	for _, n := range append(all(holder, func(n *html.Node) bool { return hasAttr(n, markSize) }), holder) {
		own, _ := strconv.Atoi(attr(n, markSize))
		size = max(size, own)
	}
	return cmp.Or(size, 16)
}

// choosePrice lets the markup's prices stand unless the page plainly shows another as the current one.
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
	return valueOf(p.amount) == value || valueOf(shownAmount(p.written)) == value || math.Abs(valueOf(p.amount)-value*100) < 0.01
}
