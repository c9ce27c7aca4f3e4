package browser

import (
	"maps"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// redirectTime is how long after a script's step the page may move on to another site by itself, as a sign-in does.
const redirectTime = time.Minute

// lastSeen remembers the site that each caller was last told that a tab shows.
type lastSeen struct {
	mu    sync.Mutex
	byTab map[callerTab]sighting
}

type callerTab struct {
	caller string
	tab    int
}

type sighting struct {
	site string
	at   time.Time
	// isStep is true for a step of a script or a batch that may still be running.
	isStep bool
}

func (l *lastSeen) note(event dispatch.Event) {
	outcome := event.Result.Outcome
	if outcome == nil || outcome.Tab == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	key := callerTab{event.Caller.ID, outcome.Tab}
	if site := sites.Of(outcome.URL); site == "" || outcome.Closed {
		delete(l.byTab, key)
	} else {
		l.byTab[key] = sighting{site, time.Now(), event.Call.Depth > 0}
	}
}

func (l *lastSeen) forget(caller string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.byTab, func(key callerTab, _ sighting) bool { return key.caller == caller })
}

// requireSeen refuses input that was meant for another site than the one that the tab shows now.
func (t *Tab) requireSeen() error {
	seen := &t.service.seen
	seen.mu.Lock()
	last, ok := seen.byTab[callerTab{t.call.Caller.ID, t.ID}]
	seen.mu.Unlock()
	now := sites.Of(t.URL)
	// A script expects its page to move on. In a tab that is not in front, the user cannot have done that.
	movedByItself := last.isStep && t.call.Depth > 0 && !t.InFront && time.Since(last.at) < redirectTime
	if !ok || t.hasActed || now == last.site || now == "" || movedByItself {
		return nil
	}
	return protocol.Errorf(protocol.CodeRefused,
		"Refused: this tab has gone from %s to %s since you last saw it, perhaps because the user took it there. Nothing was done. Take a snapshot first.", last.site, now)
}
