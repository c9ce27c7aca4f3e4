package extract

import (
	"strings"

	"golang.org/x/net/html"
)

// The values of Product.Availability.
const (
	InStock    = "InStock"
	OutOfStock = "OutOfStock"
)

var (
	declaredOut = terms("outofstock soldout discontinued oos unavailable notavailable")
	declaredIn  = terms("instock* limitedavailability onlineonly instoreonly preorder presale backorder madetoorder available*")
	soldOut     = pattern(`(?im)^[^\pL\n]*(\pL+[ :,]+){0,4}(out of stock|not in stock|sold out|(currently|temporarily) (unavailable|not available)|no longer available|(ad|listing) has (expired|ended)|ausverkauft|nicht (mehr )?(verfügbar|lieferbar|auf lager|vorrätig)|rupture de stock|pas en stock|épuisé|indisponible|n'est plus disponible|non (è più )?disponibile|esaurito|agotado|sin stock|no disponible|esgotado|indisponível|uitverkocht|niet (meer )?(leverbaar|op voorraad)|niedostępny|slutsåld|slut i lager|udsolgt|utsolgt|loppuunmyyty|vyprodáno|tükendi|stokta yok|нет в наличии|немає в наявності|hết hàng|stok habis)[^\pL\n]*$|^.{0,8}(在庫切れ|売り切れ|缺貨|缺货|售完|售罄|품절).{0,4}$|^sold$`)
	onSale      = pattern(`(?im)^[^\pL\n]*(\S+ ){0,3}(in stock|auf lager|lieferbar|en stock|em estoque|op voorraad|в наличии|在庫あり)[^\n]{0,20}$`)
	buyButton   = pattern(`(?i)add to (your |my )?(shopping )?(cart|bag|basket|trolley)|buy (it )?now|in den (warenkorb|einkaufswagen)|ajouter au panier|aggiungi al carrello|añadir a(l carrito| la cesta)|agregar al carrito|adicionar ao carrinho|(?m:^comprar( agora| ahora)?$)|in winkelwagen|do koszyka|lägg i varukorg|lisää ostoskoriin|sepete ekle|в корзину|カートに入れる|加入購物車|加入购物车|장바구니 담기`)
)

// availability believes the markup, unless that says sold out while the page only offers to sell.
// Without markup, the statement nearest to the product's name decides.
func availability(offers []item, tags metaTags, view *layout) string {
	declared := ""
	for _, offer := range append(offers, item{"availability": tags.get("product:availability", "og:availability")}) {
		switch state := strings.Join(words(localName(offer.text("availability"))), ""); {
		case declaredIn.has(state):
			return InStock
		case declaredOut.has(state):
			declared = OutOfStock
		}
	}
	const reach = 6000
	out, in := view.nearest(soldOut().FindAllStringIndex(view.window(reach))), view.nearest(onSale().FindAllStringIndex(view.window(reach)))
	canBuy := view.buyAt >= 0 && closest(view.nodeAt(view.buyAt), isDisabled) == nil
	switch {
	case declared == OutOfStock && (!canBuy || out < reach):
		return OutOfStock
	case out < reach && out <= in && (!canBuy || out < float64(view.buyAt-view.nameAt)):
		return OutOfStock
	case in < reach || canBuy:
		return InStock
	}
	return ""
}

func isDisabled(n *html.Node) bool { return hasAttr(n, "disabled") || disabledNames.names(n) }

var disabledNames = terms("disabled inactive unavailable soldout")

var variantNames = terms("size sizes swatch* variant* variation* option options store stores pickup")

// window returns the arguments of a search of the text up to some way past the product's name.
func (l *layout) window(reach int) (string, int) {
	return l.text[:min(l.nameAt+reach, len(l.text))], -1
}

// nearest returns the distance of the nearest match that speaks of the product as a whole.
func (l *layout) nearest(matches [][]int) float64 {
	least := 1e9
	for _, at := range matches {
		holder := l.holder(at[0], at[1])
		aboutVariant := closest(holder, func(n *html.Node) bool { return l.masses[n].text < 300 && variantNames.names(n) }) != nil
		if !aboutVariant && !l.isAside(holder) {
			least = min(least, l.distance(at[0]))
		}
	}
	return least
}
