package host

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/version"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	fetchTime    = 30 * time.Second
	maxRedirects = 5
)

type fetchRequest struct {
	URL, Method, Body string
	Headers           map[string]string
	Encoding          encoding
}

type fetchResponse struct {
	Status  int               `json:"status"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	Text    string            `json:"text"`
	Bytes   []byte            `json:"base64"`
}

func (i *Instance) fetch(in fetchRequest) (any, error) {
	body, err := in.Encoding.decode(in.Body)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(i.ctx, fetchTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, strings.ToUpper(in.Method), in.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", fmt.Sprintf("Pillion/%s (plugin %s)", version.Version, i.name))
	for name, value := range in.Headers {
		request.Header.Set(name, value)
	}
	client := http.Client{Transport: checkedTransport{i}, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return fmt.Errorf("there were more than %d redirects", maxRedirects)
		}
		return nil
	}}
	response, err := client.Do(request)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := readLimited(response.Body, "the response")
	return fetchResponse{response.StatusCode, response.Request.URL.String(), flatten(response.Header), string(data), append([]byte{}, data...)}, err
}

func flatten(header http.Header) map[string]string {
	flat := map[string]string{}
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

// checkedTransport judges each request as it is sent, so every redirect is judged too.
type checkedTransport struct{ *Instance }

func (t checkedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.mayFetch(request.URL); err != nil {
		return nil, err
	}
	if request.URL.Scheme == "http" && !namesLocalHost(request.URL.Hostname()) {
		return publicTransport().RoundTrip(request)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (i *Instance) mayFetch(address *url.URL) error {
	defaultPort, web := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	if !web {
		return protocol.Errorf(protocol.CodeRefused, "no permission covers %.80q; fetch takes only http and https addresses", address)
	}
	host, port := address.Hostname(), cmp.Or(address.Port(), defaultPort)
	number, _ := strconv.Atoi(port)
	switch {
	case !i.Manifest.AllowsFetch(host, port):
		return i.permissionError(manifest.Fetch + host)
	case number == i.Port && namesLocalHost(host):
		return protocol.Errorf(protocol.CodeRefused, "no permission covers Pillion's own port; use ctx.call")
	case manifest.OnSites(i.Settings().Policy.Deny, address.String()):
		return protocol.Errorf(protocol.CodeRefused, "no permission covers %s, which is in policy.deny", host)
	}
	return nil
}

// namesLocalHost is true when the user, on granting the host, could see where it is.
func namesLocalHost(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	_, notIP := netip.ParseAddr(host)
	return notIP == nil || !strings.Contains(host, ".") || slices.ContainsFunc([]string{".localhost", ".local", ".lan", ".internal", ".home.arpa"},
		func(suffix string) bool { return strings.HasSuffix(host, suffix) })
}

// publicTransport is for plain HTTP to a public name, whose owner could point it at the user's own network.
// With HTTPS, the certificate rules that out.
var publicTransport = sync.OnceValue(func() *http.Transport {
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return refusePrivate(address) }}
	return &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: time.Minute}
})

func refusePrivate(address string) error {
	endpoint, err := netip.ParseAddrPort(address)
	if ip := endpoint.Addr().Unmap(); err != nil || !ip.IsGlobalUnicast() || ip.IsPrivate() {
		return protocol.Errorf(protocol.CodeRefused, "the host leads to the private address %s; use https, or ask for the permission fetch:%[1]s", ip)
	}
	return nil
}
