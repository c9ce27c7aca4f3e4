package control

import "github.com/pillion-mcp/pillion/protocol"

// The routes of the native host, the tray and doctor.
const (
	// Ticket gives the native host what one connection of the extension needs.
	Ticket Route[None, protocol.Ticket] = "/bridge/ticket"
	// PairingCode makes a one-time code for a browser that has no native host.
	PairingCode Route[None, string] = "/bridge/code"
	// Unpair forgets every key that was made from a code, and answers with their number.
	Unpair Route[None, int] = "/bridge/unpair"
	// GetLinks says how the extension's side of the daemon stands.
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
