package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

// ErrNotRunning means that nothing was sent, because no daemon listens.
var ErrNotRunning = errors.New("the Pillion daemon is not running; start it with `pillion serve`, or run `pillion doctor`")

// Client talks to the daemon of one home.
type Client struct {
	http *http.Client
}

// SocketPath is where the daemon of a home listens.
func SocketPath(home config.Home) string { return home.Path("control.sock") }

// NewClient makes a client. It connects when first used, and again after a restart.
func NewClient(home config.Home) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := (&net.Dialer{}).DialContext(ctx, "unix", SocketPath(home))
		if err != nil {
			return nil, ErrNotRunning
		}
		return conn, nil
	}
	return &Client{http: &http.Client{Transport: &http.Transport{DialContext: dial}}}
}

func (c *Client) post(ctx context.Context, path string, in any) (*http.Response, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://pillion"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if errors.Is(err, ErrNotRunning) {
		return nil, ErrNotRunning
	}
	return response, err
}
