package protocol

// Notices of the handshake, and about the browser itself.
const (
	// NoticeChallenge (daemon: Challenge) answers the Hello of a browser that is paired by code.
	NoticeChallenge Method = "challenge"
	// NoticeProof (extension: a string) answers the Challenge.
	NoticeProof Method = "proof"
	// NoticeDebuggerForbidden (extension: a string) quotes a policy's refusal of the debugger. "" takes it back.
	NoticeDebuggerForbidden Method = "debuggerForbidden"
	// NoticeTwin (daemon) says that a connected profile has the same id, as a copied profile does.
	NoticeTwin Method = "twin"
)

// KeyFromCode is Hello.Key while a browser pairs for the first time.
const KeyFromCode = "code"

// Challenge proves that the daemon knows the pairing key, and asks the extension to do the same.
type Challenge struct {
	Nonce string `json:"nonce"`
	Proof string `json:"proof"`
}

// HostRequest is a message from the extension to the native host.
type HostRequest struct {
	// Start is sent only when the user asks for the daemon to be started.
	Start bool `json:"start"`
}
