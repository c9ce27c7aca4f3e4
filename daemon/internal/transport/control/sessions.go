package control

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// MaxClients bounds the sessions of one daemon.
const MaxClients = 128

// SessionIdle ends the session of a client that has no connection to watch, after its last request.
const SessionIdle = time.Hour

// stdioSessionIdle is the same for a stdio client, which counts as gone unless it calls HoldSession within that time.
const stdioSessionIdle = 15 * time.Second

// evictableAfter is how long a session must have been idle to make room for a new one.
const evictableAfter = 5 * time.Minute

// Sessions is the list of connected clients.
type Sessions struct {
	daemon context.Context
	home   config.Home
	bus    *dispatch.Bus
	mu     sync.Mutex
	byID   map[string]*session
}

type session struct {
	Session
	caller dispatch.Caller
	// requests counts those in progress. With none, expiry ends the session.
	requests  int
	idleSince time.Time
	expiry    *time.Timer
	gone      bool
}

// NewSessions makes an empty list. Once the daemon context has ended no session is closed, so that clients keep their tabs across a restart.
func NewSessions(daemon context.Context, home config.Home, bus *dispatch.Bus) *Sessions {
	return &Sessions{daemon: daemon, home: home, bus: bus, byID: map[string]*session{}}
}

// Join counts one request of a caller until leave is called. The first one opens the caller's session.
func (s *Sessions) Join(caller dispatch.Caller, via string) (leave func(), err error) {
	if caller.ID == "" || len(caller.ID) > 200 {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "A caller needs an id of 1 to 200 characters.")
	}
	s.makeRoomFor(caller.ID)
	s.mu.Lock()
	entry, known := s.byID[caller.ID]
	if !known {
		if len(s.byID) >= MaxClients {
			s.mu.Unlock()
			return nil, protocol.Errorf(protocol.CodeRefused, "Pillion is at its limit of %d clients. Close one; `pillion status` lists them.", MaxClients)
		}
		caller.Limits = dispatch.Limits{}
		entry = &session{Session: Session{ID: caller.ID, Name: ClientName(caller.Name), Via: via, Since: time.Now()}, caller: caller}
		s.byID[caller.ID] = entry
	}
	entry.requests++
	entry.gone = false
	s.mu.Unlock()
	if !known {
		s.announce(dispatch.EventSessionCreated, entry)
		if via != ViaCLI {
			recordClient(s.home, entry.Name)
		}
	}
	return func() { s.leave(entry) }, nil
}

func (s *Sessions) leave(entry *session) {
	s.mu.Lock()
	entry.requests--
	entry.idleSince = time.Now()
	gone := entry.gone
	if entry.expiry == nil {
		entry.expiry = time.AfterFunc(SessionIdle, func() { s.endIfIdle(entry) })
	}
	if entry.Via == ViaStdio {
		entry.expiry.Reset(stdioSessionIdle)
	} else {
		entry.expiry.Reset(SessionIdle)
	}
	s.mu.Unlock()
	if gone {
		s.endIfIdle(entry)
	}
}

// End closes a caller's session as soon as its requests are over.
func (s *Sessions) End(id string) {
	s.mu.Lock()
	entry := s.byID[id]
	if entry != nil {
		entry.gone = true
	}
	s.mu.Unlock()
	if entry != nil {
		s.endIfIdle(entry)
	}
}

func (s *Sessions) endIfIdle(entry *session) {
	s.mu.Lock()
	ends := entry.requests == 0 && s.byID[entry.ID] == entry && s.daemon.Err() == nil
	if ends {
		entry.expiry.Stop()
		delete(s.byID, entry.ID)
	}
	s.mu.Unlock()
	if ends {
		s.announce(dispatch.EventSessionDestroyed, entry)
	}
}

// makeRoomFor ends the longest idle session of a full list, since many HTTP clients never close their session.
func (s *Sessions) makeRoomFor(id string) {
	var oldest *session
	s.mu.Lock()
	if len(s.byID) >= MaxClients && s.byID[id] == nil {
		for _, entry := range s.byID {
			if entry.requests == 0 && time.Since(entry.idleSince) > evictableAfter && (oldest == nil || entry.idleSince.Before(oldest.idleSince)) {
				oldest = entry
			}
		}
	}
	s.mu.Unlock()
	if oldest != nil {
		s.endIfIdle(oldest)
	}
}

func (s *Sessions) announce(name string, entry *session) {
	slog.Info(name, "client", entry.Name, "via", entry.Via, "caller", entry.ID)
	s.bus.Emit(dispatch.Event{Name: name, Caller: entry.caller})
	s.bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
}

// List returns the sessions, oldest first.
func (s *Sessions) List() []Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]Session, 0, len(s.byID))
	for _, entry := range s.byID {
		list = append(list, entry.Session)
	}
	slices.SortFunc(list, func(a, b Session) int { return a.Since.Compare(b.Since) })
	return list
}

// ClientName makes the name that a client gave itself fit to show to the user.
func ClientName(given string) string {
	return cmp.Or(fmt.Sprintf("%.60s", printable.Line(given)), "MCP client")
}
