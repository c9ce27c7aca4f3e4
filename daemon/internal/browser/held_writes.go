package browser

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

// writeQuestion is a question to the user about held writes. It outlives the call that asked it.
type writeQuestion struct {
	cause gate.Request
	held  []gate.Ruling
	// call and step name what the writes interrupted, and so what must not be done again when it is repeated.
	// Both are empty for writes that came between calls. A call in steps goes on after its step, so it has no name here.
	call, step string
	// stopWatching withdraws the question. It is set once a call has ended with the answer still to come.
	stopWatching context.CancelFunc
	// ended says why the writes were dropped.
	ended error
}

// resumedStep is the end of a step whose held writes this call has sent.
type resumedStep struct {
	step   string
	report *render.Report
}

func (t *Tab) writes() *tabWrites { return t.service.writesOf(queueKey{t.link.ID(), t.ID}) }

func nameOf(parts ...any) string {
	name, _ := json.Marshal(parts)
	return string(name)
}

// InSteps declares that the call has several steps, and that its repeat finds its own way to the one that was held.
func (t *Tab) InSteps() { t.isInSteps = true }

// Resume finishes this same call, if held writes interrupted it. Otherwise it returns no report.
func (t *Tab) Resume(ctx context.Context) (*render.Report, error) {
	if q := t.writes().question; q == nil || q.call != nameOf(t.call.Tool, t.call.Arguments) {
		return nil, nil
	}
	return t.ResumeStep(ctx)
}

// IsInterrupted is true while held writes keep an action in this tab from ending.
func (t *Tab) IsInterrupted() bool {
	q := t.writes().question
	return q != nil && q.step != ""
}

// ResumeStep gets the user's answer about the writes that interrupted an action. After a yes it sends them, and
// returns that action's report.
func (t *Tab) ResumeStep(ctx context.Context) (*render.Report, error) {
	w := t.writes()
	for {
		q := w.question
		if q.ended != nil {
			w.question = nil
			return nil, q.ended
		}
		report, err := t.askAndSend(ctx, q)
		if err != nil {
			if q.ended != nil {
				w.question = nil
			}
			return nil, err
		}
		// The page may answer with more writes, of a kind that the user has not yet seen.
		if q.step == "" || !t.openQuestion(q.call, q.step) {
			return report, t.takeRefusal(report, q.cause.Action)
		}
	}
}

// once runs a step, unless it is the one that held writes interrupted: then it only finishes that.
// Any other step waits for those writes too, since the page does.
func (t *Tab) once(ctx context.Context, step string, run func() (*render.Report, error)) (*render.Report, error) {
	if t.step != "" {
		return run()
	}
	if q := t.writes().question; q != nil {
		report, err := t.ResumeStep(ctx)
		switch {
		case err == nil:
			t.resumed = resumedStep{q.step, report}
		case q.ended == nil || q.step == step:
			return nil, err
		default:
			t.warnOfEnd(q)
		}
	}
	if done := t.resumed; done.step == step {
		t.resumed = resumedStep{}
		return done.report, nil
	}
	t.step = step
	defer func() { t.step = "" }()
	return run()
}

// Act resolves an action's targets, has the gate judge the page's facts about them, and sends it once.
func (t *Tab) Act(ctx context.Context, action protocol.Action) (*render.Report, error) {
	step := stepOf(action)
	if q := t.writes().question; q != nil && q.step != "" && q.step != step && t.repeats(ctx, action, q.cause) {
		step = q.step
	}
	return t.once(ctx, step, func() (*render.Report, error) { return t.act(ctx, action) })
}

func stepOf(action protocol.Action) string {
	action.Reporting, action.Digest, action.Approved = protocol.Reporting{}, "", false
	return nameOf(action)
}

// repeats reports whether an action is an earlier one, with its target named another way.
func (t *Tab) repeats(ctx context.Context, action protocol.Action, earlier gate.Request) bool {
	if earlier.Action == nil || earlier.Element == nil || action.Kind != earlier.Action.Kind {
		return false
	}
	facts, err := t.Resolve(ctx, protocol.ResolveRequest{Target: action.Target})
	action.Target = earlier.Action.Target
	return err == nil && facts.Ref == earlier.Element.Ref && stepOf(action) == stepOf(*earlier.Action)
}

// noteCause makes a request that the gate has let through the cause of the tab's coming writes.
func (t *Tab) noteCause(request gate.Request) {
	w := t.writes()
	if q := w.question; q != nil && request.Action == nil {
		if q.ended == nil {
			t.endQuestion(protocol.Errorf(protocol.CodeGone, "The request %s waited for approval, and was not sent because you left its page.", q.held[0].Name))
		}
		t.warnOfEnd(q)
		w.question = nil
	}
	if request.Action != nil {
		// The action is about to get its secrets, which the copy must not keep.
		request.Action = new(*request.Action)
	}
	t.service.callers.Store(t.call.Caller.ID, t.call.Caller)
	w.locked(func() {
		for _, refusal := range w.refusals {
			w.warnings = append(w.warnings, "after your last action: "+render.Line(refusal.Error()))
		}
		w.cause, w.approved, w.refusals = request, nil, nil
	})
}

