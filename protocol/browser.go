package protocol

// Browser describes a connected profile.
type Browser struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Browser string `json:"browser"`
	Build   string `json:"build"`
	// DebuggerForbidden is the browser's own message, once a policy has refused the debugger.
	DebuggerForbidden string `json:"debuggerForbidden,omitempty"`
}
