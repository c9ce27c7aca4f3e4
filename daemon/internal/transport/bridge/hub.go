package bridge

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Options says what a Hub needs from the daemon.
type Options struct {
	// Port is where the Hub is served, and Origin is the only one that may connect.
	Port   int
	Origin string
	// ProfilesFile keeps the profiles' names.
	ProfilesFile string
	// ExtensionDir is named to a user who has never loaded the extension.
	ExtensionDir string
	// InstallProblem is told instead, if the extension could not be set up.
	InstallProblem error
	Bus            *dispatch.Bus
	Keys           Keys
	// OnlyKey, if set, is the one way in: tickets, codes and stored keys admit nobody.
	OnlyKey string
}

// Hub accepts the extension's WebSockets and implements Links.
type Hub struct {
	options Options
	// reconnectGrace is how long Pick waits for a profile after it drops, or after the daemon starts.
	reconnectGrace, heartbeat time.Duration
	started                   time.Time
	credentials               credentials

	mu        sync.Mutex
	closed    bool
	links     map[string]*link
	profiles  *profiles
	listeners map[protocol.Method][]func(Link, json.RawMessage)
	// changed is closed and replaced when a profile connects.
	changed  chan struct{}
	mismatch string
}

// NewHub makes a Hub whose links all close when ctx ends.
func NewHub(ctx context.Context, options Options) *Hub {
	h := &Hub{
		options:        options,
		reconnectGrace: 3 * time.Second,
		heartbeat:      20 * time.Second,
		started:        time.Now(),
		credentials:    credentials{tickets: map[string]oneTimeSecret{}},
		links:          map[string]*link{},
		profiles:       loadProfiles(options.ProfilesFile),
		listeners:      map[protocol.Method][]func(Link, json.RawMessage){},
		changed:        make(chan struct{}),
	}
	h.OnNotice(protocol.NoticeDebuggerForbidden, h.noteDebuggerForbidden)
	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.closed = true
		for _, l := range h.links {
			_ = l.conn.Close()
		}
	})
	return h
}

// Connected returns the links that are up.
func (h *Hub) Connected() (links []Link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for l := range maps.Values(h.links) {
		links = append(links, l)
	}
	return links
}

// Broadcast implements Links.
func (h *Hub) Broadcast(method protocol.Method, data any) {
	for _, l := range h.Connected() {
		l.Notify(method, data)
	}
}

// OnNotice implements Links.
func (h *Hub) OnNotice(method protocol.Method, listener func(from Link, data json.RawMessage)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners[method] = append(slices.Clone(h.listeners[method]), listener)
}

// Mismatch says which side to update, if the last browser to call spoke another protocol.
func (h *Hub) Mismatch() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.mismatch
}

func (h *Hub) noteDebuggerForbidden(from Link, data json.RawMessage) {
	var message string
	_ = json.Unmarshal(data, &message)
	h.mu.Lock()
	l := h.links[from.ID()]
	changed := l != nil && l.debuggerForbidden != message
	if changed {
		l.debuggerForbidden = message
	}
	h.mu.Unlock()
	if changed {
		h.options.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
	}
}

// serve runs an authenticated link, until it drops.
func (h *Hub) serve(l *link, proof string) {
	name, ok := h.join(l, proof)
	if !ok {
		l.Notify(protocol.NoticeTwin, nil)
		return
	}
	slog.Info("browser connected", "profile", name, "build", l.hello.Build)
	h.announce(dispatch.EventBrowserLaunched, l, name)
	err := l.run(h.heartbeat, func(message protocol.Message) {
		h.mu.Lock()
		listeners := h.listeners[message.Method]
		h.mu.Unlock()
		for _, listener := range listeners {
			listener(l, message.Data)
		}
	})
	if name, lost := h.leave(l); lost {
		slog.Info("browser disconnected", "profile", name, "cause", err)
		h.announce(dispatch.EventBrowserCrashed, l, name)
	}
}

func (h *Hub) join(l *link, proof string) (name string, ok bool) {
	h.mu.Lock()
	earlier := h.links[l.ID()]
	h.mu.Unlock()
	if earlier != nil && earlier.responds() {
		return "", false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if stale := h.links[l.ID()]; stale != nil {
		_ = stale.conn.Close()
	}
	name = h.profiles.connect(l.ID(), l.hello.Browser)
	// Under the lock, so that no request can overtake it.
	l.Notify(protocol.NoticeWelcome, protocol.Welcome{Protocol: protocol.Version, Proof: proof, Profile: name})
	if h.closed {
		_ = l.conn.Close()
	}
	h.links[l.ID()] = l
	h.mismatch = ""
	close(h.changed)
	h.changed = make(chan struct{})
	return name, true
}

func (h *Hub) leave(l *link) (name string, lost bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.links[l.ID()] != l {
		return "", false
	}
	delete(h.links, l.ID())
	// A profile that the daemon left is expected back when the next daemon starts.
	if h.closed {
		return "", false
	}
	return h.profiles.disconnect(l.ID()), true
}

func (h *Hub) announce(event string, l *link, name string) {
	h.options.Bus.Emit(dispatch.Event{Name: event, Data: map[string]any{"id": l.ID(), "profile": name, "browser": l.hello.Browser}})
	h.options.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
}
