package product

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// The values of Product.Availability.
const (
	InStock    = "InStock"
	OutOfStock = "OutOfStock"
)

var (
	declaredOut = text.NewList("outofstock, soldout, discontinued, oos, unavailable, notavailable")
	declaredIn  = text.NewList("instock*, limitedavailability, onlineonly, instoreonly, preorder, presale, backorder, madetoorder, available*")
	soldOut     = text.Regexp(`(?im)^[^\pL\n]*(\pL+[ :,]+){0,4}(out of stock|not in stock|sold out|(currently|temporarily) (unavailable|not available)|no longer available|(ad|listing) has (expired|ended)|ausverkauft|nicht (mehr )?(verfügbar|lieferbar|auf lager|vorrätig)|rupture de stock|pas en stock|épuisé|indisponible|n'est plus disponible|non (è più )?disponibile|esaurito|agotado|sin stock|no disponible|esgotado|indisponível|uitverkocht|niet (meer )?(leverbaar|op voorraad)|niedostępny|slutsåld|slut i lager|udsolgt|utsolgt|loppuunmyyty|vyprodáno|tükendi|stokta yok|нет в наличии|немає в наявності|hết hàng|stok habis)[^\pL\n]*$|^.{0,8}(在庫切れ|売り切れ|缺貨|缺货|售完|售罄|품절).{0,4}$|^sold$`)
	onSale      = text.Regexp(`(?im)^[^\pL\n]*(\S+ ){0,3}(in stock|auf lager|lieferbar|en stock|em estoque|op voorraad|в наличии|在庫あり)[^\n]{0,20}$`)
	buyButton   = text.Regexp(`(?i)add to (your |my )?(shopping )?(cart|bag|basket|trolley)|buy (it )?now|in den (warenkorb|einkaufswagen)|ajouter au panier|aggiungi al carrello|añadir a(l carrito| la cesta)|agregar al carrito|adicionar ao carrinho|(?m:^comprar( agora| ahora)?$)|in winkelwagen|do koszyka|lägg i varukorg|lisää ostoskoriin|sepete ekle|в корзину|カートに入れる|加入購物車|加入购物车|장바구니 담기`)
)

// availability believes the markup, unless that says sold out while the page only offers to sell.
// Without markup, the statement nearest to the product's name decides.
func availability(offers []metadata.Item, tags metadata.Tags, flat *flatText) string {
	declared := ""
	for _, offer := range append(offers, metadata.Item{"availability": tags.Get("product:availability", "og:availability")}) {
		switch state := strings.Join(text.NameWords(metadata.LocalName(offer.Text("availability"))), ""); {
		case declaredIn.Matches(state):
			return InStock
		case declaredOut.Matches(state):
			declared = OutOfStock
		}
	}
	const reach = 6000
	out, in := flat.nearest(soldOut().FindAllStringIndex(flat.window(reach))), flat.nearest(onSale().FindAllStringIndex(flat.window(reach)))
	canBuy := flat.buyAt >= 0 && dom.Closest(flat.nodeAt(flat.buyAt), isDisabled) == nil
	switch {
	case declared == OutOfStock && (!canBuy || out < reach):
		return OutOfStock
	case out < reach && out <= in && (!canBuy || out < float64(flat.buyAt-flat.nameAt)):
		return OutOfStock
	case in < reach || canBuy:
		return InStock
	}
	return ""
}

func isDisabled(n *html.Node) bool { return dom.HasAttr(n, "disabled") || disabledNames.On(n) }

var disabledNames = dom.NewNameList("disabled, inactive, unavailable, soldout")

var variantNames = dom.NewNameList("size, sizes, swatch*, variant*, variation*, option, options, store, stores, pickup")

// window returns the text up to reach bytes past the product's name, and -1, as the arguments of a regexp's FindAll methods.
func (l *flatText) window(reach int) (string, int) {
	return l.text[:min(l.nameAt+reach, len(l.text))], -1
}

// nearest returns the distance of the nearest match that speaks of the product as a whole.
func (l *flatText) nearest(matches [][]int) float64 {
	least := 1e9
	for _, at := range matches {
		holder := l.holder(at[0], at[1])
		aboutVariant := dom.Closest(holder, func(n *html.Node) bool { return l.sizes[n].Total < 300 && variantNames.On(n) }) != nil
		if !aboutVariant && !l.isAside(holder) {
			least = min(least, l.distance(at[0]))
		}
	}
	return least
}
