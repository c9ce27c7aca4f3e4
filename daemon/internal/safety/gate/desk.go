package gate

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// lifetime is how long a question can be answered, and then how long its answer stands.
	lifetime = 10 * time.Minute
	// expiredMemory is how long a caller can still be told that its question expired.
	expiredMemory = time.Hour
	// maxPending keeps one caller from burying the user in questions.
	maxPending = 10
)

// ticket is one question, from when it is asked until its answer is used or forgotten.
type ticket struct {
	protocol.Approval
	key, state string
	concerns   []concern
	tab        int
	status     protocol.ApprovalStatus
	by         string
	always     bool
	// settled is closed when the ticket stops being pending.
	settled chan struct{}
	timer   *time.Timer
}

// desk holds the tickets. They live in memory, so a restart voids them all.
type desk struct {
	mu      sync.Mutex
	folder  string
	changed func()
	tickets []*ticket
}

func (d *desk) open(folder string, changed func()) {
	d.folder, d.changed = folder, changed
	_ = os.RemoveAll(folder)
}

func (d *desk) pending() []protocol.Approval {
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting := []protocol.Approval{}
	for _, t := range d.tickets {
		if t.status == protocol.ApprovalPending {
			waiting = append(waiting, t.Approval)
		}
	}
	return waiting
}

// find returns the caller's ticket for a question, if it was asked about the same state.
func (d *desk) find(caller, key, state string) *ticket {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.first(func(t *ticket) bool { return t.Caller == caller && t.key == key && t.state == state })
}

func (d *desk) first(matches func(*ticket) bool) *ticket {
	if index := slices.IndexFunc(d.tickets, matches); index >= 0 {
		return d.tickets[index]
	}
	return nil
}

// file puts a new ticket before the user. If a parallel call has just filed the same, it returns that one.
func (d *desk) file(fresh *ticket, screenshot []byte) (*ticket, error) {
	defer d.changed()
	d.mu.Lock()
	defer d.mu.Unlock()
	waiting := 0
	for _, t := range slices.Clone(d.tickets) {
		switch {
		case t.Caller != fresh.Caller:
		case t.key == fresh.key && t.state == fresh.state:
			return t, nil
		case t.key == fresh.key && t.status != protocol.ApprovalDenied:
			d.remove(t)
		case t.status == protocol.ApprovalPending:
			waiting++
		}
	}
	if waiting >= maxPending {
		return nil, protocol.Errorf(protocol.CodeRefused, "Refused: %d of your actions already wait for approval. Ask the user to answer those first.", waiting)
	}
	fresh.ID, fresh.status, fresh.settled = newID(), protocol.ApprovalPending, make(chan struct{})
	fresh.Expires = time.Now().Add(lifetime).Round(0)
	fresh.timer = time.AfterFunc(lifetime, func() { d.age(fresh) })
	if len(screenshot) > 0 {
		path := filepath.Join(d.folder, fresh.ID+".png")
		if err := files.Write(path, screenshot, 0o600); err != nil {
			slog.Warn("cannot save an approval's screenshot", "error", err)
		} else {
			fresh.Screenshot = path
		}
	}
	d.tickets = append(d.tickets, fresh)
	return fresh, nil
}

// age expires a ticket that is unanswered or unused, and forgets any other.
func (d *desk) age(t *ticket) {
	defer d.changed()
	d.mu.Lock()
	defer d.mu.Unlock()
	if t.status == protocol.ApprovalPending || t.status == protocol.ApprovalApproved {
		t.settle(protocol.ApprovalExpired, expiredMemory)
	} else {
		d.remove(t)
	}
}

func (t *ticket) settle(status protocol.ApprovalStatus, keep time.Duration) {
	if t.status == protocol.ApprovalPending {
		close(t.settled)
	}
	t.status = status
	t.Expires = time.Now().Add(keep).Round(0)
	t.timer.Reset(keep)
}

// overdue goes by the wall clock, because timers stand still while a laptop sleeps.
func (t *ticket) overdue() bool { return time.Now().After(t.Expires) }

func (d *desk) remove(t *ticket) {
	t.settle(protocol.ApprovalExpired, expiredMemory)
	t.timer.Stop()
	if t.Screenshot != "" {
		_ = os.Remove(t.Screenshot)
	}
	d.tickets = slices.DeleteFunc(d.tickets, func(other *ticket) bool { return other == t })
}

func (d *desk) withdraw(matches func(*ticket) bool) {
	d.mu.Lock()
	before := len(d.tickets)
	for t := d.first(matches); t != nil; t = d.first(matches) {
		d.remove(t)
	}
	withdrawn := len(d.tickets) < before
	d.mu.Unlock()
	if withdrawn {
		d.changed()
	}
}

// answer settles a pending ticket, unless accept refuses. Accept runs before any waiting call wakes.
func (d *desk) answer(answer protocol.Answer, accept func(*ticket) error) error {
	defer d.changed()
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.first(func(t *ticket) bool { return t.ID == answer.ID })
	switch {
	case t == nil:
		return fmt.Errorf("nothing with the id %.40q waits for an answer; `pillion approvals` lists what does", answer.ID)
	case t.status != protocol.ApprovalPending:
		return fmt.Errorf("%s is already %s", t.ID, t.status)
	case t.overdue():
		t.settle(protocol.ApprovalExpired, expiredMemory)
		return fmt.Errorf("%s has expired; the agent must ask again", t.ID)
	}
	if err := accept(t); err != nil {
		return err
	}
	t.by, t.always = answer.By, answer.Approve && answer.Always
	if answer.Approve {
		t.settle(protocol.ApprovalApproved, lifetime)
	} else {
		t.settle(protocol.ApprovalDenied, lifetime)
	}
	return nil
}

// collect returns where a ticket stands. A yes is given out once; an approval's no stays.
func (d *desk) collect(t *ticket) (status protocol.ApprovalStatus, by string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	status = t.status
	if status == protocol.ApprovalApproved && t.overdue() {
		status = protocol.ApprovalExpired
	}
	stays := status == protocol.ApprovalPending || status == protocol.ApprovalDenied && t.Kind == protocol.AskApproval
	if !stays {
		d.remove(t)
	}
	return status, t.by
}
