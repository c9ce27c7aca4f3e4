package product

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/metadata"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// codeAfter ends a pattern for a label with the code that follows it.
const codeAfter = `[-\s.:：#\x{200e}\x{200f}]+([a-z\d][a-z\d._/-]{2,30})`

// maxCodeDistance is how many bytes of text past the product's name are searched for its code.
const maxCodeDistance = 50_000

var (
	skuOnly  = text.Regexp(`(?i)\b(?:sku|asin)` + codeAfter)
	skuLabel = text.Regexp(`(?i)(?:^|[^\pL])(?:sku|id (?:do |de |del )?(?:produto|producto|prodotto)|(?:item|product|article|stock|catalog(?:ue)?|web|ad|post|listing) ?(?:no|number|code|id|#)|art(?:ikel)?[. -]*(?:nr|no|nummer)|art\.|bestell-?(?:nr|nummer)|r[ée]f(?:[ée]rence|erencia|erência)?|c[oó]d(?:igo|ice)?(?: (?:do |de |del )?(?:produto|producto|prodotto|articolo|produs))?|code (?:produit|article)|varenummer|varenr|cikkszám|kód produktu|κωδικός(?: προϊόντος)?|מק"ט|mã sản phẩm|tuotenumero|kod produktu|ürün kodu|артикул|код товара|商品(?:編號|编号|番号|コード)|品番|货号|貨號|상품 ?코드)` + codeAfter)
	skuField = text.Regexp(`(?i)^(data-)?((product|item)[-_]?)?(sku|asin)$`)
	idField  = text.Regexp(`(?i)^(data-)?(products?|item|article)[-_]?(id|code|number|no)$|^product$`)
	idInPath = text.Regexp(`(?:\D(\d{5,12})|/([A-Z]+\d[A-Z\d]{5,14}))(?:\.html?)?/?$`)
)

// sku returns the shop's own code for the product: from the markup, a label, a field or the address.
func sku(p *dom.Page, thing metadata.Item, offers []metadata.Item, tags metadata.Tags, flat *flatText) string {
	code := thing.Text("sku")
	for _, offer := range offers {
		code = cmp.Or(code, offer.Text("sku"))
	}
	if labelled := skuLabel().FindStringSubmatch(code); labelled != nil && strings.Contains(code, " ") {
		code = labelled[1]
	}
	// The code that customers are shown and can quote comes before the one in the markup.
	if code != "" {
		return cmp.Or(flat.labelledCode(skuLabel(), 5000), code)
	}
	id := thing.Text("productID")
	return cmp.Or(flat.labelledCode(skuLabel(), 600), flat.labelledCode(skuOnly(), maxCodeDistance), codeInField(p, skuField().MatchString, flat), flat.labelledCode(skuLabel(), maxCodeDistance), id[strings.IndexByte(id, ':')+1:],
		tags.Get("product:retailer_item_id", "product:sku", "sku"), codeInField(p, idField().MatchString, flat), codeInAddress(p, tags), thing.Text("mpn"))
}

func isCode(text string) bool {
	return len(text) > 2 && len(text) < 40 && strings.ContainsAny(text, "0123456789") && !strings.ContainsAny(text, " {,")
}

// labelledCode returns the code after the label, such as "Item no.", that is nearest to the product's name.
func (l *flatText) labelledCode(label *regexp.Regexp, reach int) (code string) {
	least := float64(reach)
	for _, at := range label.FindAllStringSubmatchIndex(l.window(maxCodeDistance)) {
		found := strings.TrimRight(l.text[at[2]:at[3]], "./-")
		if distance := l.distance(at[2]); distance < least && isCode(found) && !l.isAside(l.holder(at[2], at[3])) {
			code, least = found, distance
		}
	}
	return code
}

// codeInField returns the code that fields and data attributes of some names give most often.
func codeInField(p *dom.Page, isName func(string) bool, flat *flatText) (code string) {
	votes := map[string]int{}
	vote := func(n *html.Node, name, value string, weight int) {
		if isCode(value) && isName(name) && dom.Closest(n, func(up *html.Node) bool {
			return flat.sizes[up].Total == 0 && otherProductNames.On(up) && !dom.Is(up, "body", "html")
		}) == nil {
			if votes[value] += weight; votes[value] > votes[code] {
				code = value
			}
		}
	}
	for n := range p.Whole.Descendants() {
		if dom.Is(n, "input") {
			vote(n, cmp.Or(dom.Attr(n, "name"), dom.Attr(n, "id")), dom.Attr(n, "value"), 3)
		}
		for _, a := range n.Attr {
			if strings.HasPrefix(a.Key, "data-") {
				vote(n, a.Key, a.Val, 1)
			}
		}
	}
	return code
}

func codeInAddress(p *dom.Page, tags metadata.Tags) string {
	address, err := url.Parse(cmp.Or(metadata.Canonical(p, tags), p.Address.String()))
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
