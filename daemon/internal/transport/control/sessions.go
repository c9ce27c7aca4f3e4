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

// attendWait is the same for a stdio client, which is gone unless it attends within that time.
const attendWait = 15 * time.Second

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

// NewSessions makes an empty list. No session ends once daemon has, so that clients keep their tabs across a restart.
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
	member, known := s.byID[caller.ID]
	if !known {
		if len(s.byID) >= MaxClients {
			s.mu.Unlock()
			return nil, protocol.Errorf(protocol.CodeRefused, "Pillion is at its limit of %d clients. Close one; `pillion status` lists them.", MaxClients)
		}
		caller.Limits = dispatch.Limits{}
		member = &session{Session: Session{ID: caller.ID, Name: ClientName(caller.Name), Via: via, Since: time.Now()}, caller: caller}
		s.byID[caller.ID] = member
	}
	member.requests++
	member.gone = false
	s.mu.Unlock()
	if !known {
		s.announce(dispatch.EventSessionCreated, member)
		if via != ViaCLI {
			remember(s.home, member.Name)
		}
	}
	return func() { s.leave(member) }, nil
}

func (s *Sessions) leave(member *session) {
	s.mu.Lock()
	member.requests--
	member.idleSince = time.Now()
	gone := member.gone
	if member.expiry == nil {
		member.expiry = time.AfterFunc(SessionIdle, func() { s.endIfIdle(member) })
	}
	if member.Via == ViaStdio {
		member.expiry.Reset(attendWait)
	} else {
		member.expiry.Reset(SessionIdle)
	}
	s.mu.Unlock()
	if gone {
		s.endIfIdle(member)
	}
}

// End closes a caller's session as soon as its requests are over.
func (s *Sessions) End(id string) {
	s.mu.Lock()
	member := s.byID[id]
	if member != nil {
		member.gone = true
	}
	s.mu.Unlock()
	if member != nil {
		s.endIfIdle(member)
	}
}

func (s *Sessions) endIfIdle(member *session) {
	s.mu.Lock()
	ends := member.requests == 0 && s.byID[member.ID] == member && s.daemon.Err() == nil
	if ends {
		member.expiry.Stop()
		delete(s.byID, member.ID)
	}
	s.mu.Unlock()
	if ends {
		s.announce(dispatch.EventSessionDestroyed, member)
	}
}

// makeRoomFor ends the longest idle session of a full list, since many HTTP clients never say goodbye.
func (s *Sessions) makeRoomFor(id string) {
	var oldest *session
	s.mu.Lock()
	if len(s.byID) >= MaxClients && s.byID[id] == nil {
		for _, member := range s.byID {
			if member.requests == 0 && time.Since(member.idleSince) > evictableAfter && (oldest == nil || member.idleSince.Before(oldest.idleSince)) {
				oldest = member
			}
		}
	}
	s.mu.Unlock()
	if oldest != nil {
		s.endIfIdle(oldest)
	}
}

func (s *Sessions) announce(name string, member *session) {
	slog.Info(name, "client", member.Name, "via", member.Via, "caller", member.ID)
	s.bus.Emit(dispatch.Event{Name: name, Caller: member.caller})
	s.bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
}

// List returns the sessions, oldest first.
func (s *Sessions) List() []Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]Session, 0, len(s.byID))
	for _, member := range s.byID {
		list = append(list, member.Session)
	}
	slices.SortFunc(list, func(a, b Session) int { return a.Since.Compare(b.Since) })
	return list
}

// ClientName makes the name that a client gave itself fit to show to the user.
func ClientName(given string) string {
	return cmp.Or(fmt.Sprintf("%.60s", printable.Line(given)), "MCP client")
}
