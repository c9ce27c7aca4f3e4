package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// timeToAct is the part of a call's time that waiting leaves for the action itself.
	timeToAct = 4 * time.Second
	// screenshotPatience keeps a page that will not paint from delaying the question.
	screenshotPatience = 5 * time.Second
)

// Where an answer can come from.
const (
	ByCLI       = "cli"
	ByTray      = "tray"
	ByExtension = "extension"
	byGrant     = "grant"
)

// Question is something to ask the user.
type Question struct {
	// Key names what is asked about. Asking again with the same Key and State waits on the same request.
	Key string
	// State is what the answer rests on. A question about another State voids the earlier one.
	State string
	// Kind is protocol.AskApproval, the default, or protocol.AskHandover.
	Kind                        string
	Action, Reason, Detail, URL string
	// Show and Screenshot, if set, run once, before the user first sees the question.
	// If Show fails, nobody is asked.
	Show       func(ctx context.Context) error
	Screenshot func(ctx context.Context) ([]byte, error)

	concerns []concern
	// tab is set when the question is about the page that a tab shows now.
	tab int
}

// HandoverKey is the Key of a handover in a tab. It leaves out the reason, which a model rewords
// when it calls again, and the address, which a login changes.
func HandoverKey(tab int) string { return "handover " + strconv.Itoa(tab) }

// Pending lists the questions that wait for the user, oldest first.
func (g *Gate) Pending() []protocol.Approval { return g.desk.pending() }

// Answer gives the user's reply to a pending question.
func (g *Gate) Answer(answer protocol.Answer) error {
	if answer.By != ByTray && answer.By != ByExtension {
		answer.By = ByCLI
		if !g.Settings().Policy.CLIApprovals {
			return errors.New("answering from the command line is off (policy.cli_approvals in config.toml); answer in Pillion's window in the browser, or in the tray")
		}
	}
	answer.ID = strings.ToLower(strings.TrimSpace(answer.ID))
	return g.desk.answer(answer, func(t *ticket) error {
		entry := history.Entry{Client: t.Client, Caller: t.Caller, Action: t.Action, URL: t.URL, Approval: t.ID, By: answer.By, Result: string(protocol.ApprovalDenied)}
		if answer.Approve {
			if answer.Always && t.Always == "" {
				return fmt.Errorf("%s can be approved only once, not always; approve it without --always", t.ID)
			}
			if err := g.grants.add(t.Caller, t.concerns, answer); err != nil {
				return err
			}
			entry.Result = string(protocol.ApprovalApproved)
			if answer.Always {
				entry.Result += " always"
			}
		}
		g.record(entry)
		return nil
	})
}

// Ask puts a question to the user, and waits for policy.wait at most. The status is then "pending".
func (g *Gate) Ask(ctx context.Context, call dispatch.Call, question Question) (protocol.ApprovalState, error) {
	if g.Paused() {
		return protocol.ApprovalState{}, errPaused()
	}
	t, err := g.raise(ctx, call.Caller, question)
	if err != nil {
		return protocol.ApprovalState{}, err
	}
	wait := g.Settings().Policy.Wait.Duration
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)-timeToAct)
	}
	select {
	case <-t.settled:
	case <-time.After(wait):
	case <-ctx.Done():
	case <-g.spell.Load().ctx.Done():
	}
	state := protocol.ApprovalState{ID: t.ID, Status: protocol.ApprovalPending, Action: t.Action}
	if g.Paused() {
		return state, errPaused()
	}
	// A call that nobody waits for any more must leave the answer to its repeat.
	if ctx.Err() == nil {
		var by string
		state.Status, by = g.desk.collect(t)
		g.noteClearance(call, clearance{action: t.Action, url: t.URL, approval: t.ID, by: by})
	}
	return state, nil
}

