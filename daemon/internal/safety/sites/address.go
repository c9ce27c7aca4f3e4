// Package sites reads web addresses as a browser does, and tells which site they are on.
package sites

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// Address is a parsed http or https address.
type Address struct {
	Scheme, Host string
	// Port is 0 for the scheme's default.
	Port int
	// Rest is the path, the query and the fragment.
	Rest string
}

var (
	browserHosts = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	ignoredInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	defaultPorts = map[string]int{"http": 80, "https": 443}
)

// Parse reads an http or https address as a browser does. net/url would not do: it disagrees with
// browsers about backslashes, missing slashes and numeric hosts, and each disagreement is a way past the rules.
func Parse(address string) (p Address, ok bool) {
	address = ignoredInURL.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
	scheme, rest, _ := strings.Cut(address, ":")
	p.Scheme = strings.ToLower(scheme)
	if defaultPorts[p.Scheme] == 0 {
		return p, false
	}
	authority := strings.TrimLeft(rest, `/\`)
	if end := strings.IndexAny(authority, `/\?#`); end >= 0 {
		authority, p.Rest = authority[:end], authority[end:]
	}
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		port, err := strconv.ParseUint("0"+host[colon+1:], 10, 16)
		if err != nil {
			return p, false
		}
		if host = host[:colon]; int(port) != defaultPorts[p.Scheme] {
			p.Port = int(port)
		}
	}
	p.Host, ok = canonicalHost(host)
	return p, ok
}

// ParsePage is Parse for the address of a loaded document, where a blob belongs to the site that made it.
func ParsePage(address string) (Address, bool) { return Parse(strings.TrimPrefix(address, "blob:")) }

func canonicalHost(host string) (string, bool) {
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ip.Unmap().String(), ip.Zone() == ""
	}
	host, err := url.PathUnescape(host)
	if err == nil {
		host, err = browserHosts.ToASCII(host)
	}
	host = strings.TrimRight(host, ".")
	if err != nil || host == "" || strings.ContainsFunc(host, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`#%/:<>?@[\]^|`, r) }) {
		return "", false
	}
	if ip, ok := numericHost(host); ok {
		return ip.String(), true
	}
	return host, true
}

// numericHost reads the old ways to write an IPv4 address, such as 127.1, 0x7f.0.0.1 and 2130706433.
func numericHost(host string) (netip.Addr, bool) {
	if host[0] < '0' || host[0] > '9' || strings.Count(host, ".") > 3 || strings.ContainsAny(host, "_o") {
		return netip.Addr{}, false
	}
	parts := strings.Split(host, ".")
	var ip uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		if part == "0x" {
			part = "0"
		}
		number, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		ip = ip<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)}), true
}

// Site is the unit that a grant covers: the host without "www.", and any unusual port.
func (p Address) Site() string { return strings.TrimPrefix(p.Authority(), "www.") }

// Authority is the host, with the port unless that is the default.
func (p Address) Authority() string {
	return strings.TrimSuffix(net.JoinHostPort(p.Host, strconv.Itoa(p.Port)), ":0")
}

// Under reports whether the address is on one of the hosts or their subdomains.
func (p Address) Under(hosts ...string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool {
		before, ok := strings.CutSuffix(p.Host, strings.Trim(host, "[]"))
		return ok && (before == "" || strings.HasSuffix(before, "."))
	})
}

// IsLoopback reports a host on this machine.
func (p Address) IsLoopback() bool {
	ip, err := netip.ParseAddr(p.Host)
	return p.Under("localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// Host returns the host in what a user wrote for a site, be it a bare name or a whole address.
func Host(site string) (string, bool) {
	site = strings.TrimPrefix(strings.TrimSpace(site), "*.")
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	p, ok := Parse(site)
	return p.Host, ok && !strings.ContainsAny(p.Host, "*,")
}

// OnSite reports whether an address is on a site, as a user wrote it, or on one of its subdomains.
func OnSite(address, site string) bool {
	p, onWeb := ParsePage(address)
	host, ok := Host(site)
	return onWeb && ok && p.Under(host)
}

// IsLocal reports a host on this machine or its local network, where plain http is usual.
func (p Address) IsLocal() bool {
	if ip, err := netip.ParseAddr(p.Host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(p.Host, ".") || p.Under("localhost", "local", "internal", "lan", "home.arpa", "test")
}

// Of returns the Site of a document's address, or "" if that is not on the web.
func Of(address string) string {
	if p, ok := ParsePage(address); ok {
		return p.Site()
	}
	return ""
}
