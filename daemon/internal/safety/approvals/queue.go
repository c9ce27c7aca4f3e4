package approvals

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// Lifetime is how long a question can be answered, and then how long its answer stands.
	Lifetime = 10 * time.Minute
	// expiredMemory is how long a caller can still be told that its question expired.
	expiredMemory = time.Hour
	// MaxPending keeps one caller from flooding the user with questions.
	MaxPending = 10
)

// Ticket is one question, from when it is asked until its answer is used or forgotten.
type Ticket struct {
	protocol.Approval
	key, state string
	concerns   []Concern
	routine    dispatch.Routine
	tab        int
	status     protocol.ApprovalStatus
	by         string
	always     bool
	// cancelled is set if the user ended the work that the question was about.
	cancelled error
	settled   chan struct{}
	timer     *time.Timer
}

// Queue holds the tickets. They live in memory, so a restart voids them all.
type Queue struct {
	mu      sync.Mutex
	folder  string
	grants  *Grants
	changed func()
	tickets []*Ticket
}

// NewQueue makes an empty queue that keeps its screenshots in folder, and calls changed whenever Pending may have changed.
func NewQueue(folder string, grants *Grants, changed func()) *Queue {
	_ = os.RemoveAll(folder)
	return &Queue{folder: folder, grants: grants, changed: changed}
}

// Pending lists the questions that wait for the user, oldest first.
func (q *Queue) Pending() []protocol.Approval {
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := []protocol.Approval{}
	for _, t := range q.tickets {
		if t.status == protocol.ApprovalPending {
			waiting = append(waiting, t.Approval)
		}
	}
	return waiting
}

// Raise returns the caller's ticket for a question, and puts the question before the user if it is new.
func (q *Queue) Raise(ctx context.Context, caller dispatch.Caller, question Question) (*Ticket, error) {
	q.mu.Lock()
	t := q.first(func(t *Ticket) bool {
		return t.Caller == caller.ID && t.key == question.Key && t.state == question.State
	})
	q.mu.Unlock()
	if t != nil {
		return t, nil
	}
	if question.Show != nil {
		if err := question.Show(ctx); err != nil {
			return nil, err
		}
	}
	allows, always := grantOffer(question.Concerns), ""
	if allows != "" {
		if always = "Always allow " + allows; caller.Routine.Name != "" {
			always += " by the routine " + caller.Routine.Name + ", until its file changes"
		}
	}
	return q.add(&Ticket{key: question.Key, state: question.State, concerns: question.Concerns, routine: caller.Routine, tab: question.Tab, Approval: protocol.Approval{
		Kind: cmp.Or(question.Kind, protocol.AskApproval), Action: question.Action, Reason: question.Reason, Detail: question.Detail, URL: question.URL,
		Evidence: question.Evidence, Details: question.Details, Request: question.Request,
		Client: caller.Name, Caller: caller.ID, Always: always, Allows: allows, HandoverTab: question.HandoverTab,
	}}, question.picture(ctx))
}

func (q *Queue) first(matches func(*Ticket) bool) *Ticket {
	if index := slices.IndexFunc(q.tickets, matches); index >= 0 {
		return q.tickets[index]
	}
	return nil
}

// add queues a new ticket. If a parallel call has just added the same, it returns that one.
func (q *Queue) add(fresh *Ticket, screenshot []byte) (*Ticket, error) {
	defer q.changed()
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := 0
	for _, t := range slices.Clone(q.tickets) {
		switch {
		case t.Caller != fresh.Caller:
		case t.key == fresh.key && t.state == fresh.state:
			return t, nil
		case t.key == fresh.key && t.status != protocol.ApprovalDenied:
			q.remove(t)
		case t.status == protocol.ApprovalPending:
			waiting++
		}
	}
	if waiting >= MaxPending {
		return nil, protocol.Errorf(protocol.CodeRefused, "Refused: %d of your actions already wait for approval. Ask the user to answer those first.", waiting)
	}
	fresh.ID, fresh.status, fresh.settled = newID(), protocol.ApprovalPending, make(chan struct{})
	fresh.Expires = time.Now().Add(Lifetime).Round(0)
	fresh.timer = time.AfterFunc(Lifetime, func() { q.expire(fresh) })
	if len(screenshot) > 0 {
		path := filepath.Join(q.folder, fresh.ID+".png")
		if err := files.Write(path, screenshot, 0o600); err != nil {
			slog.Warn("cannot save an approval's screenshot", "error", err)
		} else {
			fresh.Screenshot = path
		}
	}
	q.tickets = append(q.tickets, fresh)
	return fresh, nil
}

// expire runs when a ticket's time is up. It marks an unanswered or unused one as expired, and forgets any other.
func (q *Queue) expire(t *Ticket) {
	defer q.changed()
	q.mu.Lock()
	defer q.mu.Unlock()
	if t.status == protocol.ApprovalPending || t.status == protocol.ApprovalApproved && !t.always {
		t.settle(protocol.ApprovalExpired, expiredMemory)
	} else {
		q.remove(t)
	}
}

// Settled is closed when the ticket stops being pending.
func (t *Ticket) Settled() <-chan struct{} { return t.settled }

func (t *Ticket) settle(status protocol.ApprovalStatus, keep time.Duration) {
	if t.status == protocol.ApprovalPending {
		close(t.settled)
	}
	t.status = status
	t.Expires = time.Now().Add(keep).Round(0)
	t.timer.Reset(keep)
}

// overdue goes by the wall clock, because timers stand still while a laptop sleeps.
func (t *Ticket) overdue() bool { return time.Now().After(t.Expires) }

