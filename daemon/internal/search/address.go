package search

import (
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// placeholder stands for the query in a template, as the page script writes it.
const placeholder = "{query}"

// fill puts the query into a template. The escaping suits the path, the query string and the fragment alike.
func fill(template, query string) string {
	return strings.ReplaceAll(template, placeholder, strings.ReplaceAll(url.QueryEscape(query), "+", "%20"))
}

// siteOf returns the host and port under which a site is remembered.
func siteOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Host)
}

// sameSite reports whether a web address is on the registrable domain of the page that named it.
func sameSite(address, page string) bool {
	owner := domainOf(address)
	return owner != "" && owner == domainOf(page)
}

func domainOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	host := strings.ToLower(parsed.Hostname())
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// hasQuery reports whether an address has the query after its host, however it is escaped or spelled as a slug.
func hasQuery(address, query string) bool {
	_, rest, _ := strings.Cut(address, "://")
	if start := strings.IndexAny(rest, "/?#"); start >= 0 {
		rest = rest[start:]
	} else {
		rest = ""
	}
	if decoded, err := url.QueryUnescape(rest); err == nil {
		rest = decoded
	}
	wanted := text.Spaced(query)
	return wanted != "  " && strings.Contains(text.Spaced(rest), wanted)
}

var (
	searchPath = text.Regexp(`(?i)^\w+://[^/]+/([^?#]*|[^#]*#[/!][^?]*)(search|result|suche|recherche|busca|cerca|zoek|find)`)
	parameter  = text.Regexp(`[?&#]([^=?&#]+)=([^&#]*)`)
	// passedOn matches the parameters by which a hit's address tells the page what to highlight, or where the visitor came from.
	passedOn = text.Regexp(`(?i)^(h|hl|.*highlight.*|.*from.*|ref.*|utm_.*)$`)
)

func hasSearchPath(address string) bool { return searchPath().MatchString(address) }

// asksFor reports whether an address has the query as the value of a parameter, in its fragment too.
func asksFor(address, query string) bool {
	for _, pair := range parameter().FindAllStringSubmatch(address, -1) {
		value, err := url.QueryUnescape(pair[2])
		if err == nil && !passedOn().MatchString(pair[1]) && text.Spaced(value) == text.Spaced(query) && value != "" {
			return true
		}
	}
	return false
}

// arrivedAt reports whether the tab is at a hit's address. The fragment matters only for a hit within the page that listed it.
func arrivedAt(hit, address, from string) bool {
	document := func(address string) string {
		address, _, _ = strings.Cut(address, "#")
		return address
	}
	if document(hit) == document(from) {
		return hit == address
	}
	return document(hit) == document(address) || !strings.Contains(hit, "?") && samePath(hit, address) && !samePath(hit, from)
}

// samePath reports whether two addresses differ at most in their query strings and fragments.
func samePath(a, b string) bool {
	path := func(address string) string {
		address, _, _ = strings.Cut(address, "#")
		address, _, _ = strings.Cut(address, "?")
		return address
	}
	return path(a) == path(b)
}
