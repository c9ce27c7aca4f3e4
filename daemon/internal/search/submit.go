package search

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// locator finds the box on the page as it is now.
type locator func(context.Context) (box, error)

// boxByKey locates a surveyed box. If the page has swapped it for another, as fake fields do, that one is taken.
func (r *run) boxByKey(key string) locator {
	retried := false
	return func(ctx context.Context) (box, error) {
		page, err := r.survey(ctx)
		if err != nil {
			return box{}, err
		}
		found, ok := page.find(key)
		if free := page.free(); retried && len(free) > 0 && (!ok || free[0].Score > found.Score) {
			found, ok = free[0], true
		}
		retried = true
		switch wall := page.barrier(); {
		case ok:
			return found, nil
		case wall != nil:
			return box{}, walled(wall)
		default:
			return box{}, failf("The search box went away.")
		}
	}
}

// useBox searches with a box, once more if the page replaces the box when it is touched.
func (r *run) useBox(ctx context.Context, locate locator) (*response, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		found, err := locate(ctx)
		if err != nil {
			return nil, err
		}
		answer, err := r.searchWith(ctx, found)
		if !replaced(err) || attempt == attempts {
			return answer, err
		}
		if err := r.note(r.tab.Observe(ctx, quietly(ctx, actionSettle, 0))); err != nil {
			return nil, err
		}
	}
}

func (r *run) searchWith(ctx context.Context, found box) (*response, error) {
	r.used, r.pending, r.boxLoads = protocol.Search{SearchBox: &found.Element}, r.Filters, r.loads
	page, err := r.survey(ctx)
	if err != nil {
		return nil, err
	}
	m := r.machineIn(stateReady, 0)
	m.Live, m.Submits, m.Filters, m.TypeOnly = found.Live, found.Submits, len(r.pending) > 0, r.lost != nil
	// What a page was still fetching for itself may arrive at any time, and look like a new list.
	m.Stale = r.isBusy()
	m, next := step(m, sight{Button: found.Button != nil || r.Button != ""})
	return r.drive(ctx, r.begin(page, found), m, next)
}

func (r *run) machineIn(start state, grace time.Duration) machine {
	return machine{State: start, patience: patience{NoWait: r.NoWait, Patient: r.Patient, MinResults: r.MinResults, Grace: grace}}
}

// drive makes the machine's moves and tells it what each brought, until it ends.
func (r *run) drive(ctx context.Context, t *submission, m machine, next move) (*response, error) {
	began, answer := time.Now(), &response{submission: t}
	for {
		if next != moveWait {
			t.deadline = time.Now().Add(min(r.Wait, timeLeft(ctx)))
		}
		refusal := r.perform(ctx, next, m, answer)
		if refusal != nil && !mayGoOn(m, next, refusal) {
			return nil, refusal
		}
		if refusal == nil && (next != moveType || t.hasNavigated(r)) {
			var err error
			if answer, err = r.look(ctx, t, next); err != nil {
				return nil, err
			}
			if m.State == stateTyped && !t.hasNavigated(r) {
				t.hits = answer.hitAddresses()
				if answer.Suggestions != nil {
					t.entries = answer.Suggestions.Unlinked.Records
				}
			}
		}
		seen := r.sightOf(answer)
		seen.At, seen.Left = time.Since(began), time.Until(t.deadline)
		seen.Refused, seen.Disabled = refusal != nil, protocol.CodeOf(refusal) == protocol.CodeDisabled
		m, next = step(m, seen)
		slog.Debug("auto-search step", "outcome", seen.Verdict.Outcome, "evidence", seen.Verdict.Evidence, "state", m.State, "move", next)
		if next == moveEnter && refusal != nil && r.Button != "" {
			r.warn("searchButtonSelector could not be clicked, so Enter was pressed. %v", refusal)
		}
		switch next {
		case moveAccept:
			answer.responded, answer.timedOut = m.believes(seen), m.TimedOut
			return answer.asAccepted(), nil
		case moveAcceptSuggestions:
			return answer.fromSuggestions(), nil
		case moveStartOver, moveGiveUp:
			return nil, r.giveUp(answer, refusal, next == moveStartOver)
		}
	}
}

// mayGoOn reports whether the machine has another way after the page has refused a move.
func mayGoOn(m machine, made move, err error) bool {
	typesAgain := made == moveTypeAndLook && m.State == stateListening && m.TypingAnswered
	return (made == moveClickButton || typesAgain) && refusedByPage(err) || made == moveEscape && replaced(err) || errors.Is(err, errNoAddress)
}

