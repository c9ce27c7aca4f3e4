package control

import (
	"context"
	"errors"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Call runs a tool, and sends it only once. A failure to reach the daemon is a result too,
// except for ErrNotRunning: then nothing was sent, and the call may be made again.
func (c *Client) Call(ctx context.Context, call dispatch.Call, via string) (ToolReply, error) {
	// A daemon that is frozen must not hold the client past its own patience.
	ctx, cancel := context.WithTimeout(ctx, dispatch.CallTimeout+2*time.Second)
	defer cancel()
	reply, err := CallTool.Call(ctx, c, ToolCall{Call: call, Via: via})
	switch {
	case err == nil || errors.Is(err, ErrNotRunning):
		return reply, err
	case errors.Is(err, ErrLost):
		err = protocol.Errorf(protocol.CodeUnknown, "Outcome unknown: the link to the Pillion daemon was cut during %s. It may or may not have happened, and it was not sent again. Check the page with browser_snapshot before you repeat it.", call.Tool)
	default:
		err = protocol.Errorf(protocol.CodeRefused, "Nothing was done: %v.", err)
	}
	return ToolReply{Result: dispatch.Failure(err)}, nil
}
