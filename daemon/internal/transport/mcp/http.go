package mcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

type callerKey struct{}

// HTTP serves MCP over Streamable HTTP to callers that Authenticated has let in.
type HTTP struct {
	sessions  *control.Sessions
	transport *server.StreamableHTTPServer
}

// NewHTTP serves the dispatcher's tools, and follows their changes.
func NewHTTP(dispatcher *dispatch.Dispatcher, sessions *control.Sessions) *HTTP {
	core := newCore(func(ctx context.Context) dispatch.Caller {
		caller, _ := ctx.Value(callerKey{}).(dispatch.Caller)
		return caller
	}, dispatcher.Call)
	var listing sync.Mutex
	list := func(dispatch.Event) {
		listing.Lock()
		defer listing.Unlock()
		core.setTools(dispatcher.Registry.Current().Tools)
	}
	dispatcher.Bus.On(dispatch.EventToolsChanged, list)
	list(dispatch.Event{})
	return &HTTP{sessions, server.NewStreamableHTTPServer(core.mcp, server.WithSessionIdleTTL(control.SessionIdle))}
}

// Serve answers one request. Each MCP session of a token is a caller of its own.
// The stateless revision has no sessions, so there the token is the caller.
func (h *HTTP) Serve(w http.ResponseWriter, r *http.Request, caller dispatch.Caller) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxMessageBytes))
	if err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusRequestEntityTooLarge)
		fmt.Fprintln(w, tooLarge([]byte("null")))
		return
	}
	caller.Profile = r.URL.Query().Get("profile")
	if caller.Toolsets, err = ParseToolsets(r.URL.Query().Get("toolsets")); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	session := r.Header.Get(server.HeaderKeySessionID)
	if session != "" {
		caller.ID += fmt.Sprintf("-%.8x", sha256.Sum256([]byte(session)))
	}
	var message struct{ Method mcp.MCPMethod }
	_ = json.Unmarshal(body, &message) // mcp-go words the error.
	switch {
	case message.Method == mcp.MethodNotificationCancelled && (session == "" || mcp.IsModernProtocol(r.Header.Get("Mcp-Protocol-Version"))):
		// With no session, mcp-go would cancel any client's call with that id. Such clients cancel by closing the request.
		w.WriteHeader(http.StatusAccepted)
		return
	case r.Method == http.MethodDelete:
		defer h.sessions.End(caller.ID)
	case session != "" || message.Method == mcp.MethodToolsCall:
		leave, err := h.sessions.Join(caller, control.ViaHTTP)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		defer leave()
	}
	r = r.WithContext(context.WithValue(r.Context(), callerKey{}, caller))
	r.Body = io.NopCloser(bytes.NewReader(body))
	h.transport.ServeHTTP(w, r)
}