func (q *Queue) remove(t *Ticket) {
	t.settle(protocol.ApprovalExpired, expiredMemory)
	t.timer.Stop()
	if t.Screenshot != "" {
		_ = os.Remove(t.Screenshot)
	}
	q.tickets = slices.DeleteFunc(q.tickets, func(other *Ticket) bool { return other == t })
}

func (q *Queue) withdraw(matches func(*Ticket) bool) {
	q.mu.Lock()
	before := len(q.tickets)
	for t := q.first(matches); t != nil; t = q.first(matches) {
		q.remove(t)
	}
	withdrawn := len(q.tickets) < before
	q.mu.Unlock()
	if withdrawn {
		q.changed()
	}
}

// ForgetCaller withdraws the questions of a caller that has left, and the sites that it was allowed once.
func (q *Queue) ForgetCaller(caller string) {
	q.grants.forget(caller)
	q.withdraw(func(t *Ticket) bool { return t.Caller == caller })
}

// Cancel withdraws a caller's questions about a tab or, with none, all of them. Whoever waits on one is told why.
// A no stays in force.
func (q *Queue) Cancel(caller string, tab int, why error) {
	q.withdraw(func(t *Ticket) bool {
		isAboutTab := tab == 0 || t.tab == tab || t.key == HandoverKey(tab) || t.key == WritesKey(tab)
		if t.Caller == caller && isAboutTab && t.status != protocol.ApprovalDenied {
			t.cancelled = why
		}
		return t.cancelled != nil
	})
}

// Cancelled returns why Cancel withdrew a ticket, or nil.
func (q *Queue) Cancelled(t *Ticket) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return t.cancelled
}

// WithdrawStale withdraws what the outcome of a call makes obsolete: questions about a page that the caller
// has left, and the answer to a handover that it never collected, which must not end the next handover.
func (q *Queue) WithdrawStale(caller string, outcome *protocol.Outcome) {
	if outcome.Tab == 0 || outcome.Approval != nil && outcome.Approval.Status != protocol.ApprovalApproved {
		return
	}
	left, acted := outcome.Navigated || outcome.Closed, outcome.Element != nil
	q.withdraw(func(t *Ticket) bool {
		if t.key == HandoverKey(outcome.Tab) {
			return t.Caller == caller && (left || acted) && t.status != protocol.ApprovalPending
		}
		return t.Caller == caller && left && t.tab == outcome.Tab && t.status != protocol.ApprovalDenied
	})
}

// WithdrawAlways withdraws the answers that made grants, for when a grant is revoked. A call that a grant lets
// through never collects the answer that made the grant, so that answer would let one more call through.
func (q *Queue) WithdrawAlways() { q.withdraw(func(t *Ticket) bool { return t.always }) }

// Answer settles a pending ticket, and keeps any grant that results. It calls record before a waiting call wakes.
func (q *Queue) Answer(answer protocol.Answer, record func(protocol.Approval)) error {
	defer q.changed()
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.first(func(t *Ticket) bool { return t.ID == answer.ID })
	switch {
	case t == nil:
		return fmt.Errorf("nothing with the id %.40q waits for an answer; `pillion approvals` lists what does", answer.ID)
	case t.status != protocol.ApprovalPending:
		return fmt.Errorf("%s is already %s", t.ID, t.status)
	case t.overdue():
		t.settle(protocol.ApprovalExpired, expiredMemory)
		return fmt.Errorf("%s has expired; the agent must ask again", t.ID)
	case answer.Approve && answer.Always && t.Always == "":
		return fmt.Errorf("%s can be approved only once, not always; approve it without --always", t.ID)
	case answer.ForSeconds < 0 || answer.ForSeconds > int(LongestWhile.Seconds()) || answer.ForSeconds > 0 && answer.Always:
		return fmt.Errorf("an answer lasts for up to %g hours, or always, but not both", LongestWhile.Hours())
	case answer.Approve && answer.ForSeconds > 0 && t.Allows == "":
		return fmt.Errorf("%s can be approved only once, not for a while; approve it without --for", t.ID)
	}
	status, keep := protocol.ApprovalDenied, Lifetime
	if answer.Approve && answer.ForSeconds > 0 {
		keep = min(keep, time.Duration(answer.ForSeconds)*time.Second)
	}
	if answer.Approve {
		if err := q.grants.add(t.Caller, t.routine, t.concerns, answer); err != nil {
			return err
		}
		status = protocol.ApprovalApproved
	}
	record(t.Approval)
	t.by, t.always = answer.By, answer.Approve && (answer.Always || answer.ForSeconds > 0)
	t.settle(status, keep)
	return nil
}

// Collect returns a ticket's status. A yes can be collected once, while a denied action stays denied.
func (q *Queue) Collect(t *Ticket) (status protocol.ApprovalStatus, by string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	status = t.status
	if status == protocol.ApprovalApproved && t.overdue() {
		status = protocol.ApprovalExpired
	}
	stays := status == protocol.ApprovalPending || status == protocol.ApprovalDenied && t.Kind == protocol.AskApproval
	if !stays {
		q.remove(t)
	}
	return status, t.by
}

// Await returns a question's status once it is no longer pending, and leaves a yes for the action to collect.
// A question that was withdrawn counts as expired, and the error is set if it was cancelled.
func (q *Queue) Await(ctx context.Context, id string) (protocol.ApprovalStatus, error) {
	q.mu.Lock()
	t := q.first(func(t *Ticket) bool { return t.ID == id })
	q.mu.Unlock()
	if t == nil {
		return protocol.ApprovalExpired, nil
	}
	select {
	case <-t.settled:
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return t.status, t.cancelled
}

// Withdraw takes back a question whose action will not be done any more. A no stays in force.
func (q *Queue) Withdraw(id string) {
	q.withdraw(func(t *Ticket) bool { return t.ID == id && t.status != protocol.ApprovalDenied })
}
