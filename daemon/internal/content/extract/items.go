package extract

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
)

// item is a schema.org thing in the shape of JSON-LD, whichever syntax declared it.
type item map[string]any

// items returns the page's outermost things, from JSON-LD, microdata and RDFa in that order.
func (p *Page) items() (found []item) {
	for _, script := range all(p.whole, tagged("script")) {
		if script.FirstChild != nil {
			found = append(found, decodeJSONLD(script.FirstChild.Data)...)
		}
	}
	for _, s := range []syntax{{"itemscope", "itemtype", "itemprop"}, {"typeof", "typeof", "property"}} {
		s.collect(p.whole, nil, &found)
	}
	return found
}

var trailingComma = pattern(`,\s*([}\]])`)

// decodeJSONLD forgives what templates commonly get wrong: wrappers, raw line breaks and a last comma.
func decodeJSONLD(source string) (found []item) {
	start := strings.IndexAny(strings.Replace(source, "<![CDATA[", "         ", 1), "{[")
	if start < 0 {
		return nil
	}
	var value any
	decode := func(text string) error {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		return decoder.Decode(&value)
	}
	if decode(source[start:]) != nil && decode(trailingComma().ReplaceAllString(squeeze(source[start:]), "$1")) != nil {
		return nil
	}
	for _, outer := range itemsOf(value) {
		if graph := outer.items("@graph"); len(graph) > 0 {
			found = append(found, graph...)
		} else {
			found = append(found, outer)
		}
	}
	return found
}

// syntax names the attributes of microdata or of RDFa, which work alike.
type syntax struct{ scope, kind, property string }

func (s syntax) collect(n *html.Node, owner item, outermost *[]item) {
	for child := range n.ChildNodes() {
		properties := strings.Fields(attr(child, s.property))
		inner := owner
		var value any
		if hasAttr(child, s.scope) {
			inner = item{"@type": localName(attr(child, s.kind))}
			value = map[string]any(inner)
			if owner == nil || len(properties) == 0 {
				*outermost = append(*outermost, inner)
			}
		} else if owner != nil && len(properties) > 0 {
			value = propertyValue(child)
		}
		if owner != nil {
			for _, name := range properties {
				owner.add(localName(name), value)
			}
		}
		s.collect(child, inner, outermost)
	}
}

func propertyValue(n *html.Node) string {
	for _, name := range []string{"content", "datetime", "value", "src", "resource"} {
		if value := attr(n, name); value != "" {
			return value
		}
	}
	if is(n, "link") || is(n, "a") && slices.Contains([]string{"url", "image", "availability"}, attr(n, "itemprop")+attr(n, "property")) {
		return attr(n, "href")
	}
	return render.Clip(line(n), 1000)
}

// localName drops a vocabulary: "https://schema.org/InStock" and "schema:InStock" are "InStock".
func localName(name string) string {
	name = strings.TrimRight(name, "/ ")
	return name[strings.LastIndexAny(name, "/:#")+1:]
}

func (i item) add(name string, value any) {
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

func itemsOf(value any) (found []item) {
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

func (i item) get(name string) any {
	if value, ok := i[name]; ok {
		return value
	}
	for _, key := range slices.Sorted(maps.Keys(i)) {
		if strings.EqualFold(localName(key), name) {
			return i[key]
		}
	}
	return nil
}

func (i item) items(name string) []item { return itemsOf(i.get(name)) }

// texts returns a property's values. A thing stands for its value, name or address.
func (i item) texts(name string) (found []string) {
	for _, value := range listOf(i.get(name)) {
		text := ""
		switch typed := value.(type) {
		case string:
			text = squeeze(html.UnescapeString(typed))
		case json.Number:
			text = typed.String()
		case map[string]any:
			if name == "image" {
				text = item(typed).text("url", "contentUrl")
			} else {
				text = item(typed).text("@value", "name", "url")
			}
		}
		if text != "" {
			found = append(found, text)
		}
	}
	return found
}

// text returns the first value of the first of the properties that has one.
func (i item) text(names ...string) string {
	for _, name := range names {
		if texts := i.texts(name); len(texts) > 0 {
			return texts[0]
		}
	}
	return ""
}

func (i item) isA(kinds vocabulary) bool {
	return slices.ContainsFunc(i.texts("@type"), func(kind string) bool { return kinds.has(strings.ToLower(localName(kind))) })
}

// subjects returns the things of some kinds that the page is about, leaving out those it only lists.
func subjects(items []item, kinds vocabulary) (found []item) {
	for _, each := range items {
		if each.isA(kinds) {
			found = append(found, each)
			continue
		}
		for _, name := range []string{"mainEntity", "about", "itemOffered", "itemReviewed", "object"} {
			found = append(found, subjects(each.items(name), kinds)...)
		}
	}
	return found
}
