// Package browser gives callers their tabs, as typed calls that all pass the gate.
package browser

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/protocol"
)

// Service is the only way from a tool to a page.
type Service struct {
	links    bridge.Links
	gate     *gate.Gate
	bus      *dispatch.Bus
	settings func() *config.Config
	queues   queues
	// profiles maps a caller's id to the id of the profile that it first used.
	profiles sync.Map
	// presses maps a caller's id to its press.
	presses sync.Map
	// writes maps a queueKey to its *tabWrites, and callers maps an id to the dispatch.Caller that last acted under it.
	writes, callers sync.Map
	seen            lastSeen
}

// New makes the service.
func New(links bridge.Links, gate *gate.Gate, bus *dispatch.Bus, settings func() *config.Config) *Service {
	s := &Service{links: links, gate: gate, bus: bus, settings: settings}
	s.seen.byTab = map[callerTab]sighting{}
	bus.On(dispatch.EventToolAfter, s.seen.note)
	links.OnNotice(protocol.NoticeEvent, s.relayEvent)
	links.OnNotice(protocol.NoticeWrite, s.judgeWrite)
	links.OnNotice(protocol.NoticeWritesGone, s.writesGone)
	bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		s.profiles.Delete(event.Caller.ID)
		s.presses.Delete(event.Caller.ID)
		s.callers.Delete(event.Caller.ID)
		s.seen.forget(event.Caller.ID)
		go links.Broadcast(protocol.NoticeRelease, event.Caller.ID)
	})
	return s
}

func (s *Service) relayEvent(_ bridge.Link, data json.RawMessage) {
	var event protocol.PageEvent
	var fields map[string]any
	if json.Unmarshal(data, &event) != nil || json.Unmarshal(data, &fields) != nil {
		return
	}
	caller := dispatch.Caller{ID: event.Caller}
	if s.gate.Visible(caller, event.URL) {
		s.bus.Emit(dispatch.Event{Name: event.Name, Caller: caller, Data: fields})
	}
}

// ProfileOf returns the id of the profile that a caller is bound to, or "".
// A caller that outlives the daemon sends it back as Caller.Profile.
func (s *Service) ProfileOf(callerID string) string {
	id, _ := s.profiles.Load(callerID)
	text, _ := id.(string)
	return text
}

// connect returns a handle on the caller's profile, with no tab chosen yet.
func (s *Service) connect(ctx context.Context, call dispatch.Call) (*Tab, error) {
	profile := s.ProfileOf(call.Caller.ID)
	if call.Caller.Profile != "" {
		profile = call.Caller.Profile
	} else if profile == "" {
		profile = s.settings().Profile
	}
	link, err := s.links.Pick(ctx, profile)
	if err != nil {
		return nil, err
	}
	s.profiles.Store(call.Caller.ID, link.ID())
	tab := &Tab{service: s, link: link, call: call, unlock: func() {}}
	tab.ID = call.Step.Tab
	if id, ok := call.Arguments["tab"].(float64); ok && id != 0 {
		tab.ID = int(id)
	}
	return tab, nil
}

// Open finds the tab that the call names in its "tab" argument, or else the caller's current one,
// and locks it, after any earlier call. Release the tab when done, and before any nested call.
func (s *Service) Open(ctx context.Context, call dispatch.Call, request protocol.TabRequest) (*Tab, error) {
	tab, err := s.connect(ctx, call)
	if err != nil {
		return nil, err
	}
	if err := tab.request(ctx, protocol.MethodTab, request, &tab.Tab); err != nil {
		return nil, err
	}
	unlock, waited, err := s.queues.join(ctx, queueKey{tab.link.ID(), tab.ID})
	if err != nil {
		return nil, err
	}
	tab.unlock = unlock
	if waited {
		if err := tab.Refresh(ctx); err != nil {
			unlock()
			return nil, err
		}
	}
	return tab, nil
}

// List returns the caller's tabs and the user's. A tab that the caller may not see has only its id.
func (s *Service) List(ctx context.Context, call dispatch.Call) ([]protocol.Tab, error) {
	handle, err := s.connect(ctx, call)
	if err != nil {
		return nil, err
	}
	var tabs []protocol.Tab
	if err := handle.request(ctx, protocol.MethodTabs, nil, &tabs); err != nil {
		return nil, err
	}
	for i := range tabs {
		handle.hideIfRefused(&tabs[i])
		s.gate.NoteRead(call.Caller, tabs[i].URL, nil, tabs[i])
	}
	return tabs, nil
}
