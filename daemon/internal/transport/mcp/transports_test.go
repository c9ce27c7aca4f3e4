package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

type openGuard struct{}

func (openGuard) Before(ctx context.Context, _ dispatch.Call) (context.Context, context.CancelFunc, error) {
	return ctx, func() {}, nil
}

func (openGuard) After(_ dispatch.Call, result dispatch.Result) dispatch.Result { return result }

// serveHTTP returns the address of a server with no tools, and a way to give it one.
func serveHTTP(t *testing.T) (address string, offer func(name string, handler dispatch.Handler)) {
	bus := &dispatch.Bus{}
	dispatcher := dispatch.New(bus, openGuard{})
	home, _ := config.HomeAt(t.TempDir())
	transport := NewHTTP(dispatcher, control.NewSessions(t.Context(), home, bus))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		transport.Serve(w, r, dispatch.Caller{ID: "test", Name: "test"})
	}))
	t.Cleanup(server.Close)
	return server.URL, func(name string, handler dispatch.Handler) {
		offered := dispatch.Tool{Name: name, Toolset: dispatch.SetRead, Gating: dispatch.GateNested, InputSchema: json.RawMessage(`{"type":"object"}`), Handler: handler}
		if err := dispatcher.Registry.Set("test", dispatch.Group{Tools: []dispatch.Tool{offered}}); err != nil {
			t.Fatal(err)
		}
	}
}

func connect(t *testing.T, address, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: address}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestHTTPClientsHearOfNewTools(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			address, offer := serveHTTP(t)
			heard := make(chan struct{}, 100)
			connect(t, address, revision, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { heard <- struct{}{} }})
			// The client opens its stream in its own time, so the list keeps changing until it has.
			for name := "x"; len(name) < 100; name += "x" {
				offer(name, nil)
				select {
				case <-heard:
					return
				case <-time.After(200 * time.Millisecond):
				}
			}
			t.Fatal("no notification came")
		})
	}
}

func TestAStatelessCallIsCancelledOnlyByItsOwnClient(t *testing.T) {
	address, offer := serveHTTP(t)
	running := make(chan context.Context)
	offer("hold", func(ctx context.Context, _ dispatch.Call) dispatch.Result {
		running <- ctx
		<-ctx.Done()
		return dispatch.Result{}
	})
	session := connect(t, address, "2026-07-28", nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = session.CallTool(ctx, &mcp.CallToolParams{Name: "hold"}) }()
	call := <-running
	for _, id := range []string{"1", "2", "3"} {
		notice := `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
		response, err := http.Post(address, "application/json", strings.NewReader(notice))
		if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusAccepted || call.Err() != nil {
			t.Fatalf("cancelling id %s gave %v, %v, and the call has %v", id, response, err, call.Err())
		}
	}
	cancel()
	<-call.Done()
	if !errors.Is(call.Err(), context.Canceled) {
		t.Errorf("the call ended with %v", call.Err())
	}
}
