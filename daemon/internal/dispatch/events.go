package dispatch

import (
	"maps"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/protocol"
)

// The names of events.
const (
	EventServerStart      = "server:start"
	EventServerStop       = "server:stop"
	EventSessionCreated   = "session:created"
	EventSessionDestroyed = "session:destroyed"
	EventToolBefore       = "tool:before"
	EventToolAfter        = "tool:after"
	EventToolError        = "tool:error"
	EventBrowserLaunched  = "browser:launched"
	EventBrowserCrashed   = "browser:crashed"
	EventPageLoad         = "page:load"
	EventPageError        = "page:error"
	EventElementFound     = "element:found"
	EventElementNotFound  = "element:not-found"
	EventNetworkRequest   = "network:request"
	EventNetworkResponse  = "network:response"
	EventPluginRegistered = "plugin:registered"
	EventPluginLoaded     = "plugin:loaded"
	EventPluginUnloaded   = "plugin:unloaded"
	EventPluginError      = "plugin:error"
	// EventToolsChanged says that the tool list is different.
	EventToolsChanged = "tools:changed"
	// EventStateChanged says that something that the tray or the popup shows is different.
	EventStateChanged = "state:changed"
	// EventJobChanged says that a job has begun, has done a step or has ended. It sets Job.
	EventJobChanged = "job:changed"
	// EventConfigChanged says that config.toml was loaded again.
	EventConfigChanged = "config:changed"
)

// Event is something that happened. Call and Result are set for tool events.
type Event struct {
	Name   string             `json:"name"`
	Caller Caller             `json:"caller,omitzero"`
	Call   *Call              `json:"call,omitempty"`
	Result *Result            `json:"result,omitempty"`
	Data   map[string]any     `json:"data,omitempty"`
	Job    *protocol.PanelJob `json:"-"`
}

// Bus hands events to listeners, on the sender's goroutine: a listener must not block.
// The zero value is ready to use.
type Bus struct {
	mu        sync.RWMutex
	listeners map[string][]*func(Event)
}

// On listens for an event until stop is called.
func (b *Bus) On(name string, listener func(Event)) (stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[string][]*func(Event){}
	}
	b.listeners[name] = append(slices.Clone(b.listeners[name]), &listener)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.listeners[name] = slices.DeleteFunc(slices.Clone(b.listeners[name]), func(l *func(Event)) bool { return l == &listener })
		if len(b.listeners[name]) == 0 {
			delete(b.listeners, name)
		}
	}
}

// Wanted lists the events that have a listener.
func (b *Bus) Wanted() []string {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return slices.Sorted(maps.Keys(b.listeners))
}

// Emit tells the event's listeners.
func (b *Bus) Emit(event Event) {
	b.mu.RLock()
	listeners := b.listeners[event.Name]
	b.mu.RUnlock()
	for _, listener := range listeners {
		(*listener)(event)
	}
}
