package gate

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// place is where a web address leads.
type place struct {
	scheme, host string
	// port is 0 for the scheme's own.
	port int
	// rest is the path, the query and the fragment.
	rest string
}

var (
	browserHosts = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	ignoredInURL = strings.NewReplacer("\t", "", "\n", "", "\r", "")
	defaultPorts = map[string]int{"http": 80, "https": 443}
)

// locate reads an http or https address as a browser does. net/url would not do: it disagrees with
// browsers about backslashes, missing slashes and numeric hosts, and each disagreement is a way past the rules.
func locate(address string) (p place, ok bool) {
	address = ignoredInURL.Replace(strings.TrimFunc(address, func(r rune) bool { return r <= ' ' }))
	scheme, rest, _ := strings.Cut(address, ":")
	p.scheme = strings.ToLower(scheme)
	if defaultPorts[p.scheme] == 0 {
		return p, false
	}
	authority := strings.TrimLeft(rest, `/\`)
	if end := strings.IndexAny(authority, `/\?#`); end >= 0 {
		authority, p.rest = authority[:end], authority[end:]
	}
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		port, err := strconv.ParseUint("0"+host[colon+1:], 10, 16)
		if err != nil {
			return p, false
		}
		if host = host[:colon]; int(port) != defaultPorts[p.scheme] {
			p.port = int(port)
		}
	}
	p.host, ok = canonicalHost(host)
	return p, ok
}

// locatePage is locate for the address of a loaded document, where a blob belongs to the site that made it.
func locatePage(address string) (place, bool) { return locate(strings.TrimPrefix(address, "blob:")) }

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

// site is what a grant is for: the host without "www.", and any unusual port.
func (p place) site() string { return strings.TrimPrefix(p.authority(), "www.") }

func (p place) authority() string {
	return strings.TrimSuffix(net.JoinHostPort(p.host, strconv.Itoa(p.port)), ":0")
}

// under reports whether the place is on one of the hosts or their subdomains.
func (p place) under(hosts ...string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool {
		before, ok := strings.CutSuffix(p.host, strings.Trim(host, "[]"))
		return ok && (before == "" || strings.HasSuffix(before, "."))
	})
}

func (p place) loopback() bool {
	ip, err := netip.ParseAddr(p.host)
	return p.under("localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}

// Host returns the host in what a user wrote for a site, be it a bare name or a whole address.
func Host(site string) (string, bool) {
	site = strings.TrimPrefix(strings.TrimSpace(site), "*.")
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	p, ok := locate(site)
	return p.host, ok && !strings.ContainsAny(p.host, "*,")
}

// OnSite reports whether an address is on a site, as a user wrote it, or on one of its subdomains.
func OnSite(address, site string) bool {
	p, onWeb := locatePage(address)
	host, ok := Host(site)
	return onWeb && ok && p.under(host)
}
