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
	// Attend never answers. The caller's session lasts until the request is closed.
	Attend Route[dispatch.Caller, None] = "/attend"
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
