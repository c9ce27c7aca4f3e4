package control

import (
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// The daemon's own routes.
const (
	GetStatus Route[None, Status] = "/status"
	// Watch answers once the daemon's revision differs from the one sent. The zero Revision is answered at once.
	Watch Route[Revision, Status] = "/watch"
	// HoldSession never answers. The caller's session lasts until the request is closed.
	HoldSession Route[dispatch.Caller, None] = "/attend"
	// ListTools takes toolsets, or none for the default ones.
	ListTools Route[[]string, []dispatch.Tool] = "/tools"
	CallTool  Route[ToolCall, ToolReply]       = "/call"
	Stop      Route[None, None]                = "/stop"
)

// Status is what `pillion status --json` prints.
type Status struct {
	Version  string             `json:"version"`
	PID      int                `json:"pid"`
	Started  time.Time          `json:"started"`
	Port     int                `json:"port"`
	Paused   bool               `json:"paused"`
	Browsers []protocol.Browser `json:"browsers"`
	Clients  []Session          `json:"clients"`
	// ConfigProblem says why the saved config.toml is not the one in force.
	ConfigProblem string   `json:"configProblem,omitempty"`
	Revision      Revision `json:"revision"`
	Goroutines    int      `json:"goroutines"`
	HeapBytes     uint64   `json:"heapBytes"`
}

// Revision changes with the daemon's state and its list of tools, and with each restart.
// A watcher that sends no State is woken by the tools alone.
type Revision struct {
	State int64 `json:"state,string"`
	Tools int64 `json:"tools,string"`
}

// The ways in which a client reaches the daemon.
const (
	ViaStdio = "stdio"
	ViaHTTP  = "http"
	ViaCLI   = "cli"
)

// Session is a connected client.
type Session struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Via   string    `json:"via"`
	Since time.Time `json:"since"`
}

// ToolCall is a call, and the way by which its caller came.
type ToolCall struct {
	dispatch.Call
	Via string `json:"via"`
}

// ToolReply is a call's result, and the id of the browser profile that the caller is bound to.
type ToolReply struct {
	dispatch.Result
	Profile string `json:"profile,omitempty"`
}

// The routes of the native host, the tray and doctor.
const (
	// Ticket gives the native host what one connection of the extension needs.
	Ticket Route[None, protocol.Ticket] = "/bridge/ticket"
	// PairingCode makes a one-time code for a browser that has no native host.
	PairingCode Route[None, string] = "/bridge/code"
	// Unpair forgets every key that was made from a code, and answers with their number.
	Unpair Route[None, int] = "/bridge/unpair"
	// GetLinks describes the daemon's connections to the extension.
	GetLinks Route[None, Links] = "/bridge/links"
	// WatchPanel answers once the panel's revision differs from the one sent.
	WatchPanel Route[string, protocol.Panel] = "/panel"
)

// Links is what doctor and `pillion pair` need to know beyond the Status.
type Links struct {
	// Build is the extension that the daemon carries.
	Build string `json:"build"`
	// Mismatch says which side to update, after a browser was refused for its protocol.
	Mismatch string `json:"mismatch,omitempty"`
	// Paired names the profile that used the latest pairing code, once one has.
	Paired string `json:"paired,omitempty"`
}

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

	Evidence []string                  `json:"evidence,omitempty"`
	Details  []protocol.ApprovalDetail `json:"details,omitempty"`
	Request  *protocol.ApprovalRequest `json:"request,omitempty"`
}

// The gate's routes.
const (
	Approvals Route[None, []protocol.Approval] = "/approvals"
	Answer    Route[protocol.Answer, None]     = "/approvals/answer"
	// Ask waits for policy.wait at most, and then answers with the status "pending".
	Ask       Route[Question, protocol.ApprovalState] = "/approvals/ask"
	SetPaused Route[bool, None]                       = "/paused"
)

// The routes for grants, the user's "always" answers. Revoke takes a grant's id, a site, or "*" for all.
const (
	Grants Route[None, []protocol.Grant]   = "/grants"
	Revoke Route[string, []protocol.Grant] = "/grants/revoke"
)

// TrajectorySaved takes the folder of a record that a command has finished, for the plugins that store them.
const TrajectorySaved Route[string, None] = "/trajectory/saved"

// RecordingRequest names the routine to record, and the browser profile in whose front tab to do so.
type RecordingRequest struct {
	Name    string `json:"name"`
	Profile string `json:"profile,omitempty"`
}

// The routes that record a routine. AwaitRecording answers when the recording has ended, and ends it if its request is closed.
const (
	StartRecording Route[RecordingRequest, None]   = "/routine/record"
	StopRecording  Route[None, None]               = "/routine/stop"
	AwaitRecording Route[None, protocol.Recording] = "/routine/await"
)
