package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// ErrNotRunning means that nothing was sent, because no daemon listens.
var ErrNotRunning = errors.New("the Pillion daemon is not running; start it with `pillion serve`, or run `pillion doctor`")

// ErrLost means that the request may have arrived, but its answer did not.
var ErrLost = errors.New("the connection to the Pillion daemon was lost")

// Client talks to the daemon of one home.
type Client struct {
	http *http.Client
}

// NewClient makes a client. It connects when first used, and again after a restart.
func NewClient(home config.Home) *Client {
	connect := func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, home) }
	return &Client{http: &http.Client{Transport: &http.Transport{DialContext: connect, MaxIdleConnsPerHost: 4}}}
}

// Close drops the connections that are kept for reuse.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) post(ctx context.Context, path string, in any) (*http.Response, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	if len(body) > MaxRequestBytes {
		return nil, fmt.Errorf("the request is over the limit of %d MiB; send less at a time", MaxRequestBytes>>20)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://pillion"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set(progressHeader, "yes")
	response, err := c.http.Do(request)
	if errors.Is(err, ErrNotRunning) {
		return nil, ErrNotRunning
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLost, errors.Unwrap(err))
	}
	return response, nil
}

// Call runs a tool, and sends it only once. A failure to reach the daemon is a result too,
// except for ErrNotRunning: then nothing was sent, and the call may be made again.
func (c *Client) Call(ctx context.Context, call dispatch.Call, via string) (ToolReply, error) {
	// Time out here too, in case the daemon is frozen and never answers.
	ctx, cancel := context.WithTimeout(ctx, dispatch.CallTimeout+2*time.Second)
	defer cancel()
	var steps stepsDone
	reply, err := CallTool.Call(steps.watch(ctx), c, ToolCall{Call: call, Via: via})
	switch {
	case err == nil || errors.Is(err, ErrNotRunning):
		return reply, err
	case errors.Is(err, ErrLost):
		err = protocol.Errorf(protocol.CodeUnknown, "Outcome unknown: the connection to the Pillion daemon was lost during %s. It may or may not have happened, and it was not sent again. Check the page with browser_snapshot before you repeat it.%s", call.Tool, steps.describe())
	default:
		err = protocol.Errorf(protocol.CodeRefused, "Nothing was done: %v.", err)
	}
	return ToolReply{Result: dispatch.Failure(err)}, nil
}
