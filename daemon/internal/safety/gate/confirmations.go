package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
	"github.com/pillion-mcp/pillion/protocol"
)

// confirmationWindow is how long after an approved input its confirmation is covered. It leaves a model time to think.
const confirmationWindow = 2 * time.Minute

// confirms reports whether a request only answers the confirmation that the caller's last approved input opened,
// and returns that approval's id. The confirmation must be about the same effect, and name no new price.
func (l *lastInputs) confirms(request Request, concerns []approvals.Concern, prices []string) (approval string, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	earlier := l.byTab[keyOf(request)].unconfirmed
	switch {
	case earlier == nil, request.Action == nil, request.Call.Caller.DryRun, time.Since(earlier.at) > confirmationWindow:
	// An input that has sent its request was not waiting to be confirmed.
	case earlier.requests > 0, earlier.site != sites.Of(request.Tab.URL):
	case slices.ContainsFunc(concerns, func(c approvals.Concern) bool { return !earlier.isAbout(c.Kind) }):
	case slices.ContainsFunc(prices, func(price string) bool { return !slices.Contains(earlier.prices, price) }):
	case request.Action.Text != "" && !earlier.isRetyping(request):
	case request.Action.Kind == protocol.ActDialog:
		return earlier.approval, true
	case request.Element != nil:
		return earlier.approval, slices.ContainsFunc(append([]protocol.Facts{*request.Element}, request.Element.SetsOff...), earlier.isConfirmedBy)
	}
	return "", false
}

// plainConfirmation passes a decision on to a confirmation whose own words need no approval, such as "Yes", so that
// it covers the request which that sends. No price has been checked here, so it passes on no decision about money.
func (l *lastInputs) plainConfirmation(request Request) *decision {
	earlier := l.latest(request).unconfirmed
	if earlier == nil || !givesInput(request) || earlier.outlasts(request) || slices.Contains(earlier.kinds, risk.Pay) || slices.Contains(earlier.kinds, risk.Transfer) {
		return nil
	}
	if _, ok := l.confirms(request, nil, nil); !ok {
		return nil
	}
	return &decision{site: earlier.site, kinds: earlier.kinds, isConfirmed: true}
}

// isAbout lets a warning that names no effect stand for any, except that only a yes to paying covers paying.
func (d *decision) isAbout(kind risk.Kind) bool {
	isEffect := func(k risk.Kind) bool { return k.Description() != "" }
	vague := kind == risk.Confirm && slices.ContainsFunc(d.kinds, isEffect) ||
		slices.Contains(d.kinds, risk.Confirm) && kind != risk.Pay && kind != risk.Transfer
	return isEffect(kind) && (vague || slices.Contains(d.kinds, kind))
}

func (d *decision) opened(facts *protocol.Facts) bool {
	return facts.Revealed || d.document != "" && facts.Document != d.document
}

func (d *decision) isConfirmedBy(facts protocol.Facts) bool {
	// The same button in the next dialog is about the next record.
	isRepeat := d.answeredWith != "" && d.answeredWith == facts.Name
	return d.opened(&facts) && !isRepeat && risk.AsksToConfirm(&facts) || d.isAppliedBy(facts)
}

// isAppliedBy is true for the button, such as Apply, that sends the form in which the approved option was chosen.
func (d *decision) isAppliedBy(facts protocol.Facts) bool {
	return facts.Submits && facts.Form != nil && facts.Document == d.document &&
		slices.ContainsFunc(facts.Form.Fields, func(field protocol.Field) bool { return field.Changed && slices.Contains(d.chosen, field.Chosen) })
}

// isRetyping is true for text that a confirmation asks for and that decides nothing: a password, or a name that it shows.
func (d *decision) isRetyping(request Request) bool {
	var shown string
	if facts := request.Element; facts != nil {
		if facts.Sensitive == "password" || facts.Sensitive == "code" {
			return true
		}
		shown = strings.Join([]string{facts.Dialog, facts.Notice, facts.Name, facts.Title}, " ")
	} else if request.Tab.Dialog != nil {
		shown = request.Tab.Dialog.Message
	}
	movesMoney := slices.Contains(d.kinds, risk.Pay) || slices.Contains(d.kinds, risk.Transfer)
	return !movesMoney && strings.Contains(strings.ToLower(shown), strings.ToLower(strings.TrimSpace(request.Action.Text)))
}

// outlasts reports whether the confirmation is still covered after a request that needed no approval.
func (d *decision) outlasts(request Request) bool {
	action, facts := request.Action, request.Element
	switch {
	case action == nil, action.Kind == protocol.ActDialog:
		return false
	case !givesInput(request):
		return true
	case facts == nil || !d.opened(facts):
		return false
	case action.Kind == protocol.ActType:
		return !action.Submit && d.isRetyping(request)
	case action.Kind == protocol.ActKey:
		return gestureOf(request).key == "tab"
	}
	// A click into a field, or on "I understand".
	return facts.Editable || facts.Role == "checkbox" && facts.Dialog != ""
}
