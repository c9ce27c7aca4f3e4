// Package gate is the gate: it decides what a caller may see and do, and asks the user when it must.
package gate

import (
	"context"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Request is one effect that a call is about to have. Exactly one of Action, Navigate and Close is set.
type Request struct {
	Call dispatch.Call
	Tab  protocol.Tab
	// Action is what will be sent. Its Text still holds any {{secret:NAME}}.
	Action *protocol.Action
	// Navigate is the address to be opened, or NavigateBack.
	Navigate string
	Close    bool
	// Element is the action's target (for a key, the focused element); Destination is where a drag ends.
	Element, Destination *protocol.Facts
	// Screenshot takes a PNG of the tab with Element outlined. It fails while a dialog is open.
	Screenshot func(ctx context.Context) ([]byte, error)
	// PageText returns the page's visible text, for checkpoints that need it.
	PageText func(ctx context.Context) (string, error)
	// LinksTo returns the page's links to an address, so that opening it is judged like clicking them.
	LinksTo func(ctx context.Context, address string) []protocol.Facts
}

// NavigateBack stands for the tab's previous page in Request.Navigate.
const NavigateBack = "back"

// Verdict is the gate's leave to go on.
type Verdict struct {
	// Approval is set when the user was asked.
	Approval *protocol.ApprovalState
	// Adopt is true when the user gave the caller their tab.
	Adopt bool
	// Text replaces Action.Text: it has the secrets filled in. Secret is true if there were any.
	Text   string
	Secret bool
	// Shown is how a reply names the secrets in Text, such as "<bank>".
	Shown string
}

// Keeper is the gate as the browser layer sees it. Its refusals are *protocol.Error values.
type Keeper interface {
	// Rules returns the site rules that travel with the caller's requests.
	Rules(caller dispatch.Caller) protocol.SiteRules
	// Visible reports, without asking anybody, whether the caller may know of an address and its title.
	Visible(caller dispatch.Caller, address string) bool
	// Admit is asked before a page is read or opened, and again about where an action ended up.
	Admit(ctx context.Context, call dispatch.Call, address string) error
	// Judge is asked before every effect. It may wait for the user.
	Judge(ctx context.Context, request Request) (Verdict, error)
	// Upload resolves a path that a caller wants to send to a page, or refuses it.
	Upload(path string) (string, error)
	// Ask puts a question to the user, and waits for policy.wait at most.
	Ask(ctx context.Context, call dispatch.Call, question Question) (protocol.ApprovalState, error)
	// Scrub takes secrets out of text that goes anywhere but into a reply, such as a file.
	Scrub(text string) string
}
