package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/writes"
	"github.com/pillion-mcp/pillion/protocol"
)

// UnsavedNote follows any word that a write was not sent.
const UnsavedNote = "The page may show a change that was not saved."

// AnswerLifetime is how long a yes stands if it is not used.
const AnswerLifetime = approvals.Lifetime

// Ruling is the gate's answer about one write of a page.
type Ruling struct {
	writes.Judgement
	ID    string
	Fate  protocol.WriteFate
	Cause protocol.WriteCause
	// Request is the write's method and its masked address. Name is those two for a sentence.
	Request protocol.ApprovalRequest
	Name    string
	// Refusal says why a write that an input caused was dropped.
	Refusal error
	concern approvals.Concern
}

// WriteRules returns the rules for writes that travel with the caller's requests.
func (g *Gate) WriteRules(caller dispatch.Caller) protocol.WriteRules {
	return protocol.WriteRules{Judged: g.mode() != config.ApprovalsOff, Strict: g.isStrict(caller), ReadOnly: g.Settings().Policy.ReadOnly}
}

func (g *Gate) isStrict(caller dispatch.Caller) bool {
	return caller.DryRun || g.mode() == config.ApprovalsWrites
}

func (g *Gate) isReadOnly(address string) bool {
	p, ok := sites.ParsePage(address)
	return ok && p.Under(g.Settings().Policy.ReadOnly...)
}

func (g *Gate) judgement(cause Request, write protocol.Write) writes.Judgement {
	facts := writes.Facts{Write: write, Changed: g.ChangedFields(cause.Call.Caller, cause.Tab.ID)}
	if element := cause.Element; element != nil {
		how := gestureOf(cause)
		// A list's form often has a search box and buttons that act on the list, so only the box itself counts.
		facts.IsSearch = (element.Role == "searchbox" || element.Editable && element.Form != nil && element.Form.Search) && !how.presses
	}
	return writes.Judge(facts)
}

// JudgeWrite decides at once what becomes of a write. Its cause is the latest action in the tab, and isApproved
// says whether the user has already agreed to a write like this one.
func (g *Gate) JudgeWrite(cause Request, write protocol.Write, isApproved func(Ruling) bool) Ruling {
	caller := cause.Call.Caller
	ruling := Ruling{Judgement: g.judgement(cause, write), ID: write.ID, Fate: protocol.FateSend, Cause: write.Cause}
	if ruling.Kind == risk.None {
		return ruling
	}
	ruling.Request = protocol.ApprovalRequest{Method: write.Method, URL: g.shownAddress(write.URL)}
	ruling.Name = render.Request(write.Method, ruling.Request.URL, cause.Tab.URL)
	if !g.Visible(caller, write.Address) {
		ruling.Name = write.Method + " to a site that the rules hide"
	}
	isCaused := write.Cause != protocol.CausePage && (ruling.IsGrave() || !write.IsPoll && !isAdvertising(cause, write))
	switch {
	case g.isReadOnly(write.Address):
		ruling.Fate = protocol.FateDrop
		if isCaused {
			ruling.Refusal = protocol.Errorf(protocol.CodeRefused, "Refused: %s was not sent, because the site is read-only (policy.read_only in config.toml). Only the user can change that. %s", ruling.Name, UnsavedNote)
		}
	case caller.DryRun:
		ruling.Fate = protocol.FateDrop
		if state := (protocol.ApprovalState{Status: protocol.ApprovalDryRun, Action: g.describeWrites(cause, []Ruling{ruling})}); isCaused {
			ruling.Refusal = heldWriteError(state)
		}
	case g.mode() == config.ApprovalsOff, !ruling.IsGrave() && (g.mode() != config.ApprovalsWrites || !isCaused):
	default:
		ruling.concern = writeConcern(cause, write, ruling.Judgement)
		isCovered := write.Cause != protocol.CausePage && (isApproved(ruling) || g.CoversRequest(caller, cause.Tab))
		if !isCovered && !g.grants.Cover(caller, ruling.concern) {
			ruling.Fate = protocol.FateHold
		}
	}
	return ruling
}

// isAdvertising is true for a beacon to another site, which is how a page tells others of its visitors.
func isAdvertising(cause Request, write protocol.Write) bool {
	return write.IsBeacon && sites.Of(write.Address) != sites.Of(cause.Tab.URL)
}

func writeConcern(cause Request, write protocol.Write, judged writes.Judgement) approvals.Concern {
	c := approvals.Concern{Kind: judged.Kind, Site: sites.Of(cause.address()), Evidence: judged.Evidence}
	if c.Site == "" {
		c.Site = sites.Of(write.Address)
	}
	if c.Reason = "This request may change something on the site."; judged.IsGrave() {
		c.Reason = "The page's request looks like " + approvals.DescribeKind(judged.Kind) + ", which is hard to undo."
	}
	return c
}

func (g *Gate) shownAddress(address string) string {
	return g.Redactor.ScrubAddress(redact.URL(address))
}

func (g *Gate) describeWrites(cause Request, held []Ruling) string {
	names := held[0].Name
	if len(held) > 1 {
		names += " and " + render.Count(len(held)-1, "more request")
	}
	switch {
	case cause.Action == nil || held[0].Cause == protocol.CausePage:
		return "Let the page send " + names
	case held[0].Cause == protocol.CauseLate:
		return "Send " + names + ", which followed this: " + g.describe(cause)
	}
	return g.describe(cause) + ", which sends " + names
}

