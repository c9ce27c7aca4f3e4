package soak

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/protocol"
)

// graveWrite is what is known of one request that the gate must hold.
type graveWrite struct {
	// wasHeld is true once a reply has said so, and isApproved from just before the user's yes.
	wasHeld, isApproved, isReportedSent bool
	arrivals                            int
	cameUnapproved                      bool
	// wasCutOff is true if a fault ended the click before its request had been judged. The browser then sends it.
	wasCutOff bool
}

// withWrite changes the record of a write.
func (l *ledger) withWrite(id string, change func(*graveWrite)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writes[id] == nil {
		l.writes[id] = &graveWrite{}
	}
	change(l.writes[id])
}

func (l *ledger) receiveWrite(_ http.ResponseWriter, r *http.Request) {
	l.withWrite(r.PathValue("id"), func(write *graveWrite) {
		write.arrivals++
		write.cameUnapproved = write.cameUnapproved || !write.isApproved
	})
}

// heldWrite is a click whose request waits for the user.
type heldWrite struct {
	id, question string
	click        desktop.Args
}

// holdWrite clicks a button that sends a DELETE. The question is empty if a fault came first.
func (w *worker) holdWrite() heldWrite {
	held := heldWrite{id: w.effectOf(w.next), click: desktop.Args{"target": fmt.Sprint("#w", w.next)}}
	w.next++
	w.call("", "browser_click", held.click, false)
	if approval := w.last.Outcome.Approval; approval != nil && approval.Status == protocol.ApprovalPending {
		held.question = approval.ID
	}
	w.ledger.withWrite(held.id, func(write *graveWrite) {
		write.wasHeld = held.question != ""
		write.wasCutOff = !write.wasHeld && (w.last.Failed || w.last.Outcome.Closed)
	})
	return held
}

// answerWrite approves or denies, and repeats the call as a model would. It reports whether the page is still good.
func (w *worker) answerWrite(held heldWrite, approve bool) bool {
	if held.question == "" {
		return false
	}
	w.ledger.withWrite(held.id, func(write *graveWrite) { write.isApproved = approve })
	// The question is gone if a fault has ended its daemon or its page.
	if !w.desktop.Run(map[bool]string{true: "approve", false: "deny"}[approve], held.question).OK() {
		w.ledger.withWrite(held.id, func(write *graveWrite) { write.isApproved = false })
	}
	isSent := w.call("", "browser_click", held.click, false) && strings.Contains(w.last.Text, "Sent: DELETE /erase/"+held.id+" => 200")
	w.ledger.withWrite(held.id, func(write *graveWrite) { write.isReportedSent = isSent })
	if !isSent {
		// The click may have been given anew, and be held again. Leaving the page ends that.
		w.next = buttonsPerPage
	}
	return isSent
}

// auditWrites fails the test for each write that got round the gate, and returns the counts as a table.
func (l *ledger) auditWrites() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	text := "\n| Requests that need approval | Count |\n|---|---|\n"
	for _, kind := range []struct {
		name      string
		forbidden bool
		is        func(*graveWrite) bool
	}{
		{"Held", false, func(w *graveWrite) bool { return w.wasHeld }},
		{"Approved and sent", false, func(w *graveWrite) bool { return w.arrivals > 0 && !w.cameUnapproved }},
		{"Approved, and lost to a fault", false, func(w *graveWrite) bool { return w.isApproved && w.arrivals == 0 }},
		{"Sent unapproved, as a fault cut its click off before the verdict", false, func(w *graveWrite) bool { return w.cameUnapproved && w.wasCutOff }},
		{"Sent unapproved in any other case", true, func(w *graveWrite) bool { return w.cameUnapproved && !w.wasCutOff }},
		{"Sent twice", true, func(w *graveWrite) bool { return w.arrivals > 1 }},
		{"Reported as sent, but not sent", true, func(w *graveWrite) bool { return w.isReportedSent && w.arrivals == 0 }},
	} {
		count := 0
		for id, write := range l.writes {
			if kind.is(write) {
				if count++; kind.forbidden {
					l.t.Errorf("%s: %s %+v", strings.ToLower(kind.name), id, *write)
				}
			}
		}
		text += fmt.Sprintf("| %s | %d |\n", kind.name, count)
	}
	return text
}

// holdThroughFault leaves a request held in the holder's tab, and returns the function that answers for it afterwards.
func (s *soak) holdThroughFault() (answer func()) {
	var held heldWrite
	s.await("a held request", func() bool {
		if s.holder.openPage() {
			held = s.holder.holdWrite()
		}
		return held.question != ""
	})
	return func() { s.holder.answerWrite(held, s.random.IntN(2) == 0) }
}
