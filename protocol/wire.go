// Package protocol defines what crosses the WebSocket between the daemon and the extension.
// Go is the source; `make generate` writes extension/src/shared/protocol.ts from it.
package protocol

import "encoding/json"

// Version is the wire protocol's number. Both sides must have the same one.
const Version = 1

// MaxMessageBytes bounds one WebSocket message in either direction.
const MaxMessageBytes = 48 << 20

// NativeHost is the name under which the browser finds the pillion binary.
const NativeHost = "dev.pillion.host"

// Message is one frame: a request (ID and Method), its answer (ID alone) or a notice (Method alone).
type Message struct {
	ID     int64           `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Scope  *Scope          `json:"scope,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	Error  *Error          `json:"error,omitempty"`
}

// Scope says for whom, where and for how long a request runs.
type Scope struct {
	Caller string `json:"caller"`
	Client string `json:"client"`
	// Tab is zero for the caller's current tab.
	Tab       int        `json:"tab,omitempty"`
	TimeoutMs int        `json:"timeoutMs"`
	Sites     SiteRules  `json:"sites"`
	Writes    WriteRules `json:"writes,omitzero"`
	// IdleDetachMs is how long the debugger stays attached after the request.
	IdleDetachMs int `json:"idleDetachMs"`
	// Events names the notices that somebody listens for, so that the others cost nothing.
	Events []string `json:"events,omitempty"`
}

// SiteRules travel with each request, so that a refused frame's content never leaves the page.
// Hosts are lower-case ASCII and include their subdomains.
type SiteRules struct {
	// Allow holds lists of hosts. A site must be on every list.
	Allow [][]string `json:"allow,omitempty"`
	Deny  []string   `json:"deny,omitempty"`
	// OwnPort is the daemon's loopback port.
	OwnPort int `json:"ownPort,omitempty"`
}

// Ticket is the native host's answer: where to connect, and one single-use value for each side.
type Ticket struct {
	Port           int    `json:"port,omitempty"`
	ExtensionProof string `json:"extensionProof,omitempty"`
	DaemonProof    string `json:"daemonProof,omitempty"`
	// Error says why there is no ticket.
	Error string `json:"error,omitempty"`
}

// Hello is the extension's first message.
type Hello struct {
	Protocol int    `json:"protocol"`
	Proof    string `json:"proof"`
	// Key and Nonce are sent by a browser that was paired by code and so has no ticket.
	Key   string `json:"key,omitempty"`
	Nonce string `json:"nonce,omitempty"`
	// ProfileID is random and stays with the browser profile.
	ProfileID string `json:"profileId"`
	Browser   string `json:"browser"`
	// Build identifies the extension's files.
	Build string `json:"build"`
}

// Welcome answers Hello. With Error set, the daemon closes the link.
type Welcome struct {
	Protocol int    `json:"protocol"`
	Proof    string `json:"proof"`
	Profile  string `json:"profile,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Code names a kind of failure.
type Code string

// The kinds of failure.
const (
	CodeBadArgument Code = "bad_argument"
	CodeNoBrowser   Code = "no_browser"
	CodeNoTab       Code = "no_tab"
	CodeNotFound    Code = "not_found"
	CodeAmbiguous   Code = "ambiguous"
	CodeGone        Code = "gone"
	CodeChanged     Code = "changed"
	CodeHidden      Code = "hidden"
	CodeCovered     Code = "covered"
	CodeDisabled    Code = "disabled"
	CodeNotReached  Code = "not_reached"
	CodeDialogOpen  Code = "dialog_open"
	CodeLoadFailed  Code = "load_failed"
	CodeUnreadable  Code = "unreadable"
	CodeRefused     Code = "refused"
	CodePaused      Code = "paused"
	CodeHeld        Code = "held"
	CodeTimeout     Code = "timeout"
	CodeUnknown     Code = "outcome_unknown"
	CodeScript      Code = "script"
	// CodeRunning is no failure, and no success yet: a script goes on after its call.
	CodeRunning  Code = "running"
	CodeInternal Code = "internal"
)

// Error is a failure that says why it happened and what to do next.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	// Approval is set when the gate holds the action.
	Approval *ApprovalState `json:"approval,omitempty"`
}

func (e *Error) Error() string { return e.Message }