// afterInput ends an action whose report has come. If a write that it caused is held, it asks the user.
func (t *Tab) afterInput(ctx context.Context, action *protocol.Action, report *render.Report) (*render.Report, error) {
	call := ""
	if !t.isInSteps {
		call = nameOf(t.call.Tool, t.call.Arguments)
	}
	if !t.openQuestion(call, t.step) {
		return report, t.takeRefusal(report, action)
	}
	last, err := t.ResumeStep(ctx)
	if err != nil {
		return nil, err
	}
	steps := Sequence{Report: *report}
	steps.Add(last)
	return &steps.Report, nil
}

// takeRefusal fails an action if the strict rules dropped a write of its. One that did its own job all the same,
// by typing or by leading to another page, only warns.
func (t *Tab) takeRefusal(report *render.Report, action *protocol.Action) error {
	var refusals []error
	w := t.writes()
	w.locked(func() { refusals, w.refusals = w.refusals, nil })
	if len(refusals) == 0 {
		return nil
	}
	onlyTypes := action != nil && action.Kind == protocol.ActType && !action.Submit
	if (report.Navigated || onlyTypes) && !t.call.Caller.DryRun {
		w.warn(strings.TrimPrefix(refusals[0].Error(), "Refused: "))
		return nil
	}
	return refusals[0]
}

// openQuestion makes a question of the writes that are held and not yet asked about. For a step, one of them must be its own.
func (t *Tab) openQuestion(call, step string) (isOpen bool) {
	w := t.writes()
	w.locked(func() {
		isOwn := func(held gate.Ruling) bool { return step == "" || held.Cause == protocol.CauseInput }
		if isOpen = w.question == nil && slices.ContainsFunc(w.unasked, isOwn); isOpen {
			w.question, w.unasked = &writeQuestion{cause: w.cause, held: w.unasked, call: call, step: step}, nil
		}
	})
	return isOpen
}

func (t *Tab) askAndSend(ctx context.Context, q *writeQuestion) (*render.Report, error) {
	approval, err := t.service.gate.AskAboutWrites(ctx, t.call, q.cause, q.held)
	refusal, _ := errors.AsType[*protocol.Error](err)
	switch {
	case refusal != nil && refusal.Approval != nil && refusal.Approval.Status == protocol.ApprovalPending:
		t.watchAnswer(q, *refusal.Approval)
		return nil, err
	case protocol.CodeOf(err) == protocol.CodePaused && q.stopWatching != nil:
		return nil, err
	case err != nil:
		t.endQuestion(err)
		return nil, err
	}
	w, send := t.writes(), protocol.SendHeld{Reporting: protocol.Reporting{Quiet: t.call.Step.Quiet}}
	if q.cause.Action != nil && q.step != "" {
		send.Reporting = q.cause.Action.Reporting
		// The report of a sequence's step now stands for the whole call.
		send.Quiet = t.call.Step.Quiet || send.Quiet && (t.step != "" || q.call == "")
	}
	if w.question = nil; q.stopWatching != nil {
		q.stopWatching()
	}
	w.locked(func() {
		for _, held := range q.held {
			send.IDs, w.approved = append(send.IDs, held.ID), append(w.approved, held)
		}
		// Writes of the same action that were held after the question was put need no question of their own.
		w.unasked = slices.DeleteFunc(w.unasked, func(held gate.Ruling) bool {
			isCovered := held.Cause != protocol.CausePage && w.isApproved(held)
			if isCovered {
				send.IDs, q.held = append(send.IDs, held.ID), append(q.held, held)
			}
			return isCovered
		})
	})
	t.hasActed = true
	report, err := t.report(ctx, protocol.MethodSendHeld, send)
	if err != nil {
		// If the order never arrived, the writes must not wait for ever. If it did, this changes nothing.
		t.drop(q.held)
		return nil, err
	}
	if report.Approval = approval; q.cause.Element != nil {
		report.Element = &q.cause.Element.Element
	}
	return report, t.noteLost(q, report.Lost)
}

