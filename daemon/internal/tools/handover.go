package tools

import (
	"context"
	"fmt"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/protocol"
)

type handoverArgs struct {
	Reason string `json:"reason"`
}

func (d *Deps) handoverTools() []dispatch.Tool {
	return []dispatch.Tool{{
		Name:        "browser_handover",
		Description: "Ask the user to take the tab for a login, code or CAPTCHA, and wait.",
		InputSchema: PageSchema(Properties{"reason": `{"type":"string","minLength":1,"maxLength":500}`}, "reason"),
		Toolset:     dispatch.SetAct,
		Gating:      dispatch.GateSites,
		Handler: func(ctx context.Context, call dispatch.Call) dispatch.Result {
			return InTab(d, currentTab, func(ctx context.Context, tab *browser.Tab, args handoverArgs) (dispatch.Result, error) {
				return d.handOver(ctx, call, tab, args.Reason)
			})(ctx, call)
		},
	}}
}

func (d *Deps) handOver(ctx context.Context, call dispatch.Call, tab *browser.Tab, reason string) (dispatch.Result, error) {
	isOffered := false
	state, err := d.Gate.Ask(ctx, call, approvals.Question{
		Key:         approvals.HandoverKey(tab.ID),
		Kind:        protocol.AskHandover,
		Action:      "Take over: " + render.Quote(reason),
		Reason:      "These are the agent's words. Check the tab's address before you enter anything, and say when you are done.",
		URL:         tab.URL,
		HandoverTab: tab.ID,
		Show: func(ctx context.Context) error {
			isOffered = true
			return offerToUser(ctx, tab)
		},
	})
	handedBack := "The user says that they are done, and has handed the tab back."
	// A question that is pending, even while Pillion is paused, keeps the tab with the user.
	if (isOffered || err == nil) && state.Status != protocol.ApprovalPending && tab.EndHandover(ctx) {
		handedBack = "The login has gone from the page, so the tab is yours again."
	}
	if err != nil {
		return dispatch.Result{}, err
	}
	if state.Status != protocol.ApprovalApproved {
		return dispatch.Result{}, &protocol.Error{Code: protocol.CodeHeld, Message: unfinishedHandover(state), Approval: &state}
	}
	report, err := pageAfterHandover(ctx, tab)
	if err != nil {
		return dispatch.Result{Text: handedBack + "\nWarning: " + err.Error(), Outcome: &protocol.Outcome{Approval: &state, Warnings: []string{err.Error()}}}, nil
	}
	report.Approval = &state
	return render.Reply(handedBack, report), nil
}

func offerToUser(ctx context.Context, tab *browser.Tab) error {
	if err := tab.Admit(ctx); err != nil {
		return err
	}
	return tab.BeginHandover(ctx)
}

func pageAfterHandover(ctx context.Context, tab *browser.Tab) (*render.Report, error) {
	if err := tab.Refresh(ctx); err != nil {
		return nil, err
	}
	return tab.Snapshot(ctx, protocol.SnapshotRequest{})
}

func unfinishedHandover(state protocol.ApprovalState) string {
	switch state.Status {
	case protocol.ApprovalDenied:
		return "Handover denied: the user declined to take over. Ask them what they want."
	case protocol.ApprovalExpired:
		return "Handover expired: the user did not answer within ten minutes. Call browser_handover to ask again."
	default:
		return fmt.Sprintf("Handover pending: the user has been asked to take the tab, and has not yet said that they are done (request %s). Call browser_handover again to go on waiting.", state.ID)
	}
}
