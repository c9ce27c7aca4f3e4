package extract

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// codeAfter ends a pattern for a label with the code that follows it.
const codeAfter = `[-\s.:：#\x{200e}\x{200f}]+([a-z\d][a-z\d._/-]{2,30})`

// far is how many bytes of text past the product's name are searched for its code.
const far = 50_000

var (
	skuOnly  = pattern(`(?i)\b(?:sku|asin)` + codeAfter)
	skuLabel = pattern(`(?i)(?:^|[^\pL])(?:sku|id (?:do |de |del )?(?:produto|producto|prodotto)|(?:item|product|article|stock|catalog(?:ue)?|web|ad|post|listing) ?(?:no|number|code|id|#)|art(?:ikel)?[. -]*(?:nr|no|nummer)|art\.|bestell-?(?:nr|nummer)|r[ée]f(?:[ée]rence|erencia|erência)?|c[oó]d(?:igo|ice)?(?: (?:do |de |del )?(?:produto|producto|prodotto|articolo|produs))?|code (?:produit|article)|varenummer|varenr|cikkszám|kód produktu|κωδικός(?: προϊόντος)?|מק"ט|mã sản phẩm|tuotenumero|kod produktu|ürün kodu|артикул|код товара|商品(?:編號|编号|番号|コード)|品番|货号|貨號|상품 ?코드)` + codeAfter)
	skuField = pattern(`(?i)^(data-)?((product|item)[-_]?)?(sku|asin)$`)
	idField  = pattern(`(?i)^(data-)?(products?|item|article)[-_]?(id|code|number|no)$|^product$`)
	idInPath = pattern(`(?:\D(\d{5,12})|/([A-Z]+\d[A-Z\d]{5,14}))(?:\.html?)?/?$`)
)

// sku returns the shop's own code for the product: from the markup, a label, a field or the address.
func (p *Page) sku(thing item, offers []item, tags metaTags, view *layout) string {
	code := thing.text("sku")
	for _, offer := range offers {
		code = cmp.Or(code, offer.text("sku"))
	}
	if labelled := skuLabel().FindStringSubmatch(code); labelled != nil && strings.Contains(code, " ") {
		code = labelled[1]
	}
	// The code that customers are shown and can quote comes before the one in the markup.
	if code != "" {
		return cmp.Or(view.labelledCode(skuLabel(), 5000), code)
	}
	id := thing.text("productID")
	return cmp.Or(view.labelledCode(skuLabel(), 600), view.labelledCode(skuOnly(), far), p.codeInField(skuField().MatchString, view), view.labelledCode(skuLabel(), far), id[strings.IndexByte(id, ':')+1:],
		tags.get("product:retailer_item_id", "product:sku", "sku"), p.codeInField(idField().MatchString, view), p.codeInAddress(tags), thing.text("mpn"))
}

func isCode(text string) bool {
	return len(text) > 2 && len(text) < 40 && strings.ContainsAny(text, "0123456789") && !strings.ContainsAny(text, " {,")
}

// labelledCode returns the code after the label, such as "Item no.", that is nearest to the product's name.
func (l *layout) labelledCode(label *regexp.Regexp, reach int) (code string) {
	least := float64(reach)
	for _, at := range label.FindAllStringSubmatchIndex(l.window(far)) {
		found := strings.TrimRight(l.text[at[2]:at[3]], "./-")
		if distance := l.distance(at[2]); distance < least && isCode(found) && !l.isAside(l.holder(at[2], at[3])) {
			code, least = found, distance
		}
	}
	return code
}

// codeInField returns the code that fields and data attributes of some names give most often.
func (p *Page) codeInField(isName func(string) bool, view *layout) (code string) {
	votes := map[string]int{}
	vote := func(n *html.Node, name, value string, weight int) {
		if isCode(value) && isName(name) && closest(n, func(up *html.Node) bool {
			return view.masses[up].text == 0 && otherThings.names(up) && !is(up, "body", "html")
		}) == nil {
			if votes[value] += weight; votes[value] > votes[code] {
				code = value
			}
		}
	}
	for n := range p.whole.Descendants() {
		if is(n, "input") {
			vote(n, cmp.Or(attr(n, "name"), attr(n, "id")), attr(n, "value"), 3)
		}
		for _, a := range n.Attr {
			if strings.HasPrefix(a.Key, "data-") {
				vote(n, a.Key, a.Val, 1)
			}
		}
	}
	return code
}

func (p *Page) codeInAddress(tags metaTags) string {
	address, err := url.Parse(cmp.Or(p.canonical(tags), p.address.String()))
	if err != nil {
		return ""
	}
	if code := cmp.Or(address.Query().Get("sku"), address.Query().Get("pid")); isCode(code) {
		return code
	}
	if found := idInPath().FindStringSubmatch(address.Path); found != nil {
		return found[1] + found[2]
	}
	return ""
}
