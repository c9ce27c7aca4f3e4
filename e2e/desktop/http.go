package desktop

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The revisions of MCP that Pillion is tested with.
const (
	RevisionWithSessions = "2025-11-25"
	RevisionStateless    = "2026-07-28"
)

// Bearer is an HTTP transport that sends a token.
type Bearer string

// RoundTrip implements http.RoundTripper.
func (b Bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// Token makes a bearer token.
func (d *Desktop) Token(name string) Bearer {
	d.t.Helper()
	return Bearer(strings.TrimSpace(d.MustRun("token", "create", name).Stdout))
}

// URL is the address of a path on the daemon's port.
func (d *Desktop) URL(path string) string {
	d.t.Helper()
	return fmt.Sprintf("http://127.0.0.1:%d%s", d.Status().Port, path)
}

// HTTPClient connects over Streamable HTTP.
func (d *Desktop) HTTPClient(token Bearer, revision string) *Client {
	d.t.Helper()
	return Connect(d.t, &mcp.StreamableClientTransport{Endpoint: d.URL("/mcp"), HTTPClient: &http.Client{Transport: token}}, revision)
}
