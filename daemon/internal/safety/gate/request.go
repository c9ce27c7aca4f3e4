package gate

import (
	"context"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// Request is one effect that a call is about to have. Exactly one of Action, Navigate and Close is set.
type Request struct {
	Call dispatch.Call
	Tab  protocol.Tab
	// Action is what will be sent. Its Text still holds any {{secret:NAME}}.
	Action *protocol.Action
	// Navigate is the address to be opened, or NavigateBack, NavigateForward or NavigateReload.
	Navigate string
	Close    bool
	// Element is the action's target (for a key, the focused element); Destination is where a drag ends.
	Element, Destination *protocol.Facts
	// Through are the elements that a drag passes on its way.
	Through []*protocol.Facts
	// EndsPress is true when a key or a button comes up on the very element on which its going down was judged.
	EndsPress bool
	// Screenshot takes a PNG of the tab with Element outlined. It fails while a dialog is open.
	Screenshot func(ctx context.Context) ([]byte, error)
	// Inspect reads Element again with the details for a question. It fails if the element is hidden or disabled.
	Inspect func(ctx context.Context) (*protocol.Facts, error)
	// PageText returns the page's visible text before masking, for checkpoints that need it.
	PageText func(ctx context.Context) (string, error)
	// LinksTo returns the page's links to an address, so that opening it is judged like clicking them.
	LinksTo func(ctx context.Context, address string) []protocol.Facts

	// opener is the control that got the caller's previous input, and so opened any dialog.
	opener *protocol.Facts
}

// The values of Request.Navigate that are no address.
const (
	NavigateBack    = "back"
	NavigateForward = "forward"
	NavigateReload  = "reload"
)

// usesHistory is true for a navigation to a page of the tab's history, the current one included.
func (r Request) usesHistory() bool {
	return r.Navigate == NavigateBack || r.Navigate == NavigateForward || r.Navigate == NavigateReload
}

// isSecondPress is true for the rest of a double click whose first press put another control under the pointer.
func (r Request) isSecondPress() bool {
	return r.Action != nil && r.Action.Kind == protocol.ActClick && r.Action.Clicks == 2
}

// Verdict is the gate's permission to go on.
type Verdict struct {
	// Approval is set when the user was asked.
	Approval *protocol.ApprovalState
	// Decided is true when an answer or a grant covers what the action does.
	Decided bool
	// Adopt is true when the user gave the caller their tab.
	Adopt bool
	// Text replaces Action.Text: it has the secrets filled in. Secret is true if there were any.
	Text   string
	Secret bool
	// Shown is how a reply names the secrets in Text, such as "<bank>".
	Shown string
}

// address is where a request has its effect: its destination, its element's frame, or its tab.
func (r Request) address() string {
	switch {
	case r.Navigate != "" && !r.usesHistory():
		return r.Navigate
	case r.Element != nil && sites.Of(r.Element.URL) != "":
		return r.Element.URL
	}
	return r.Tab.URL
}
