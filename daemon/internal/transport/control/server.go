package control

import (
	"context"
	"net/http"
	"os"
	"runtime"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/idlemem"
	"github.com/pillion-mcp/pillion/internal/version"
	"github.com/pillion-mcp/pillion/protocol"
)

// Deps are what the core routes need from the daemon.
type Deps struct {
	Dispatcher *dispatch.Dispatcher
	Sessions   *Sessions
	// Describe fills in what the features know: the port, the browsers, pause and the settings.
	Describe  func(*Status)
	ProfileOf func(callerID string) string
	Stop      func()
}

type server struct {
	Deps
	started  time.Time
	mu       sync.Mutex
	revision Revision
	// changed is closed and replaced at each new revision.
	changed chan struct{}
}

// Serve answers the core routes on mux.
func Serve(mux *http.ServeMux, deps Deps) {
	now := time.Now()
	s := &server{Deps: deps, started: now, revision: Revision{State: now.UnixNano(), Tools: now.UnixNano()}, changed: make(chan struct{})}
	for _, name := range []string{dispatch.EventStateChanged, dispatch.EventConfigChanged, dispatch.EventToolsChanged} {
		s.Dispatcher.Bus.On(name, s.nextRevision)
	}
	GetStatus.Serve(mux, func(context.Context, None) (Status, error) { return s.status(), nil })
	Watch.Serve(mux, s.watch)
	HoldSession.Serve(mux, s.holdSession)
	CallTool.Serve(mux, s.call)
	ListTools.Serve(mux, func(_ context.Context, toolsets []string) ([]dispatch.Tool, error) {
		return s.Dispatcher.Registry.Tools(toolsets), nil
	})
	Stop.Serve(mux, func(context.Context, None) (None, error) {
		s.Stop()
		return None{}, nil
	})
}

func (s *server) nextRevision(event dispatch.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if event.Name == dispatch.EventToolsChanged {
		s.revision.Tools++
	} else {
		s.revision.State++
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *server) current() (Revision, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision, s.changed
}

func (s *server) status() Status {
	// The revision is read first, so that a change made meanwhile wakes the next watch.
	revision, _ := s.current()
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	status := Status{
		Version: version.Version, PID: os.Getpid(), Started: s.started, Revision: revision,
		Clients: s.Sessions.List(), Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64(),
	}
	s.Describe(&status)
	if status.Browsers == nil {
		status.Browsers = []protocol.Browser{}
	}
	return status
}

func (s *server) watch(ctx context.Context, previous Revision) (Status, error) {
	for {
		now, changed := s.current()
		if now.Tools != previous.Tools || previous.State != 0 && now.State != previous.State {
			return s.status(), nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Status{}, ErrLost
		}
	}
}

func (s *server) holdSession(ctx context.Context, caller dispatch.Caller) (None, error) {
	leave, err := s.Sessions.Join(caller, ViaStdio)
	if err != nil {
		return None{}, err
	}
	<-ctx.Done()
	leave()
	s.Sessions.End(caller.ID)
	return None{}, nil
}

func (s *server) call(ctx context.Context, call ToolCall) (ToolReply, error) {
	leave, err := s.Sessions.Join(call.Caller, call.Via)
	if err != nil {
		return ToolReply{Result: dispatch.Failure(err)}, nil
	}
	defer leave()
	defer idlemem.ReleaseSoon()
	result := s.Dispatcher.Call(ctx, call.Call)
	return ToolReply{Result: result, Profile: s.ProfileOf(call.Caller.ID)}, nil
}
