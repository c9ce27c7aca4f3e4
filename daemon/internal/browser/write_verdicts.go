package browser

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/protocol"
)

// maxHeldWrites bounds what one tab can keep waiting. Further writes that would be held are dropped.
const maxHeldWrites = 100

// tabWrites is what the daemon knows of one tab's writes.
type tabWrites struct {
	// question is the one that the user has been asked. The tab's lock guards it, and mu the rest.
	question *writeQuestion

	mu sync.Mutex
	// cause is the latest action or navigation, and approved has the writes that the user has since agreed to.
	cause    gate.Request
	approved []gate.Ruling
	// unasked are held, and in no question yet.
	unasked []gate.Ruling
	// refusals and warnings wait for the next reply.
	refusals []error
	warnings []string
	// lost maps the fingerprint of a write that was approved, but could not be sent, to the end of that approval.
	lost map[string]time.Time
}

func (w *tabWrites) locked(work func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	work()
}

func (w *tabWrites) warn(warning string) {
	w.locked(func() {
		if len(w.warnings) < maxHeldWrites && !slices.Contains(w.warnings, warning) {
			w.warnings = append(w.warnings, warning)
		}
	})
}

// isApproved is true when an answer about an earlier write of the same action holds for this one too. It needs mu.
func (w *tabWrites) isApproved(judged gate.Ruling) bool {
	if until, ok := w.lost[judged.Fingerprint]; ok {
		delete(w.lost, judged.Fingerprint)
		if time.Now().Before(until) {
			w.approved = append(w.approved, judged)
			return true
		}
	}
	return slices.ContainsFunc(w.approved, func(earlier gate.Ruling) bool { return earlier.Kind == judged.Kind || !judged.IsGrave() })
}

func (s *Service) writesOf(key queueKey) *tabWrites {
	found, ok := s.writes.Load(key)
	if !ok {
		found, _ = s.writes.LoadOrStore(key, &tabWrites{lost: map[string]time.Time{}})
	}
	return found.(*tabWrites)
}

// judgeWrite answers the extension's notice of a write. It runs on the link's reader, so the verdict is
// noted before the report of the action that caused the write is read.
func (s *Service) judgeWrite(link bridge.Link, data json.RawMessage) {
	var write protocol.Write
	if json.Unmarshal(data, &write) != nil {
		return
	}
	key := queueKey{link.ID(), write.Tab}
	w := s.writesOf(key)
	var ruling gate.Ruling
	w.locked(func() {
		if w.cause.Call.Caller.ID != write.Caller {
			// The daemon has started since the tab's last action, or the page opened this tab.
			w.cause = gate.Request{Call: dispatch.Call{Caller: s.callerByID(write.Caller)}, Tab: protocol.Tab{ID: write.Tab, URL: write.URL}}
		}
		ruling = s.gate.JudgeWrite(w.cause, write, w.isApproved)
		switch {
		case ruling.Refusal != nil && len(w.refusals) < maxHeldWrites:
			w.refusals = append(w.refusals, ruling.Refusal)
		case ruling.Fate == protocol.FateHold && len(w.unasked) >= maxHeldWrites:
			ruling.Fate = protocol.FateDrop
		case ruling.Fate == protocol.FateHold:
			w.unasked = append(w.unasked, ruling)
		}
	})
	go func() {
		link.Notify(protocol.NoticeVerdict, protocol.WriteVerdict{Tab: write.Tab, ID: write.ID, Fate: ruling.Fate})
		if ruling.Fate == protocol.FateHold {
			s.betweenCalls(link, write.Tab, (*Tab).askBetweenCalls)
		}
	}()
}

// callerByID returns a caller as it was at its last action, with its limits.
func (s *Service) callerByID(id string) dispatch.Caller {
	if caller, ok := s.callers.Load(id); ok {
		return caller.(dispatch.Caller)
	}
	return dispatch.Caller{ID: id, Name: "an agent's tab"}
}

// betweenCalls runs work with a tab locked, on behalf of the caller that last acted there.
func (s *Service) betweenCalls(link bridge.Link, id int, work func(*Tab, context.Context)) {
	key := queueKey{link.ID(), id}
	waiting, cancel := context.WithTimeout(context.Background(), gate.AnswerLifetime)
	defer cancel()
	unlock, _, err := s.queues.join(waiting, key)
	if err != nil {
		return
	}
	defer unlock()
	found, ok := s.writes.Load(key)
	if !ok {
		return
	}
	tab, w := &Tab{service: s, link: link}, found.(*tabWrites)
	w.locked(func() {
		tab.Tab, tab.call = w.cause.Tab, dispatch.Call{Caller: w.cause.Call.Caller, Step: dispatch.Step{AwaitsAnswers: true, Quiet: true}}
	})
	tab.ID = id
	ctx, stop := context.WithTimeout(context.Background(), dispatch.CallTimeout)
	defer stop()
	work(tab, ctx)
}

// writesGone handles the notice that a tab has closed or left its page, and with it any held writes.
func (s *Service) writesGone(link bridge.Link, data json.RawMessage) {
	var gone protocol.WritesGone
	if json.Unmarshal(data, &gone) != nil {
		return
	}
	go s.betweenCalls(link, gone.Tab, func(t *Tab, _ context.Context) {
		isGone := func(held gate.Ruling) bool { return gone.IsClosed || slices.Contains(gone.IDs, held.ID) }
		w := t.writes()
		w.locked(func() { w.unasked = slices.DeleteFunc(w.unasked, isGone) })
		if q := w.question; q != nil && q.ended == nil && slices.ContainsFunc(q.held, isGone) {
			t.endQuestion(protocol.Errorf(protocol.CodeGone, "The page was left while its request %s waited for approval, so that was not sent.", q.held[0].Name))
		}
		if gone.IsClosed {
			s.writes.Delete(queueKey{link.ID(), gone.Tab})
		}
	})
}
