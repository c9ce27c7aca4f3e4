package browser

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

const maxAddressBytes = 32 << 10

// A colon before digits starts a port, as in "localhost:3000", and not the rest of a URL.
var hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:($|[^0-9]|[0-9]+[^0-9/?#])`)

// ParseAddress turns an address as people write it into a full URL that Go and the browser read alike.
func ParseAddress(written string) (string, error) {
	address := strings.NewReplacer("\t", "", "\n", "", "\r", "").Replace(strings.TrimSpace(written))
	if len(address) > maxAddressBytes {
		return "", protocol.Errorf(protocol.CodeBadArgument, "The url is over the limit of 32 KiB. Use a shorter one.")
	}
	bad := protocol.Errorf(protocol.CodeBadArgument, "%.200q is not a URL. Give a full address, such as https://example.com/page.", written)
	guessed := !hasScheme.MatchString(address)
	if guessed {
		address = "https://" + strings.TrimPrefix(address, "//")
	}
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme = strings.ToLower(scheme); scheme != "http" && scheme != "https" {
		return scheme + ":" + rest, nil // The gate says why.
	}
	rest, slashes := strings.CutPrefix(rest, "//")
	// The browser ends the host at a backslash too, and is lenient about what follows.
	end := strings.IndexAny(rest+"/", `/\?#`)
	origin, err := url.Parse(scheme + "://" + rest[:end])
	if !slashes || err != nil || origin.Hostname() == "" {
		return "", bad
	}
	host := strings.ToLower(origin.Hostname())
	local := host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host) != nil
	if guessed && local {
		scheme = "http"
	} else if guessed && !strings.Contains(host, ".") && origin.Port() == "" {
		return "", bad
	}
	path := rest[end:]
	if strings.HasPrefix(path, `\`) {
		path = "/" + path[1:]
	}
	return scheme + "://" + rest[:end] + path, nil
}
