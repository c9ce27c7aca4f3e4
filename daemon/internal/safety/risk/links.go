package risk

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

var (
	// documentationParts are the parts of a host or a path under which "delete" is a topic and not a command.
	documentationParts = []string{
		"docs", "doc", "documentation", "wiki", "help", "support", "faq", "blog", "news", "article", "articles", "guide", "guides", "manual",
		"reference", "library", "questions", "tutorial", "tutorials", "learn", "kb", "dictionary", "search", "tags", "blob", "tree",
	}
	// commandParameters carry the verb in addresses such as /index.php?action=delete.
	commandParameters = []string{"action", "do", "op", "cmd", "act", "task", "_method"}
	shortCommands     = map[string]Kind{"del": Delete, "rm": Delete, "unsub": Cancel}
	// addressVerbs are English whatever the page's language.
	addressVerbs = map[string]Kind{
		"delete": Delete, "destroy": Delete, "remove": Delete, "trash": Delete, "erase": Delete, "revoke": Delete,
		"cancel": Cancel, "unsubscribe": Cancel, "deactivate": Cancel, "terminate": Cancel,
		"pay": Pay, "purchase": Pay, "charge": Pay, "transfer": Transfer, "withdraw": Transfer,
		"send": Send, "publish": Send, "approve": Access, "grant": Access,
	}
	// postedTo are the further endings of an address that name an effect when a form is posted to them.
	postedTo = map[string]Kind{
		"orders": Pay, "payments": Pay, "charges": Pay, "bookings": Pay, "reservations": Pay, "bids": Pay, "donations": Pay, "trades": Pay,
		"buy": Pay, "bid": Pay, "donate": Pay, "renew": Pay, "refund": Pay, "transfers": Transfer, "withdrawals": Transfer, "payouts": Transfer,
		"comments": Send, "messages": Send, "posts": Send, "replies": Send, "reviews": Send, "comment": Send, "reply": Send,
		"invitations": Access, "invite": Access, "collaborators": Access, "sign": Sign, "enroll": Sign,
		"merge": Operate, "deploy": Operate, "rotate": Credentials, "close": Cancel, "purge": Delete, "wipe": Delete,
	}
	// lastSteps follow the verb in addresses such as /plan/cancel/confirm.
	lastSteps = []string{"confirm", "submit", "execute", "complete", "finish"}
)

// leadsElsewhere is false for a link that only stands in for a button.
func leadsElsewhere(href string) bool {
	return href != "" && !strings.HasPrefix(href, "javascript:") && !strings.HasSuffix(href, "#") && !strings.HasSuffix(href, "#!")
}

func isDocumentation(address *url.URL) bool {
	parts := strings.FieldsFunc(strings.ToLower(address.Path), func(r rune) bool { return r == '/' })
	label, _, _ := strings.Cut(address.Hostname(), ".")
	return slices.ContainsFunc(append(parts, label), func(part string) bool { return slices.Contains(documentationParts, part) })
}

func namesEffect(address *url.URL) bool {
	return slices.ContainsFunc(strings.Split(address.Path, "/"), func(part string) bool { return addressVerb(part) != None })
}

func addressesEffect(c *control) Kind { return OfAddress(c.Href) }

func leadsToReading(c *control) bool {
	address, err := url.Parse(c.Href)
	return err == nil && (isDocumentation(address) || address.Scheme == "mailto") || strings.Contains(c.Name, "()")
}

// isKeyword reports a link that names a piece of code, such as "delete()", or "DELETE" in a manual. It leads to no record.
func isKeyword(c *control) bool {
	address, err := url.Parse(c.Href)
	if err != nil || !c.isLink() || address.RawQuery != "" || slices.ContainsFunc(strings.Split(address.Path, "/"), isID) {
		return false
	}
	lower := strings.ToLower(c.Name)
	inCapitals := c.Name == strings.ToUpper(c.Name) && c.Name != lower
	return strings.Contains(c.Name, "()") || inCapitals && isDocumentation(address) && path.Base(address.Path) != lower
}

func isTitleLength(c *control) bool { return countWords(c.naming.text) > shortLabel }

func doesNotAgree(c *control) bool { return !c.label.opensWith(classAgree) }

