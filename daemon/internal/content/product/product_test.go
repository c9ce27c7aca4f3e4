package product

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
)

const deskPage = "<title>Oak desk | Shop</title><h1>Oak desk</h1>"

func pageOf(markup string) *dom.Page {
	return dom.NewPage("https://shop.example/items/desk", []dom.Frame{{HTML: markup}})
}

func TestProductFromEachKindOfMarkup(t *testing.T) {
	want := Product{Name: "Oak desk", Price: "249.00", Currency: "EUR", SKU: "OD-1", Availability: OutOfStock, Image: "https://shop.example/desk.png"}
	for name, markup := range map[string]string{
		"JSON-LD":              `<script>{"@type":"Product","name":"Oak desk","sku":"OD-1","image":{"name":"x","url":"/desk.png"},"offers":{"price":249.00,"priceCurrency":"EUR","availability":"https://schema.org/OutOfStock"}}</script>`,
		"careless JSON-LD":     "<script>//&#60;![CDATA[\n[{\"@type\":[\"schema:Product\"],\"name\":\"Oak\ndesk\",\"SKU\":\"OD-1\",\"image\":[\"/desk.png\"],\"offers\":[{\"price\":\"249,00 €\",\"priceCurrency\":\"€\",\"availability\":\"Sold out\",},]}]//]]></script>",
		"teasers and variants": `<script>[{"@type":"Product","name":"Pine chair","offers":{"price":5}},{"@type":"ProductGroup","name":"Oak desk","image":"/desk.png","hasVariant":[{"sku":"OD-1","offers":{"availability":"OutOfStock","priceSpecification":[{"priceType":"ListPrice","price":300},{"price":"249.00","priceCurrency":"EUR"}]}}]}]</script>`,
		"the variant on show":  `<script>{"@type":"ProductGroup","name":"Oak desk","image":"/desk.png","hasVariant":[{"sku":"OD-0","offers":{"price":199,"priceCurrency":"EUR"}},{"sku":"OD-1","offers":{"price":"249.00","priceCurrency":"EUR","availability":"OutOfStock"}}]}</script><p>249,00 €</p>`,
		"microdata":            `<div itemscope="" itemtype="http://schema.org/Product"><meta itemprop="sku" content="OD-1"><img itemprop="image" src="/desk.png"><p itemprop="offers" itemscope=""><meta itemprop="priceCurrency" content="EUR"><b itemprop="price">249,00</b><link itemprop="availability" href="http://schema.org/OutOfStock"></p></div>`,
		"RDFa":                 `<div typeof="schema:Product"><meta property="schema:sku" content="OD-1"><img property="image" src="/desk.png"><p property="offers" typeof="Offer"><meta property="price" content="249.00"><meta property="priceCurrency" content="EUR"><link property="availability" href="https://schema.org/SoldOut"></p></div>`,
		"OpenGraph":            `<meta property="product:price:amount" content="249.00"><meta property="product:price:currency" content="EUR"><meta property="product:availability" content="oos"><meta property="product:retailer_item_id" content="OD-1"><meta property="og:image" content="/desk.png">`,
		"only what is shown":   `<img alt="Oak desk" src="/desk.png"><p>Art.-Nr.: OD-1</p><p>249,00 €</p><p>Leider ausverkauft</p>`,
	} {
		if got := Read(pageOf(deskPage + markup)); got == nil || *got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestShownPrice(t *testing.T) {
	teasers := "<ul>" + strings.Repeat(`<li><a href="/other"><img>Chair</a><b class="price">$5.00</b></li>`, 3) + "</ul>"
	for markup, want := range map[string]string{
		`<p>$1,249.50</p>`:                                            "1249.50 $",
		`<p>1.249 €</p>`:                                              "1249 EUR",
		"<p>1\u00a0249,50 zł</p>":                                     "1249.50 PLN",
		`<p>CHF 1'249.–</p>`:                                          "1249 CHF",
		`<p>₹1,24,950</p>`:                                            "124950 INR",
		`<p>税込 1,249円</p>`:                                            "1249 JPY",
		`<p>R$ 1.249,50</p><p>12x de R$ 104,12</p>`:                   "1249.50 BRL",
		`<p><i>£</i><b>12</b><sup>99</sup></p>`:                       "12.99 GBP",
		`<p><b>12<i>,</i></b> <i>99</i> €</p>`:                        "12.99 EUR",
		`<p><b>12€</b><sup>99</sup></p>`:                              "12.99 EUR",
		`<p><s>$30</s> $20</p>`:                                       "20 $",
		`<p><b>$30</b> <b>$20</b></p>`:                                "20 $",
		`<p>Was $30</p><p>Save $10</p><p>$20</p>`:                     "20 $",
		`<p>Free delivery over £50</p><p>£20</p>`:                     "20 GBP",
		`<p><b>statt 4.50</b><b>CHF 2.25</b></p>`:                     "2.25 CHF",
		`<p class="price">19.90</p>`:                                  "19.90 ",
		`<p hidden="">$10</p><p>$20</p>`:                              "20 $",
		teasers + `<p>$20</p>`:                                        "20 $",
		`<p data-px="12">$3</p><hr><p>Big</p><p data-px="30">$20</p>`: "20 $",
		`<script>{"@type":"Product","offers":{"price":30,"priceCurrency":"CAD"}}</script><p class="price"><del>$30</del> <b>$20</b></p>`: "20 CAD",
		`<script>{"@type":"Product","offers":{"price":"1.249","priceCurrency":"CLP"}}</script><p>$1.249</p>`:                             "1249 CLP",
	} {
		if got := Read(pageOf(deskPage + markup)); got == nil || got.Price+" "+got.Currency != want {
			t.Errorf("%s: got %+v, want %s", markup, got, want)
		}
	}
}

func TestShownAvailability(t *testing.T) {
	for markup, want := range map[string]string{
		`<button>Add to cart</button>`: InStock,
		`<p>En stock</p>`:              InStock,
		`<p>Not in stock</p>`:          OutOfStock,
		`<p>Nicht auf Lager</p>`:       OutOfStock,
		`<p>Currently unavailable.</p><button disabled="">Add to cart</button>`:  OutOfStock,
		`<ul class="sizes"><li>XL sold out</li></ul><button>Add to bag</button>`: InStock,
		`<p>Solid oak.</p>`: "",
	} {
		if got := Read(pageOf(deskPage + "<p>$20</p>" + markup)); got.Availability != want {
			t.Errorf("%s: got %q, want %q", markup, got.Availability, want)
		}
	}
}

func TestPageThatSellsNothing(t *testing.T) {
	body := strings.Repeat("<p>On day 3 the river rose again, slowly at first, and the people of the valley moved their animals, their tools and their stores to higher ground.</p>", 3)
	for _, markup := range []string{body, body + "<p>The council says that the new wall will cost $12,000 and take two years to build, if the weather holds.</p>"} {
		if got := Read(pageOf("<h1>The river rises</h1>" + markup)); got != nil {
			t.Errorf("got %+v", got)
		}
	}
}
