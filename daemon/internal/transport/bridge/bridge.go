// Package bridge holds the WebSocket links to the browser profiles.
package bridge

import (
	"context"
	"encoding/json"

	"github.com/pillion-mcp/pillion/protocol"
)

// Link is the connection to one browser profile.
type Link interface {
	// ID stays the same when the profile reconnects or is renamed.
	ID() string
	// ByKey is true for a browser that was let in by a key, and not by the native host: a paired or a throwaway one.
	ByKey() bool
	// Request sends one request, once, and decodes its answer into out, which may be nil.
	// Every failure is a *protocol.Error: the extension's own; CodeNoBrowser when nothing was sent;
	// CodeUnknown when the link dropped or ctx ended after sending (NoticeCancel is then sent if it can be).
	Request(ctx context.Context, method protocol.Method, scope *protocol.Scope, in, out any) error
	// Notify sends a notice, if the link is up.
	Notify(method protocol.Method, data any)
}

// Links is the set of connected profiles.
type Links interface {
	// Pick returns the profile with that id or name (in any letter case), never another. With "" it
	// returns the only one. It waits a moment for a browser that is about to reconnect, and otherwise
	// fails with CodeNoBrowser, listing the profiles and naming `pillion doctor`.
	Pick(ctx context.Context, profile string) (Link, error)
	// Broadcast sends a notice to every profile.
	Broadcast(method protocol.Method, data any)
	// OnNotice adds a listener. It runs on the link's reader, so it must not block.
	OnNotice(method protocol.Method, listener func(from Link, data json.RawMessage))
}