// raise returns the question's ticket, and puts it before the user if it is new.
func (g *Gate) raise(ctx context.Context, caller dispatch.Caller, question Question) (*ticket, error) {
	if t := g.desk.find(caller.ID, question.Key, question.State); t != nil {
		return t, nil
	}
	if question.Show != nil {
		if err := question.Show(ctx); err != nil {
			return nil, err
		}
	}
	return g.desk.file(g.ticketFor(caller, question), question.picture(ctx))
}

func (q Question) picture(ctx context.Context) []byte {
	if q.Screenshot == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, screenshotPatience)
	defer cancel()
	// A question without a picture is better than none: no picture can be taken while a dialog is open.
	screenshot, _ := q.Screenshot(ctx)
	return screenshot
}

func (g *Gate) ticketFor(caller dispatch.Caller, q Question) *ticket {
	return &ticket{key: q.Key, state: q.State, concerns: q.concerns, tab: q.tab, Approval: protocol.Approval{
		Kind:   cmp.Or(q.Kind, protocol.AskApproval),
		Action: g.Scrub(q.Action),
		Reason: q.Reason,
		// The caller wrote the detail, and the user must see all of what would run.
		Detail: q.Detail,
		URL:    g.scrubAddress(q.URL),
		Client: caller.Name,
		Caller: caller.ID,
		Always: alwaysOffer(q.concerns),
	}}
}

// alwaysOffer words the grants that "always" would make, if every concern can have one.
func alwaysOffer(concerns []concern) string {
	if len(concerns) == 0 || slices.ContainsFunc(concerns, func(c concern) bool { return !c.grantable() }) {
		return ""
	}
	var offers []string
	for _, c := range concerns {
		offers = append(offers, doing(c.kind)+" on "+c.site)
	}
	return "Always allow " + strings.Join(offers, " and ")
}

// clear asks one question about all the concerns, and turns anything but a yes into a refusal.
func (g *Gate) clear(ctx context.Context, call dispatch.Call, concerns []concern, question Question) (*protocol.ApprovalState, error) {
	var reasons []string
	for _, c := range concerns {
		reasons = append(reasons, c.reason)
	}
	question.Reason, question.concerns = strings.Join(reasons, " "), concerns
	if call.Caller.DryRun {
		return nil, held(protocol.ApprovalState{Status: protocol.ApprovalDryRun, Action: g.Scrub(question.Action)})
	}
	state, err := g.Ask(ctx, call, question)
	switch {
	case err != nil:
		return nil, err
	case state.Status == protocol.ApprovalApproved:
		return &state, nil
	case state.Status == protocol.ApprovalExpired && g.allGranted(call.Caller, concerns):
		// A parallel call collected the answer, and the answer stands for this one too.
		return nil, nil
	}
	return nil, held(state)
}

func (g *Gate) allGranted(caller dispatch.Caller, concerns []concern) bool {
	return !slices.ContainsFunc(concerns, func(c concern) bool { return !g.covered(caller, c) })
}

func (g *Gate) covered(caller dispatch.Caller, c concern) bool {
	return c.grantable() && g.grants.has(caller.ID, c.kind, c.site)
}

func held(state protocol.ApprovalState) error {
	var format string
	switch state.Status {
	case protocol.ApprovalDenied:
		format = "Approval denied: %s.\nThe user said no, so it was not done. Do not try it another way; ask them what they want."
	case protocol.ApprovalExpired:
		format = "Approval expired: %s.\nIt was not answered and used within ten minutes, so it was not done. Repeat the call to ask again."
	case protocol.ApprovalDryRun:
		format = "Dry run: stopped before an action that needs approval: %s.\nIt was not done."
	default:
		format = "Approval pending: %s.\nIt has not been done. Tell the user that Pillion's window in the browser has request " + state.ID + " for them, then repeat this same call to get their answer."
	}
	return &protocol.Error{Code: protocol.CodeHeld, Message: fmt.Sprintf(format, state.Action), Approval: &state}
}
