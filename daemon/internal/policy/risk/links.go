package risk

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

var (
	// readingPlaces are the parts of a host or a path under which "delete" is a topic.
	readingPlaces = []string{
		"docs", "doc", "documentation", "wiki", "help", "support", "faq", "blog", "news", "article", "articles", "guide", "guides", "manual",
		"reference", "library", "questions", "tutorial", "tutorials", "learn", "kb", "dictionary", "search", "tags", "blob", "tree",
	}
	// commandParameters carry the verb in addresses such as /index.php?action=delete.
	commandParameters = []string{"action", "do", "op", "cmd", "act", "task", "_method"}
	// addressVerbs are English whatever the page's language.
	addressVerbs = map[string]Kind{
		"delete": Delete, "destroy": Delete, "remove": Delete, "trash": Delete, "erase": Delete, "revoke": Delete,
		"cancel": Cancel, "unsubscribe": Cancel, "deactivate": Cancel, "terminate": Cancel,
		"pay": Pay, "purchase": Pay, "charge": Pay, "transfer": Transfer, "withdraw": Transfer,
		"send": Send, "publish": Send, "approve": Access, "grant": Access,
	}
)

// leadsElsewhere is false for a link that only stands in for a button.
func leadsElsewhere(href string) bool {
	return href != "" && !strings.HasPrefix(href, "javascript:") && !strings.HasSuffix(href, "#") && !strings.HasSuffix(href, "#!")
}

func isReading(address *url.URL) bool {
	parts := strings.FieldsFunc(strings.ToLower(address.Path), func(r rune) bool { return r == '/' })
	label, _, _ := strings.Cut(address.Hostname(), ".")
	return slices.ContainsFunc(append(parts, label), func(part string) bool { return slices.Contains(readingPlaces, part) })
}

// ofLink judges a link. Most only open the page on which the deed is done, so they need more evidence than a button.
func ofLink(facts *protocol.Facts, labels []reading) Kind {
	if kind := OfAddress(facts.Href); kind != None {
		return kind
	}
	address, err := url.Parse(facts.Href)
	if err == nil && (isReading(address) || address.Scheme == "mailto") || strings.Contains(facts.Name, "()") {
		return None
	}
	for _, label := range labels {
		kind := label.asLabel(false)
		if kind == None || excused(kind, label, facts) || wordsIn(label.text) > shortLabel {
			continue
		}
		// A longer label is a command only with words such as "my" or "this". Without them it is a title.
		commands := !label.has(classGeneral) && (wordsIn(label.text) <= 3 || label.has(classFiller) || label.has(classGrave) || label.has(classService))
		destroys := (kind == Delete || kind == Cancel) && commands && !label.has(classTopic)
		final := label.has(classFinish) && commands || label.priced && (label.opensWith(kind) || label.opensWith(Send)) || label.has(classNow) || label.opensWith(classAgree)
		if destroys || final {
			return kind
		}
	}
	if len(labels) > 0 && labels[0].opensWith(classAgree) {
		return ofSurroundings(facts, labels)
	}
	return None
}

// OfAddress judges loading an address that names a deed and what to do it to, such as /orders/12/cancel.
func OfAddress(raw string) Kind {
	if !strings.HasPrefix(raw, "http") {
		return None
	}
	address, err := url.Parse(raw)
	if err != nil {
		return None
	}
	query := address.Query()
	for _, name := range commandParameters {
		if kind := addressVerb(query.Get(name)); kind != None {
			return kind
		}
	}
	if isReading(address) {
		return None
	}
	parts := strings.Split(strings.Trim(address.Path, "/"), "/")
	isID := func(part string) bool {
		return part != "" && strings.Trim(part, "0123456789abcdef-") == "" && strings.ContainsAny(part, "0123456789")
	}
	named := slices.ContainsFunc(parts, isID)
	for name := range query {
		name = strings.ToLower(name)
		named = named || strings.HasSuffix(name, "id") || slices.Contains([]string{"token", "confirm", "amount", "to", "nonce", "email", "all"}, name)
	}
	if parts = slices.DeleteFunc(parts, isID); !named || len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return read(part).has(classLight) }) {
		return None
	}
	return addressVerb(parts[len(parts)-1])
}

// addressVerb reads a part of an address such as "delete", "deleteUser" or "cancel-order.php".
func addressVerb(part string) Kind {
	if part == "" {
		return None
	}
	r := read(splitCamel(strings.TrimSuffix(part, path.Ext(part))))
	words := strings.Fields(r.text)
	if len(words) == 0 || len(words) > 2 || r.has(classLight) || r.has(classTopic) {
		return None
	}
	return addressVerbs[words[0]]
}

// ofFormAction judges a form by where it posts to.
func ofFormAction(form *protocol.Form) Kind {
	address, err := url.Parse(form.Action)
	if err != nil || !strings.EqualFold(form.Method, "post") {
		return OfAddress(form.Action)
	}
	if kind := OfAddress(form.Action); kind != None || read(address.Path).has(classLight) {
		return kind
	}
	return addressVerb(path.Base(address.Path))
}
