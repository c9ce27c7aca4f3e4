package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
)

// Product is the one thing that a page sells.
type Product struct {
	Name string `json:"name"`
	// Price is a decimal with a dot, such as "1249.00".
	Price string `json:"price,omitempty"`
	// Currency is an ISO 4217 code, or the sign where the page does not say which dollar or krona it means.
	Currency string `json:"currency,omitempty"`
	SKU      string `json:"sku,omitempty"`
	GTIN     string `json:"gtin,omitempty"`
	Brand    string `json:"brand,omitempty"`
	// Availability is InStock or OutOfStock, or empty when the page does not say.
	Availability string `json:"availability,omitempty"`
	Image        string `json:"image,omitempty"`
	Description  string `json:"description,omitempty"`
}

var productKinds = terms("*product vehicle car book *event *application videogame course offer aggregateoffer")

// Product reads the product from the page's markup, checks it against what is shown, and fills the gaps
// from there. It returns nil if nothing says that the page sells something.
func (p *Page) Product() *Product {
	tags := p.metaTags()
	thing := p.mainProduct()
	offers := offersOf(thing)
	view := newLayout(p.shown, p.headline(p.shown, thing.text("name")))
	declared := p.declaredPrices(offers, tags)
	cost := choosePrice(declared, view.prices(p.title()+" "+tags.get("description")+" "+tags.get("og:description")))
	product := &Product{
		Name:         cmp.Or(thing.text("name"), line(view.name), tags.get("og:title"), p.title()),
		Price:        cost.amount,
		SKU:          p.sku(thing, slices.Concat(variantAt(thing, cost), offers), tags, view),
		GTIN:         thing.text("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn"),
		Brand:        cmp.Or(thing.text("brand", "manufacturer"), tags.get("product:brand", "og:brand")),
		Availability: availability(offers, tags, view),
		Image:        p.absolute(cmp.Or(thing.text("image"), tags.get("og:image", "twitter:image"), pictureOf(view))),
		Description:  render.Clip(cmp.Or(thing.text("description"), tags.get("og:description", "description")), 500),
	}
	if product.Currency = cost.currency; len(declared) > 0 && cost.amount != "" && !isCurrencyCode(cost.currency) {
		product.Currency = cmp.Or(declared[0].currency, cost.currency)
	}
	if thing == nil && product.Price == "" && product.Availability == "" {
		return nil
	}
	return product
}

var currencyCode = pattern(`^[A-Z]{3}$`)

func isCurrencyCode(currency string) bool { return currencyCode().MatchString(currency) }

// mainProduct picks, of the products in the markup, the one that the page's title names, and merges
// the other descriptions of it. A page often declares its teasers too.
func (p *Page) mainProduct() (main item) {
	title := p.title() + " " + line(p.headline(p.shown, ""))
	products := subjects(p.items(), productKinds)
	fit := func(each item) float64 {
		if name := each.text("name"); name != "" {
			return overlap(name, title)
		}
		return 0.4
	}
	slices.SortStableFunc(products, func(a, b item) int { return cmp.Compare(fit(b), fit(a)) })
	if len(products) == 0 || len(products) > 2 && fit(products[0]) < 0.5 {
		return nil
	}
	main = item{}
	for i, each := range products {
		if name := each.text("name"); i > 0 && name != products[0].text("name") && (name != "" || len(products) > 3) {
			continue
		}
		for key, value := range each {
			if main[key] == nil || main[key] == "" {
				main[key] = value
			}
		}
	}
	return main
}

// offersOf returns a product's offers and its variants', and last the product, which sometimes carries the price itself.
func offersOf(thing item) (offers []item) {
	for _, inner := range slices.Concat(thing.items("offers"), thing.items("hasVariant")) {
		offers = append(offers, offersOf(inner)...)
	}
	return append(offers, thing)
}

// variantAt returns the first variant that has the page's price, so that the code and the price are of one thing.
func variantAt(thing item, cost price) []item {
	hasPrice := func(offer item) bool { return valueOf(declaredAmount(offer.text("price"))) == valueOf(cost.amount) }
	for _, variant := range slices.Concat(thing.items("offers"), thing.items("hasVariant")) {
		if offers := offersOf(variant); cost.amount != "" && slices.ContainsFunc(offers, hasPrice) {
			return offers
		}
	}
	return nil
}

func (p *Page) declaredPrices(offers []item, tags metaTags) (found []price) {
	add := func(written, currency string) {
		if amount := declaredAmount(written); valueOf(amount) > 0 {
			currency = strings.ToUpper(cmp.Or(currency, tags.get("product:price:currency", "og:price:currency")))
			if code, _ := currencyAt(currency, false); !isCurrencyCode(currency) {
				currency = code
			}
			found = append(found, price{amount: amount, written: written, currency: currency})
		}
	}
	for _, offer := range offers {
		add(offer.text("price", "lowPrice"), offer.text("priceCurrency"))
		for _, detail := range offer.items("priceSpecification") {
			if kind := localName(detail.text("priceType")); kind == "" || kind == "SalePrice" {
				add(detail.text("price"), cmp.Or(detail.text("priceCurrency"), offer.text("priceCurrency")))
			}
		}
	}
	add(tags.get("product:sale_price:amount", "product:price:amount", "og:price:amount", "og:product:price:amount"), "")
	if loose := all(p.whole, func(n *html.Node) bool { return attr(n, "itemprop") == "price" }); len(loose) == 1 {
		add(propertyValue(loose[0]), "")
	}
	return found
}

// pictureOf returns the address of the first picture whose description is the product's name.
func pictureOf(view *layout) string {
	if view.name == nil {
		return ""
	}
	name := line(view.name)
	picture := first(closest(view.name, tagged("body")), func(n *html.Node) bool {
		return is(n, "img") && attr(n, "src") != "" && overlap(attr(n, "alt"), name) > 0.7 && !view.isAside(n)
	})
	if picture == nil {
		return ""
	}
	return attr(picture, "src")
}