// asAccepted drops the records of a page that was looked at only once, and has not responded yet.
func (a *response) asAccepted() *response {
	if !a.responded {
		a.Results, a.Empty, a.Next = protocol.SearchList{}, false, nil
	}
	return a
}

func (r *run) giveUp(answer *response, refusal error, startOver bool) error {
	if refusedByPage(refusal) && !startOver {
		return refusal
	}
	t := answer.submission
	cause := t.unanswered(r, answer)
	if cause.startOver = startOver; !startOver {
		r.deadBoxes = append(r.deadBoxes, t.box.Element.Ref)
	}
	return cause
}

// perform makes one move. Answer is what the page showed before it.
func (r *run) perform(ctx context.Context, next move, m machine, answer *response) error {
	t := answer.submission
	field := t.box.Element.Ref
	var send sender
	switch next {
	case moveType, moveTypeAndLook:
		r.used.SearchButton = nil
		return r.typeQuery(ctx, t, next == moveTypeAndLook || m.Filters || r.Button != "")
	case moveTypeAndEnter:
		send = r.submitting(field, r.Query)
	case moveClickButton:
		r.used.SearchButton, send = t.box.Button, r.clicking(t.box.Button.Ref)
	case moveEnter:
		r.used.SearchButton, send = nil, r.entering(field, r.Query)
	case moveClickOffer:
		r.used.SearchButton, send = nil, r.clicking(answer.Suggestions.Offer)
	case moveOpenAddress:
		r.used.SearchButton, send = nil, r.openingForm(field)
		if t.address != "" {
			send = r.going(t.address)
		}
	case moveEscape:
		send = r.pressing(field, "Escape")
	case moveResume:
		send = func(ctx context.Context) error { return r.note(r.tab.ResumeStep(ctx)) }
	case moveWait:
		send = func(ctx context.Context) error { return r.keepWaiting(ctx, m.Pause) }
	default:
		return nil
	}
	r.submitted, t.machine = t, m
	if err := send(ctx); err != nil {
		return err
	}
	r.submitted = nil
	return r.followNewTab(ctx)
}

// typeQuery types the query, and sets the filters that are sent along with it.
func (r *run) typeQuery(ctx context.Context, t *submission, settles bool) (err error) {
	typing := protocol.Action{Kind: protocol.ActType, Target: t.box.Element.Ref, Text: r.Query, Reporting: quietly(ctx, noSettle, 0)}
	if settles {
		typing.Reporting = r.forResults(ctx)
	}
	if err := r.act(ctx, typing); err != nil {
		return err
	}
	r.noteTyped()
	if !t.hasNavigated(r) {
		err = r.setFilters(ctx, t.box.Element.Ref)
	}
	if err == nil && !t.hasNavigated(r) {
		t.box.Button, err = r.ownButton(ctx, t.box.Button)
	}
	return err
}

// noteTyped warns when the box cut or changed the query.
func (r *run) noteTyped() {
	if r.last.Differs && r.last.Value != nil && *r.last.Value != "" && !r.last.Navigated {
		r.warn("the search box took the query as %s.", render.Quote(*r.last.Value))
	}
}

// look observes the page after a move. A recheck forgets the baseline, and so must find an answer that leaves no doubt.
func (r *run) look(ctx context.Context, t *submission, made move) (*response, error) {
	if made == moveRecheck {
		afresh := *t
		afresh.baseline = protocol.SearchBaseline{}
		answer, err := r.observe(ctx, &afresh)
		if err != nil || answer.Empty || answer.Results.Count > 0 && answer.Results.Matching == answer.Results.Count {
			return answer, err
		}
	}
	return r.observe(ctx, t)
}

// followNewTab moves to the tab that the submit opened, unless this one has the results and that is an advertisement.
func (r *run) followNewTab(ctx context.Context) error {
	r.newTabs = append(r.newTabs, r.last.NewTabs...)
	for _, opened := range r.last.NewTabs {
		if opened.URL == "" || r.last.Navigated && !hasQuery(opened.URL, r.Query) {
			continue
		}
		if err := r.tab.Follow(ctx, opened.ID); err != nil {
			return err
		}
		return r.awaitNavigation(ctx)
	}
	return nil
}