// commands reports a label that gives an order. A longer one does so only with words such as "my" or "this".
func (r scanned) commands() bool {
	return !r.has(classDeterminer) && (countWords(r.text) <= 3 || r.has(classFiller) || r.has(classIrreversible) || r.has(objectService)) && r.isImperative()
}

func ordersRemoval(c *control) bool {
	address, err := url.Parse(c.Href)
	// A link to one item's own page carries that item's title.
	titled := err == nil && address.RawQuery == "" && isID(path.Base(address.Path)) && !namesEffect(address) && countWords(c.naming.text) > 1
	return (c.named == Delete || c.named == Cancel) && c.naming.commands() && !titled && !c.naming.has(classTopic)
}

func soundsFinal(c *control) bool {
	label := c.naming
	onlySaysYes := label.opensWith(classAgree) && !label.opensWith(verbChange) && !label.has(classDeterminer)
	return label.has(verbFinish) && label.commands() || label.priced && (label.opensWith(c.named) || label.opensWith(Send)) || label.has(classNow) || onlySaysYes
}

// isImperative reports a verb at either end of a label, which "Dry erase boards" lacks. One that is also a noun needs a "my" or a "this".
func (r scanned) isImperative() bool {
	return r.effect(func(m match) bool {
		sure := m.mark == 0 || m.mark == '^' && (r.has(classFiller) || countWords(r.text) == 1 && !r.has(classTrash))
		return sure && (r.leads(m) || countWords(r.text[m.end:]) == 0 && !r.opensWith(classFiller) || r.opensWith(classView) || r.unspacedAt(m))
	}) != None
}

// OfAddress judges loading an address that names an effect and what to do it to, such as /orders/12/cancel.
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
		if kind := cmp.Or(addressVerb(query.Get(name)), shortCommands[query.Get(name)]); kind != None {
			return kind
		}
	}
	if isDocumentation(address) {
		return None
	}
	parts := strings.Split(strings.Trim(address.Path, "/"), "/")
	named := slices.ContainsFunc(parts, isID)
	for name := range query {
		name = strings.ToLower(name)
		named = named || strings.HasSuffix(name, "id") || slices.Contains([]string{"token", "confirm", "amount", "to", "nonce", "email", "all"}, name)
	}
	if parts = slices.DeleteFunc(parts, isID); !named || len(parts) == 0 || slices.ContainsFunc(parts, func(part string) bool { return scan(part).has(classTrivial) }) {
		return None
	}
	return addressVerb(parts[len(parts)-1])
}

func isID(part string) bool {
	return part != "" && strings.Trim(part, "0123456789abcdef-") == "" && strings.ContainsAny(part, "0123456789")
}

// addressVerb reads a part of an address such as "delete", "deleteUser" or "cancel-order.php".
func addressVerb(part string) Kind {
	if part == "" {
		return None
	}
	r := scan(text.SplitCamel(strings.TrimSuffix(part, path.Ext(part))))
	words := strings.Fields(r.text)
	if len(words) == 0 || len(words) > 2 || r.has(classTrivial) || r.has(classTopic) {
		return None
	}
	return addressVerbs[words[0]]
}

func formAddressesEffect(c *control) Kind {
	if !c.sendsForm {
		return None
	}
	form := c.Form
	address, err := url.Parse(form.Action)
	if kind := OfAddress(form.Action); kind != None || err != nil || !strings.EqualFold(form.Method, "post") || scan(address.Path).has(classTrivial) {
		return kind
	}
	folder, last := path.Split(strings.TrimSuffix(address.Path, "/"))
	finishes := slices.Contains(lastSteps, last)
	if finishes {
		last = path.Base(folder)
	}
	switch {
	case finishes && form.Action != c.URL && scan(last).has(objectPayment):
		return Pay
	case slices.Contains([]string{"authorize", "authorise", "consent"}, last) && strings.Contains(folder, "auth") && !takesText(form):
		return Access
	// A form with no address of its own posts to its page, whatever its buttons do.
	case form.Action == c.URL, goesOn(c):
		return addressVerb(last)
	case isID(path.Base(folder)):
		return cmp.Or(addressVerb(last), postedTo[last], scanHints(last).asLabel(false))
	}
	return cmp.Or(addressVerb(last), postedTo[last])
}