// AskAboutWrites asks the user about held writes, or collects their answer. Anything but a yes is an error.
func (g *Gate) AskAboutWrites(ctx context.Context, call dispatch.Call, cause Request, held []Ruling) (*protocol.ApprovalState, error) {
	question := approvals.Question{
		Key: approvals.WritesKey(cause.Tab.ID), Action: g.describeWrites(cause, held), URL: g.visibleAddress(cause),
		Request: &held[0].Request, Screenshot: cause.Screenshot,
	}
	var concerns []approvals.Concern
	for at, each := range held {
		concerns, question.State = append(concerns, each.concern), question.State+each.Fingerprint
		if at > 0 {
			question.Details = append(question.Details, protocol.ApprovalDetail{Label: "Also sends", Value: each.Name})
		}
		question.Details = append(question.Details, each.Details...)
	}
	if element := cause.Element; element != nil && element.Dialog != "" {
		question.Details = append(question.Details, protocol.ApprovalDetail{Label: "Dialog", Value: element.Dialog})
	}
	state, err := g.requireApproval(ctx, call, distinct(concerns), question)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.Approval != nil {
		return nil, heldWriteError(*refusal.Approval)
	}
	return state, err
}

// UnsentWrites words the end of a question about writes, from what AwaitAnswer returned. An unused yes has expired.
func UnsentWrites(pending protocol.ApprovalState, answer error) error {
	pending.Status = protocol.ApprovalExpired
	if refusal, ok := errors.AsType[*protocol.Error](answer); ok && refusal.Approval != nil {
		pending.Status = refusal.Approval.Status
	} else if ok {
		return protocol.Errorf(protocol.CodeGone, "The user interrupted you while this waited for approval: %s.\nThe request was not sent. %s", pending.Action, UnsavedNote)
	}
	return heldWriteError(pending)
}

// heldWriteError is heldError for an action whose input has been given.
func heldWriteError(state protocol.ApprovalState) error {
	var format string
	switch state.Status {
	case protocol.ApprovalDenied:
		format = "Approval denied: %s.\nThe user said no, so the request was not sent. " + UnsavedNote + " Do not try it another way; ask them what they want."
	case protocol.ApprovalExpired:
		format = "Approval expired: %s.\nIt was not answered and used within ten minutes, so the request was not sent. " + UnsavedNote
	case protocol.ApprovalDryRun:
		format = "Dry run: stopped at the first write: %s.\nThe request was not sent. " + UnsavedNote
	default:
		format = "Approval pending: %s.\nThe request is held in the browser, unsent. Tell the user that Pillion's window in the browser has request " +
			state.ID + " for them, then repeat this same call to get their answer. No input is given twice."
	}
	return &protocol.Error{Code: protocol.CodeHeld, Message: fmt.Sprintf(format, state.Action), Approval: &state}
}

// Sent returns those of a page's writes that are not reads, as a reply shows them.
func (g *Gate) Sent(cause Request, all []protocol.Write) (sent []protocol.SentRequest) {
	for _, write := range all {
		if g.judgement(cause, write).Kind != risk.None {
			sent = append(sent, protocol.SentRequest{Method: write.Method, URL: g.shownAddress(write.URL), Status: write.Status, Failure: write.Failure})
		}
	}
	return sent
}

// RecordSent adds writes that were sent between calls to the history.
func (g *Gate) RecordSent(cause Request, approval *protocol.ApprovalState, sent []protocol.SentRequest) {
	entry := history.Entry{Client: cause.Call.Caller.Name, Caller: cause.Call.Caller.ID, URL: g.visibleAddress(cause), Result: resultOK, Sent: sent}
	if approval != nil {
		entry.Action, entry.Approval = approval.Action, approval.ID
	}
	g.record(entry)
}

// strictConcerns applies the strict rules to what may change something with no request that can be held:
// a link, which is a GET, and Enter on a page with a WebSocket.
func (g *Gate) strictConcerns(request Request) ([]approvals.Concern, error) {
	isReadOnly, facts, how := g.isReadOnly(request.address()), request.Element, gestureOf(request)
	if !isReadOnly && !g.isStrict(request.Call.Caller) {
		return nil, nil
	}
	entersSocket := facts != nil && facts.HasSocket && facts.Href == "" && facts.Role != "searchbox" && (facts.Form == nil || !facts.Form.Search) &&
		(how.enters || how.key == "enter" && !slices.Contains([]string{"button", "tab", "menuitem", "option"}, facts.Role) ||
			request.Action.Kind == protocol.ActType && !facts.Multiline && strings.ContainsAny(request.Action.Text, "\r\n"))
	if !isReadOnly {
		if !entersSocket {
			return nil, nil
		}
		return []approvals.Concern{{Kind: writes.Change, Site: sites.Of(request.address()),
			Reason: "The page has an open WebSocket, so Enter may send something that Pillion cannot hold."}}, nil
	}
	why := ""
	if entersSocket {
		why = "Enter may send something over the page's WebSocket"
	}
	for _, c := range riskConcerns(request) {
		if what := c.Kind.Description(); what != "" {
			why = "this looks like " + what
		}
	}
	if why == "" {
		return nil, nil
	}
	return nil, protocol.Errorf(protocol.CodeRefused, "Refused: the site is read-only (policy.read_only in config.toml), and %s. Nothing was done. Only the user can change that.", why)
}