// noteLost keeps the approval of writes that the browser no longer had, for when the page makes them again.
func (t *Tab) noteLost(q *writeQuestion, ids []string) error {
	var names []string
	w := t.writes()
	w.locked(func() {
		maps.DeleteFunc(w.lost, func(_ string, until time.Time) bool { return time.Now().After(until) })
		for _, held := range q.held {
			if slices.Contains(ids, held.ID) {
				names, w.lost[held.Fingerprint] = append(names, held.Name), time.Now().Add(gate.AnswerLifetime)
			}
		}
	})
	if len(names) == 0 {
		return nil
	}
	return protocol.Errorf(protocol.CodeNotReached, "Approved, but not sent: %s ended while it was held. %s Look at the page, and do the action again: the user will not be asked twice.",
		render.Clip(strings.Join(names, ", "), 300), gate.UnsavedNote)
}

func (t *Tab) drop(held []gate.Ruling) {
	for _, each := range held {
		t.link.Notify(protocol.NoticeVerdict, protocol.WriteVerdict{Tab: t.ID, ID: each.ID, Fate: protocol.FateDrop})
	}
}

// endQuestion drops the writes that were asked about, and those held since. The next call is told why.
func (t *Tab) endQuestion(why error) {
	w := t.writes()
	q := w.question
	if q.ended = why; q.stopWatching != nil {
		q.stopWatching()
	}
	var later []gate.Ruling
	w.locked(func() { later, w.unasked = w.unasked, nil })
	t.drop(slices.Concat(q.held, later))
}

// warnOfEnd tells a call that does something else what became of the writes.
func (t *Tab) warnOfEnd(q *writeQuestion) { t.writes().warn(render.Line(q.ended.Error())) }

// watchAnswer acts on an answer that comes between calls. A no frees the page at once. A yes waits for the repeat of
// the interrupted call, if there is one.
func (t *Tab) watchAnswer(q *writeQuestion, pending protocol.ApprovalState) {
	if q.stopWatching != nil {
		return
	}
	var ctx context.Context
	ctx, q.stopWatching = context.WithCancel(context.Background())
	service, link, id := t.service, t.link, t.ID
	go func() {
		err := service.gate.AwaitAnswer(ctx, pending)
		if err == nil && q.step != "" {
			select {
			case <-ctx.Done():
			case <-time.After(gate.AnswerLifetime):
			}
		}
		service.betweenCalls(link, id, func(t *Tab, ctx context.Context) {
			switch w := t.writes(); {
			case w.question != q || q.ended != nil:
			case err == nil && q.step == "":
				t.sendBetweenCalls(ctx, q)
			default:
				t.endQuestion(gate.UnsentWrites(pending, err))
			}
		})
	}()
}

func (t *Tab) askBetweenCalls(ctx context.Context) {
	w := t.writes()
	if q := w.question; q != nil && q.ended != nil && q.step == "" {
		t.warnOfEnd(q)
		w.question = nil
	}
	if t.openQuestion("", "") {
		t.sendBetweenCalls(ctx, w.question)
	}
}

// sendBetweenCalls asks about writes that interrupted nothing, and sends them after a yes.
func (t *Tab) sendBetweenCalls(ctx context.Context, q *writeQuestion) {
	w := t.writes()
	report, err := t.askAndSend(ctx, q)
	if report != nil {
		t.service.gate.RecordSent(q.cause, report.Approval, t.sent)
		for _, line := range render.Sent(t.sent, t.URL) {
			w.warn("since your last call, the user approved a held request. " + line)
		}
	}
	if err != nil && w.question == nil {
		w.warn(render.Line(err.Error()))
	}
	if w.question == nil {
		t.askBetweenCalls(ctx)
	}
}

// noteSent adds a report's writes to those of the call.
func (t *Tab) noteSent(report *render.Report) {
	if len(report.Writes) == 0 {
		return
	}
	var cause gate.Request
	w := t.writes()
	w.locked(func() { cause = w.cause })
	t.sent, report.Writes = append(t.sent, t.service.gate.Sent(cause, report.Writes)...), nil
}

// TakeWrites returns what the call has sent, and warnings of the tab's writes that were not sent or still wait.
func (t *Tab) TakeWrites() (sent []protocol.SentRequest, warnings []string) {
	sent, t.sent = t.sent, nil
	w := t.writes()
	if q := w.question; q != nil && q.ended != nil && q.step == "" {
		t.warnOfEnd(q)
		w.question = nil
	}
	w.locked(func() {
		for _, refusal := range w.refusals {
			w.warnings = append(w.warnings, strings.TrimPrefix(render.Line(refusal.Error()), "Refused: "))
		}
		warnings, w.warnings, w.refusals = slices.Compact(w.warnings), nil, nil
		waiting := w.unasked
		if q := w.question; q != nil && q.ended == nil && (q.step == "" || t.call.MayAct() != nil) {
			waiting = q.held
		}
		if len(waiting) > 0 {
			warnings = append(warnings, "the request "+waiting[0].Name+" waits for the user's approval, and has not been sent.")
		}
	})
	const most = 5
	return sent, warnings[:min(len(warnings), most)]
}
