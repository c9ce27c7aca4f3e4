package control

import (
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Question is an approval that a task's runner asks for by itself. Asking again with the same Key
// waits on the same request.
type Question struct {
	Caller     dispatch.Caller `json:"caller"`
	Key        string          `json:"key"`
	Kind       string          `json:"kind"`
	Action     string          `json:"action"`
	Reason     string          `json:"reason"`
	URL        string          `json:"url"`
	Screenshot []byte          `json:"screenshot,omitempty"`
}

// The gate's routes.
const (
	Approvals Route[None, []protocol.Approval] = "/approvals"
	Answer    Route[protocol.Answer, None]     = "/approvals/answer"
	// Ask waits for policy.wait at most, and then answers with the status "pending".
	Ask       Route[Question, protocol.ApprovalState] = "/approvals/ask"
	SetPaused Route[bool, None]                       = "/paused"
)

// The routes for standing answers. Revoke takes a grant's id, a site, or "*" for all.
const (
	Grants Route[None, []protocol.Grant]   = "/grants"
	Revoke Route[string, []protocol.Grant] = "/grants/revoke"
)
