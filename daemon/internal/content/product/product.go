// Package product reads the name, price, code and stock of the one thing that a page sells.
package product

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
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

var productKinds = text.NewList("*product*, vehicle, car, book, *event*, *application*, videogame, course, offer, aggregateoffer")

// Read takes the product from the page's markup, checks it against what is shown, and fills the gaps
// from there. It returns nil if nothing says that the page sells something.
func Read(p *dom.Page) *Product {
	tags := metadata.ReadTags(p)
	thing := mainProduct(p)
	offers := offersOf(thing)
	flat := flatten(p.Shown, metadata.Headline(p, p.Shown, thing.Text("name")))
	declared := declaredPrices(p, offers, tags)
	cost := choosePrice(declared, flat.prices(metadata.Title(p)+" "+tags.Get("description")+" "+tags.Get("og:description")))
	product := &Product{
		Name:         cmp.Or(thing.Text("name"), dom.Line(flat.name), tags.Get("og:title"), metadata.Title(p)),
		Price:        cost.amount,
		SKU:          sku(p, thing, slices.Concat(variantAt(thing, cost), offers), tags, flat),
		GTIN:         thing.Text("gtin", "gtin13", "gtin14", "gtin12", "gtin8", "isbn"),
		Brand:        cmp.Or(thing.Text("brand", "manufacturer"), tags.Get("product:brand", "og:brand")),
		Availability: availability(offers, tags, flat),
		Image:        p.Absolute(cmp.Or(thing.Text("image"), tags.Get("og:image", "twitter:image"), pictureOf(flat))),
		Description:  render.Clip(cmp.Or(thing.Text("description"), tags.Get("og:description", "description")), 500),
	}
	if product.Currency = cost.currency; len(declared) > 0 && cost.amount != "" && !isCurrencyCode(cost.currency) {
		product.Currency = cmp.Or(declared[0].currency, cost.currency)
	}
	if thing == nil && product.Price == "" && product.Availability == "" {
		return nil
	}
	return product
}

var currencyCode = text.Regexp(`^[A-Z]{3}$`)

func isCurrencyCode(currency string) bool { return currencyCode().MatchString(currency) }

// mainProduct picks, of the products in the markup, the one that the page's title names, and merges
// the other descriptions of it. A page often declares its teasers too.
func mainProduct(p *dom.Page) (main metadata.Item) {
	title := metadata.Title(p) + " " + dom.Line(metadata.Headline(p, p.Shown, ""))
	products := metadata.Subjects(metadata.Items(p), productKinds)
	fit := func(each metadata.Item) float64 {
		if name := each.Text("name"); name != "" {
			return text.Overlap(name, title)
		}
		return 0.4
	}
	slices.SortStableFunc(products, func(a, b metadata.Item) int { return cmp.Compare(fit(b), fit(a)) })
	if len(products) == 0 || len(products) > 2 && fit(products[0]) < 0.5 {
		return nil
	}
	main = metadata.Item{}
	for i, each := range products {
		if name := each.Text("name"); i > 0 && name != products[0].Text("name") && (name != "" || len(products) > 3) {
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
func offersOf(thing metadata.Item) (offers []metadata.Item) {
	for _, inner := range slices.Concat(thing.Items("offers"), thing.Items("hasVariant")) {
		offers = append(offers, offersOf(inner)...)
	}
	return append(offers, thing)
}

// variantAt returns the first variant that has the page's price, so that the code and the price are of one thing.
func variantAt(thing metadata.Item, cost price) []metadata.Item {
	hasPrice := func(offer metadata.Item) bool {
		return valueOf(declaredAmount(offer.Text("price"))) == valueOf(cost.amount)
	}
	for _, variant := range slices.Concat(thing.Items("offers"), thing.Items("hasVariant")) {
		if offers := offersOf(variant); cost.amount != "" && slices.ContainsFunc(offers, hasPrice) {
			return offers
		}
	}
	return nil
}

func declaredPrices(p *dom.Page, offers []metadata.Item, tags metadata.Tags) (found []price) {
	add := func(written, currency string) {
		if amount := declaredAmount(written); valueOf(amount) > 0 {
			currency = strings.ToUpper(cmp.Or(currency, tags.Get("product:price:currency", "og:price:currency")))
			if code, _ := text.CurrencyAtStart(currency); !isCurrencyCode(currency) {
				currency = code
			}
			found = append(found, price{amount: amount, written: written, currency: currency})
		}
	}
	for _, offer := range offers {
		add(offer.Text("price", "lowPrice"), offer.Text("priceCurrency"))
		for _, detail := range offer.Items("priceSpecification") {
			if kind := metadata.LocalName(detail.Text("priceType")); kind == "" || kind == "SalePrice" {
				add(detail.Text("price"), cmp.Or(detail.Text("priceCurrency"), offer.Text("priceCurrency")))
			}
		}
	}
	add(tags.Get("product:sale_price:amount", "product:price:amount", "og:price:amount", "og:product:price:amount"), "")
	if loose := dom.All(p.Whole, func(n *html.Node) bool { return dom.Attr(n, "itemprop") == "price" }); len(loose) == 1 {
		add(metadata.PropertyValue(loose[0]), "")
	}
	return found
}

// pictureOf returns the address of the first picture whose description is the product's name.
func pictureOf(flat *flatText) string {
	if flat.name == nil {
		return ""
	}
	name := dom.Line(flat.name)
	picture := dom.First(dom.Closest(flat.name, dom.Tagged("body")), func(n *html.Node) bool {
		return dom.Is(n, "img") && dom.Attr(n, "src") != "" && text.Overlap(dom.Attr(n, "alt"), name) > 0.7 && !flat.isAside(n)
	})
	if picture == nil {
		return ""
	}
	return dom.Attr(picture, "src")
}
