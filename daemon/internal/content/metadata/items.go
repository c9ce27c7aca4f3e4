package metadata

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// Item is a schema.org thing in the shape of JSON-LD, whichever syntax declared it.
type Item map[string]any

// Items returns the page's outermost things, from JSON-LD, microdata and RDFa in that order.
func Items(p *dom.Page) (found []Item) {
	for _, script := range dom.All(p.Whole, dom.Tagged("script")) {
		if script.FirstChild != nil {
			found = append(found, decodeJSONLD(script.FirstChild.Data)...)
		}
	}
	for _, s := range []syntax{{"itemscope", "itemtype", "itemprop"}, {"typeof", "typeof", "property"}} {
		s.collect(p.Whole, nil, &found)
	}
	return found
}

var trailingComma = text.Regexp(`,\s*([}\]])`)

// decodeJSONLD forgives what templates commonly get wrong: wrappers, raw line breaks and a last comma.
func decodeJSONLD(source string) (found []Item) {
	start := strings.IndexAny(strings.Replace(source, "<![CDATA[", "         ", 1), "{[")
	if start < 0 {
		return nil
	}
	var value any
	decode := func(s string) error {
		decoder := json.NewDecoder(strings.NewReader(s))
		decoder.UseNumber()
		return decoder.Decode(&value)
	}
	if decode(source[start:]) != nil && decode(trailingComma().ReplaceAllString(text.Squeeze(source[start:]), "$1")) != nil {
		return nil
	}
	for _, outer := range itemsOf(value) {
		if graph := outer.Items("@graph"); len(graph) > 0 {
			found = append(found, graph...)
		} else {
			found = append(found, outer)
		}
	}
	return found
}

// syntax names the attributes of microdata or of RDFa, which work alike.
type syntax struct{ scope, kind, property string }

func (s syntax) collect(n *html.Node, owner Item, outermost *[]Item) {
	for child := range n.ChildNodes() {
		properties := strings.Fields(dom.Attr(child, s.property))
		inner := owner
		var value any
		if dom.HasAttr(child, s.scope) {
			inner = Item{"@type": LocalName(dom.Attr(child, s.kind))}
			value = map[string]any(inner)
			if owner == nil || len(properties) == 0 {
				*outermost = append(*outermost, inner)
			}
		} else if owner != nil && len(properties) > 0 {
			value = PropertyValue(child)
		}
		if owner != nil {
			for _, name := range properties {
				owner.add(LocalName(name), value)
			}
		}
		s.collect(child, inner, outermost)
	}
}

// PropertyValue returns the value of an element that is a microdata or RDFa property.
func PropertyValue(n *html.Node) string {
	for _, name := range []string{"content", "datetime", "value", "src", "resource"} {
		if value := dom.Attr(n, name); value != "" {
			return value
		}
	}
	if dom.Is(n, "link") || dom.Is(n, "a") && slices.Contains([]string{"url", "image", "availability"}, dom.Attr(n, "itemprop")+dom.Attr(n, "property")) {
		return dom.Attr(n, "href")
	}
	return render.Clip(dom.Line(n), 1000)
}

// LocalName drops a vocabulary: "https://schema.org/InStock" and "schema:InStock" are "InStock".
func LocalName(name string) string {
	name = strings.TrimRight(name, "/ ")
	return name[strings.LastIndexAny(name, "/:#")+1:]
}

func (i Item) add(name string, value any) {
	if known, ok := i[name]; ok {
		value = append(listOf(known), value)
	}
	i[name] = value
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

func itemsOf(value any) (found []Item) {
	for _, each := range listOf(value) {
		switch typed := each.(type) {
		case map[string]any:
			found = append(found, typed)
		case []any:
			found = append(found, itemsOf(typed)...)
		}
	}
	return found
}

func (i Item) get(name string) any {
	if value, ok := i[name]; ok {
		return value
	}
	for _, key := range slices.Sorted(maps.Keys(i)) {
		if strings.EqualFold(LocalName(key), name) {
			return i[key]
		}
	}
	return nil
}

// Items returns the things that a property holds.
func (i Item) Items(name string) []Item { return itemsOf(i.get(name)) }

// texts returns a property's values. A thing stands for its value, name or address.
func (i Item) texts(name string) (found []string) {
	for _, value := range listOf(i.get(name)) {
		s := ""
		switch typed := value.(type) {
		case string:
			s = text.Squeeze(html.UnescapeString(typed))
		case json.Number:
			s = typed.String()
		case map[string]any:
			if name == "image" {
				s = Item(typed).Text("url", "contentUrl")
			} else {
				s = Item(typed).Text("@value", "name", "url")
			}
		}
		if s != "" {
			found = append(found, s)
		}
	}
	return found
}

// Text returns the first value of the first of the properties that has one.
func (i Item) Text(names ...string) string {
	for _, name := range names {
		if texts := i.texts(name); len(texts) > 0 {
			return texts[0]
		}
	}
	return ""
}

func (i Item) isA(kinds text.List) bool {
	return slices.ContainsFunc(i.texts("@type"), func(kind string) bool { return kinds.Matches(strings.ToLower(LocalName(kind))) })
}

// Subjects returns the things of some kinds that the page is about, leaving out those it only lists.
func Subjects(items []Item, kinds text.List) (found []Item) {
	for _, each := range items {
		if each.isA(kinds) {
			found = append(found, each)
			continue
		}
		for _, name := range []string{"mainEntity", "about", "itemOffered", "itemReviewed", "object"} {
			found = append(found, Subjects(each.Items(name), kinds)...)
		}
	}
	return found
}
