package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	stopsVersion = 1
	// maxStops bounds the list. A stop outlasts its session, or a client could end it by connecting again under the same id.
	maxStops = 500
)

func errStopped() error {
	return protocol.Errorf(protocol.CodePaused, "The user has stopped you. Do not try another way; ask them what they want. Only they can let you go on, in Pillion's side panel or popup.")
}

// stops knows which callers the user has stopped, and the running work that a stop must end.
type stops struct {
	// saving keeps the file in the order of the changes, without holding up calls.
	saving sync.Mutex
	mu     sync.Mutex
	// callers has their ids, oldest first.
	callers []string
	running map[*context.CancelFunc]string
}

func (s *stops) onStop(caller string, cancel context.CancelFunc) (ignore func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[&cancel] = caller
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, &cancel)
	}
}

// set returns the callers that are stopped now.
func (s *stops) set(caller string, stopped bool) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.callers = slices.DeleteFunc(s.callers, func(id string) bool { return id == caller })
	if stopped {
		s.callers = append(s.callers[max(0, len(s.callers)-maxStops+1):], caller)
		for cancel, id := range s.running {
			if id == caller {
				(*cancel)()
			}
		}
	}
	return slices.Clone(s.callers)
}

func (g *Gate) stopsFile() string { return g.Home.Path("stopped.json") }

func (g *Gate) loadStops() error {
	g.stops.running = map[*context.CancelFunc]string{}
	return files.Load(g.stopsFile(), stopsVersion, &g.stops.callers)
}

// Stopped reports whether the user has stopped the caller with that id.
func (g *Gate) Stopped(caller string) bool {
	g.stops.mu.Lock()
	defer g.stops.mu.Unlock()
	return slices.Contains(g.stops.callers, caller)
}

// SetStopped ends one caller's calls, jobs and questions and refuses its later calls, or lets it go on.
// It takes effect even if it cannot be saved for the next start.
func (g *Gate) SetStopped(caller dispatch.Caller, stopped bool) error {
	defer g.changed()
	g.stops.saving.Lock()
	defer g.stops.saving.Unlock()
	if stopped == g.Stopped(caller.ID) {
		return nil
	}
	all, action := g.stops.set(caller.ID, stopped), "Let "+caller.Name+" go on"
	if stopped {
		action = "Stop " + caller.Name
		g.queue.Cancel(caller.ID, 0, errStopped())
	}
	g.record(history.Entry{Client: theUser, Action: action, Result: resultOK})
	if err := files.Save(g.stopsFile(), stopsVersion, all); err != nil {
		return fmt.Errorf("it took effect, but will not outlast a restart: %w", err)
	}
	return nil
}

// TabTakenBack ends the caller's questions about a tab that the user has taken from it.
func (g *Gate) TabTakenBack(caller dispatch.Caller, tab int) {
	g.queue.Cancel(caller.ID, tab, protocol.Errorf(protocol.CodeNoTab,
		"The user took tab %d back, so what waited for their answer there was not done, and no held request was sent. Ask them what they want.", tab))
	g.record(history.Entry{Client: theUser, Action: fmt.Sprintf("Take tab %d back from %s", tab, caller.Name), Result: resultOK})
}
