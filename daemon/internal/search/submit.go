package search

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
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
	sent := r.begin(page, found)
	hasButton := found.Button != nil || r.Button != ""
	if !hasButton && !found.Live && len(r.pending) == 0 {
		answer, err := r.attempt(ctx, sent, firstGrace, r.submitting(found.Element.Ref, r.Query))
		return r.retryPastSuggestions(ctx, sent, answer, err)
	}

	// Without a button the typing itself may be the search, and Enter would then open the first hit or reload the page.
	maySearchOnTyping := !hasButton && found.Live
	typing := protocol.Action{Kind: protocol.ActType, Target: found.Element.Ref, Text: r.Query, Reporting: quietly(ctx, noSettle, 0)}
	if maySearchOnTyping || len(r.pending) > 0 || r.Button != "" {
		typing.Reporting = r.forResults(ctx)
	}
	if err := r.act(ctx, typing); err != nil {
		return nil, err
	}
	r.noteTyped()
	if !sent.hasNavigated(r) {
		if err := r.setFilters(ctx, found.Element.Ref); err != nil {
			return nil, err
		}
	}
	if sent.hasNavigated(r) {
		return r.attempt(ctx, sent, firstGrace, func(context.Context) error { return nil })
	}
	if sent.box.Button, err = r.ownButton(ctx, found.Button); err != nil {
		return nil, err
	}
	if maySearchOnTyping {
		if answer, err := r.liveResults(ctx, sent); answer != nil || err != nil {
			return answer, err
		}
	}
	return r.submit(ctx, sent)
}

// noteTyped warns when the box cut or changed the query.
func (r *run) noteTyped() {
	if r.last.Differs && r.last.Value != nil && *r.last.Value != "" && !r.last.Navigated {
		r.warn("the search box took the query as %s.", render.Quote(*r.last.Value))
	}
}

// liveResults returns the results that the typing brought, or nil if the query has yet to be submitted.
func (r *run) liveResults(ctx context.Context, t *submission) (*response, error) {
	answer, err := r.observe(ctx, t)
	switch {
	case err != nil:
		return nil, err
	case answer.responded && (answer.Results.Count > 0 || answer.Empty):
		if answer, err = r.await(ctx, t, laterGrace); err != nil || !answer.responded {
			return nil, err
		}
		return answer, nil
	case answer.Suggestions == nil || !answer.Suggestions.Selected:
		return nil, nil
	case answer.Suggestions.Offer != "":
		return r.attempt(ctx, t, firstGrace, r.clicking(answer.Suggestions.Offer))
	case answer.Suggestions.Hits.Count > 0 && !t.box.Submits:
		return answer.fromSuggestions(), nil
	default:
		return r.pastSuggestions(ctx, t, answer)
	}
}

// submit clicks the button, and presses Enter if there is none or it does nothing.
func (r *run) submit(ctx context.Context, t *submission) (*response, error) {
	grace := firstGrace
	if button := t.box.Button; button != nil {
		r.used.SearchButton = button
		answer, err := r.attempt(ctx, t, grace, r.clicking(button.Ref))
		if answer == nil && protocol.CodeOf(err) == protocol.CodeDisabled {
			// The page may enable the button a moment after the typing, which was not waited for.
			typing := protocol.Action{Kind: protocol.ActType, Target: t.box.Element.Ref, Text: r.Query, Reporting: r.forResults(ctx)}
			if err = r.act(ctx, typing); err == nil {
				answer, err = r.attempt(ctx, t, grace, r.clicking(button.Ref))
			}
		}
		switch {
		case answer == nil && refusedByPage(err) && !t.hasNavigated(r):
			if r.Button != "" {
				r.warn("searchButtonSelector could not be clicked, so Enter was pressed. %v", err)
			}
		case t.canRetry(r, err):
			grace = laterGrace
		default:
			return answer, err
		}
		r.used.SearchButton = nil
	}
	answer, err := r.attempt(ctx, t, grace, r.entering(t.box.Element.Ref, r.Query))
	return r.retryPastSuggestions(ctx, t, answer, err)
}

// retryPastSuggestions goes on after an Enter that a list of suggestions may have swallowed.
func (r *run) retryPastSuggestions(ctx context.Context, t *submission, answer *response, err error) (*response, error) {
	if t.canRetry(r, err) && (answer.Suggestions != nil || t.box.Live && t.box.Submits) {
		return r.pastSuggestions(ctx, t, answer)
	}
	return answer, err
}

// pastSuggestions submits the query as typed although suggestions are in the way. Failing that, those that are links are the results.
func (r *run) pastSuggestions(ctx context.Context, t *submission, seen *response) (*response, error) {
	if list := seen.Suggestions; list != nil && list.Offer != "" {
		if answer, err := r.attempt(ctx, t, firstGrace, r.clicking(list.Offer)); !t.canRetry(r, err) {
			return answer, err
		}
	}
	if t.box.Submits {
		query := protocol.AskFormAddress.With(protocol.FieldText{Ref: t.box.Element.Ref, Text: r.Query}).InFrameOf(t.box.Element.Ref)
		address, err := browser.Ask(ctx, r.tab, query)
		if err != nil {
			return nil, err
		}
		if address != "" {
			return r.attempt(ctx, t, firstGrace, r.going(address))
		}
	}
	if list := seen.Suggestions; list != nil && (list.Hits.Count > 0 || list.Empty) && !t.box.Submits {
		return seen.fromSuggestions(), nil
	}
	if err := r.pressing(t.box.Element.Ref, "Escape")(ctx); err != nil && !replaced(err) {
		return nil, err
	}
	closed, err := r.observe(ctx, t)
	if err != nil {
		return nil, err
	}
	if !closed.Holds {
		return nil, t.unanswered(r, closed)
	}
	return r.attempt(ctx, t, firstGrace, r.entering(t.box.Element.Ref, r.Query))
}

// attempt submits the query one way and waits for the response. With a failure it may also return what the page showed.
func (r *run) attempt(ctx context.Context, t *submission, grace time.Duration, send sender) (*response, error) {
	t.deadline = time.Now().Add(min(r.Wait, timeLeft(ctx)))
	r.submitted = t
	if err := send(ctx); err != nil {
		return nil, err
	}
	r.submitted = nil
	if err := r.followNewTab(ctx); err != nil {
		return nil, err
	}
	answer, err := r.await(ctx, t, grace)
	if err == nil && !answer.responded {
		answer, err = r.sameAnswer(ctx, t, answer)
	}
	if err != nil || answer.responded || r.NoWait && answer.wall == nil {
		return answer, err
	}
	r.deadBoxes = append(r.deadBoxes, t.box.Element.Ref)
	return answer, t.unanswered(r, answer)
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
