package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/protocol"
)

// timeToAct is the part of a call's time that waiting leaves for the action itself.
const timeToAct = 4 * time.Second

// Pending lists the questions that wait for the user, oldest first.
func (g *Gate) Pending() []protocol.Approval { return g.queue.Pending() }

// Answer gives the user's reply to a pending question.
func (g *Gate) Answer(answer protocol.Answer) error {
	if answer.By != approvals.ByTray && answer.By != approvals.ByExtension {
		answer.By = approvals.ByCLI
		if !g.Settings().Policy.CLIApprovals {
			return errors.New("answering from the command line is off (policy.cli_approvals in config.toml); answer in Pillion's window in the browser, or in the tray")
		}
	}
	result := string(protocol.ApprovalDenied)
	if answer.Approve {
		if result = string(protocol.ApprovalApproved); answer.Always {
			result += " always"
		} else if answer.ForSeconds > 0 {
			result += " for " + (time.Duration(answer.ForSeconds) * time.Second).String()
		}
	}
	answer.ID = strings.ToLower(strings.TrimSpace(answer.ID))
	return g.queue.Answer(answer, func(asked protocol.Approval) {
		g.record(history.Entry{Client: asked.Client, Caller: asked.Caller, Action: asked.Action, URL: asked.URL, Approval: asked.ID, By: answer.By, Result: result})
	})
}

// Grants lists the answers that stand always or for a while, oldest first.
func (g *Gate) Grants() []protocol.Grant { return g.grants.List() }

// Revoke removes the grant with that id, or those for that site, and returns them.
func (g *Gate) Revoke(which string) ([]protocol.Grant, error) {
	removed, err := g.grants.Revoke(which)
	if err != nil {
		return nil, err
	}
	g.queue.WithdrawAlways()
	for _, grant := range removed {
		g.record(history.Entry{Client: theUser, Action: "Revoke the grant for " + grant.Allows + " on " + grant.Site, Result: resultOK})
	}
	g.changed()
	return removed, nil
}

// Ask puts a question to the user, and waits for policy.wait at most. The status is then "pending".
func (g *Gate) Ask(ctx context.Context, call dispatch.Call, question approvals.Question) (protocol.ApprovalState, error) {
	if err := g.halted(call.Caller); err != nil {
		return protocol.ApprovalState{}, err
	}
	// The detail is not scrubbed: the caller wrote it, and the user must see all of what would run.
	question.Action, question.URL = g.Scrub(question.Action), g.Redactor.ScrubAddress(question.URL)
	question.Evidence, question.Details = redact.ScrubAll(g.Redactor, question.Evidence), redact.ScrubAll(g.Redactor, question.Details)
	if held := question.Request; held != nil {
		question.Request = &protocol.ApprovalRequest{Method: held.Method, URL: g.Redactor.ScrubAddress(held.URL)}
	}
	t, err := g.queue.Raise(ctx, call.Caller, question)
	if err != nil {
		return protocol.ApprovalState{}, err
	}
	wait := g.Settings().Policy.Wait.Duration
	if call.Step.AwaitsAnswers {
		wait = 0
	}
	if deadline, ok := ctx.Deadline(); ok {
		wait = min(wait, time.Until(deadline)-timeToAct)
	}
	select {
	case <-t.Settled():
	case <-time.After(wait):
	case <-ctx.Done():
	case <-g.run.Load().ctx.Done():
	}
	state := protocol.ApprovalState{ID: t.ID, Status: protocol.ApprovalPending, Action: t.Action}
	if g.Stopped(call.Caller.ID) {
		// The question may have been raised just after the stop.
		g.queue.Withdraw(t.ID)
	}
	if err := cmp.Or(g.halted(call.Caller), g.queue.Cancelled(t)); err != nil {
		return state, err
	}
	// A cancelled call must not use up the answer, which its repeat will need.
	if ctx.Err() == nil {
		var by string
		state.Status, by = g.queue.Collect(t)
		g.noteForHistory(call, historyNote{action: t.Action, url: t.URL, approval: t.ID, by: by})
	}
	return state, nil
}

// AwaitAnswer waits, with no limit but ctx, for the answer to a pending approval. After a yes it returns nil,
// and the held call can be repeated. If ctx ends first, the question is withdrawn.
func (g *Gate) AwaitAnswer(ctx context.Context, pending protocol.ApprovalState) error {
	var cancelled error
	if pending.Status, cancelled = g.queue.Await(ctx, pending.ID); cancelled != nil {
		return cancelled
	}
	if ctx.Err() != nil {
		g.queue.Withdraw(pending.ID)
		return context.Cause(ctx)
	}
	if pending.Status == protocol.ApprovalApproved {
		return nil
	}
	return heldError(pending)
}

// Confirm asks about something that is no action on a page, whatever the approval mode. Anything but a yes is a refusal.
func (g *Gate) Confirm(ctx context.Context, call dispatch.Call, reason string, question approvals.Question) (*protocol.ApprovalState, error) {
	return g.requireApproval(ctx, call, []approvals.Concern{{Kind: approvals.KindCheckpoint, Reason: reason}}, question)
}

// requireApproval asks one question about all the concerns, and turns anything but a yes into a refusal.
func (g *Gate) requireApproval(ctx context.Context, call dispatch.Call, concerns []approvals.Concern, question approvals.Question) (*protocol.ApprovalState, error) {
	var reasons []string
	for _, c := range concerns {
		reasons = append(reasons, c.Reason)
		question.Evidence = append(question.Evidence, c.Evidence...)
	}
	question.Reason, question.Concerns = strings.Join(reasons, " "), concerns
	if call.Caller.DryRun {
		return nil, heldError(protocol.ApprovalState{Status: protocol.ApprovalDryRun, Action: g.Scrub(question.Action)})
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
	return nil, heldError(state)
}

func (g *Gate) allGranted(caller dispatch.Caller, concerns []approvals.Concern) bool {
	return !slices.ContainsFunc(concerns, func(c approvals.Concern) bool { return !g.grants.Cover(caller, c) })
}

func heldError(state protocol.ApprovalState) error {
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
