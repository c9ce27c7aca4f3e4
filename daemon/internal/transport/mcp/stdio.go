package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// maxCallsAtOnce is the most that mcp-go allows. Further calls wait in its queue.
	maxCallsAtOnce = 100
	// listWait is under the 3 s after which some clients give up on a server.
	listWait = 2 * time.Second
	// A relay with no daemon looks for one at growing intervals between these two.
	firstRetry, lastRetry = 50 * time.Millisecond, 2 * time.Second
)

// Relay is the stdio entry: an MCP server that passes calls to the daemon, and outlives it.
type Relay struct {
	Daemon *control.Client
	// Start starts the daemon unless it runs. It is used at launch and for a call, so `pillion stop` holds until then.
	Start func(context.Context) error
	// Ready, if set, is awaited before each call.
	Ready func(context.Context) error
	// BuiltIn is listed while no daemon answers.
	BuiltIn  []dispatch.Tool
	Profile  string
	Toolsets []string

	core     *core
	id       string
	launched chan struct{}
	listing  sync.Mutex
	mu       sync.Mutex
	// pinned is the profile of the first call. It is kept here, because a restarted daemon does not know it.
	pinned string
}

// Serve answers the client until in or ctx ends.
func (r *Relay) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.id = "stdio-" + strings.ToLower(rand.Text()[:16])
	r.core = newCore(r.caller, r.call)
	r.BuiltIn = slices.DeleteFunc(r.BuiltIn, func(t dispatch.Tool) bool { return !t.In(r.Toolsets) })
	r.core.setTools(r.BuiltIn)
	r.launched = make(chan struct{})
	go func() {
		_ = r.Start(ctx) // A call tries again, and reports the cause.
		close(r.launched)
		r.followTools(ctx)
	}()
	var holding sync.Once
	r.core.hooks.AddOnSuccess(func(request context.Context, _ any, method mcp.MCPMethod, _, _ any) {
		if method != mcp.MethodPing {
			holding.Do(func() { go r.holdSession(ctx, r.caller(request)) })
		}
	})
	r.core.hooks.AddBeforeListTools(func(ctx context.Context, _ any, _ *mcp.ListToolsRequest) { r.awaitTools(ctx) })
	r.core.hooks.AddBeforeCallTool(func(ctx context.Context, _ any, request *mcp.CallToolRequest) {
		if r.core.mcp.GetTool(request.Params.Name) == nil {
			r.awaitTools(ctx)
		}
	})

	writer := &lockedWriter{out: out}
	stdio := server.NewStdioServer(r.core.mcp)
	server.WithWorkerPoolSize(maxCallsAtOnce)(stdio)
	server.WithQueueSize(10 * maxCallsAtOnce)(stdio)
	if err := stdio.Listen(ctx, newMessageReader(in, writer), writer); ctx.Err() == nil {
		return err
	}
	return nil
}

func (r *Relay) caller(ctx context.Context) dispatch.Caller {
	var name string
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		name = info.ClientInfo.Name
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		name = session.GetClientInfo().Name
	}
	caller := dispatch.Caller{ID: r.id, Name: control.ClientName(name), Profile: r.Profile, Toolsets: r.Toolsets}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pinned != "" {
		caller.Profile = r.pinned
	}
	return caller
}

func (r *Relay) send(ctx context.Context, call dispatch.Call) (control.ToolReply, error) {
	if r.Ready != nil {
		if err := r.Ready(ctx); err != nil {
			return control.ToolReply{}, err
		}
	}
	reply, err := r.Daemon.Call(ctx, call, control.ViaStdio)
	if errors.Is(err, control.ErrNotRunning) {
		if err = r.Start(ctx); err == nil {
			return r.Daemon.Call(ctx, call, control.ViaStdio)
		}
	}
	return reply, err
}

func (r *Relay) call(ctx context.Context, call dispatch.Call) dispatch.Result {
	reply, err := r.send(ctx, call)
	if err != nil {
		return dispatch.Failure(protocol.Errorf(protocol.CodeNoBrowser, "Nothing was done: %v\nAsk the user to fix that; `pillion doctor` finds the cause.", err))
	}
	if reply.Profile != "" {
		r.mu.Lock()
		r.pinned = reply.Profile
		r.mu.Unlock()
	}
	return reply.Result
}

// awaitTools gives a starting daemon a moment to add its plugins' tools.
func (r *Relay) awaitTools(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	select {
	case <-r.launched:
		_ = r.fetchTools(ctx)
	case <-ctx.Done():
	}
}

func (r *Relay) fetchTools(ctx context.Context) error {
	// One at a time, so that an older list never replaces a newer one.
	r.listing.Lock()
	defer r.listing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	tools, err := control.ListTools.Call(ctx, r.Daemon, r.Toolsets)
	if err == nil {
		unlisted := slices.DeleteFunc(slices.Clone(r.BuiltIn), func(t dispatch.Tool) bool { return !t.Unlisted })
		r.core.setTools(append(tools, unlisted...))
	}
	return err
}

func (r *Relay) followTools(ctx context.Context) {
	retryForever(ctx, func() {
		for revision := (control.Revision{}); ; {
			status, err := control.Watch.Call(ctx, r.Daemon, revision)
			if err != nil || r.fetchTools(ctx) != nil {
				return
			}
			revision.Tools = status.Revision.Tools
		}
	})
}

// holdSession keeps a request open, whose end tells the daemon that this client is gone, even if it was killed.
func (r *Relay) holdSession(ctx context.Context, caller dispatch.Caller) {
	<-r.launched
	retryForever(ctx, func() { _, _ = control.HoldSession.Call(ctx, r.Daemon, caller) })
}

func retryForever(ctx context.Context, try func()) {
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, lastRetry) {
		began := time.Now()
		if try(); time.Since(began) > firstRetry {
			pause = firstRetry
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
