package search

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// A settled page that shows no sign of work may still answer from a long timer or a socket. These are the waits for that.
const (
	firstGrace = 2500 * time.Millisecond
	laterGrace = 400 * time.Millisecond
	// bareGrace is for a response that has no more than a heading so far.
	bareGrace = 1200 * time.Millisecond
	bareChars = 200
)

// submission is what is known before a query is submitted.
type submission struct {
	box box
	// subject names what is tried, at the start of a sentence.
	subject string
	query   string
	// from and title are those of the page before the submit.
	from, title string
	baseline    protocol.SearchBaseline
	// loads is run.loads at the start.
	loads    int
	deadline time.Time
	// stale is true once the page has been seen idle with no response, or changing by itself.
	stale bool
}

// response is a frame's observation, and the verdict on it.
type response struct {
	protocol.SearchObservation
	submission *submission
	responded  bool
	// tentative is true for a response that counts only if it comes promptly and then stays as it is.
	tentative bool
	timedOut  bool
	// wall is the wall that came up in place of results.
	wall *protocol.Wall
}

func (r *run) begin(page *survey, found box) *submission {
	t := &submission{box: found, subject: "The search box (" + Name(found.Element) + ")", query: r.Query, from: r.tab.URL, title: r.tab.Title, loads: r.loads}
	t.deadline = time.Now().Add(r.Wait)
	// On a page that already shows this query's results, nothing would be new.
	if !found.Holds || !hasQuery(r.tab.URL, r.Query) {
		t.baseline = protocol.SearchBaseline{Seen: page.Baseline.Seen, Content: found.content}
	}
	return t
}

// hasNavigated reports whether the tab has loaded another document since the submission began.
func (t *submission) hasNavigated(r *run) bool { return r.loads != t.loads }

// canRetry reports whether a submit merely went unanswered, with the box still at hand.
func (t *submission) canRetry(r *run, err error) bool {
	cause, failed := errors.AsType[*failure](err)
	return failed && !cause.final && !cause.answered && !t.hasNavigated(r)
}

// observe asks every frame what it shows, and returns the one that answers the query best.
func (r *run) observe(ctx context.Context, t *submission) (*response, error) {
	if err := r.interruption(); err != nil {
		return nil, err
	}
	query := protocol.AskObservation.With(protocol.ObservationRequest{Query: t.query, Baseline: &t.baseline})
	frames, err := askPage(ctx, r, query, func(top browser.Frame[protocol.SearchObservation]) bool {
		return !top.Answer.Framed || r.judge(t, top).responded && (top.Answer.Results.Matching > 0 || top.Answer.Empty)
	})
	if err != nil {
		return nil, err
	}
	var best *response
	for _, frame := range frames {
		answer := r.judge(t, frame)
		if best == nil || answer.outranks(best) {
			best = answer
		}
	}
	if wall := frames[0].Answer.Wall; wall != nil && wall.Kind != protocol.WallDialog {
		if best.Results.Matching == 0 && !best.Empty {
			return &response{SearchObservation: frames[0].Answer, submission: t, wall: wall}, nil
		}
		best.wall = wall
	}
	return best, nil
}

// bare reports whether the page has little to show for the query so far.
func (a *response) bare() bool {
	return !a.responded || a.Results.Count == 0 && !a.Empty && a.Fresh < bareChars
}

// fromSuggestions takes the links among the suggestions for the results, as on sites that have no results page.
func (a *response) fromSuggestions() *response {
	return &response{SearchObservation: protocol.SearchObservation{Results: a.Suggestions.Hits, Empty: a.Suggestions.Empty}, submission: a.submission, responded: true}
}

// await looks at the page whenever it changes, until the response is whole, the grace is over or the submission's time is up.
func (r *run) await(ctx context.Context, t *submission, grace time.Duration) (*response, error) {
	var before *response
	since := time.Now()
	for {
		answer, err := r.observe(ctx, t)
		if err != nil || r.NoWait {
			return answer, err
		}
		if before != nil && before.tentative && answer.tentative && !before.Loading && !slices.Equal(before.Results.Records, answer.Results.Records) {
			t.stale, answer.responded, answer.tentative = true, false, false
		}
		growing := before != nil && answer.responded && (!before.responded || answer.Results.Count > before.Results.Count)
		if growing || before != nil && before.Loading && !answer.Loading {
			since = time.Now()
		}
		furtherWait := r.furtherWait(answer, grace, before != nil)
		limit := min(time.Until(t.deadline), time.Until(since.Add(furtherWait)))
		if limit <= 0 {
			answer.timedOut = time.Since(since) < furtherWait && (answer.Loading || growing)
			return answer, nil
		}
		t.stale = t.stale || !answer.responded && !answer.Loading && len(r.last.Busy) == 0
		if err := r.watch(ctx, limit); err != nil {
			return nil, err
		}
		before = answer
	}
}

// furtherWait is how long to wait for more than an answer shows. Late is true once results have been seen to come after the page settled.
func (r *run) furtherWait(answer *response, grace time.Duration, late bool) time.Duration {
	count := answer.Results.Count
	switch {
	case answer.wall != nil && answer.wall.Kind != protocol.WallBot, !answer.responded && answer.wall == nil && r.refused(answer):
		return 0
	case answer.responded && count < r.MinResults && !answer.Empty:
		return r.Wait
	case answer.Loading && count > 0:
		return firstGrace
	case answer.Loading, answer.bare() && len(r.last.Busy) > 0:
		return r.Wait
	case !answer.responded && answer.Suggestions != nil:
		return laterGrace
	case !answer.responded && r.Patient && grace == firstGrace:
		return r.Wait
	case !answer.responded:
		return grace
	case answer.bare(), answer.tentative:
		return bareGrace
	case late:
		return laterGrace
	default:
		return 0
	}
}

// sameAnswer looks again at a page that came back unchanged with the query in its box. It may have
// said "no results", or listed the one match, before the search too.
func (r *run) sameAnswer(ctx context.Context, t *submission, unchanged *response) (*response, error) {
	if r.status == 0 || !t.hasNavigated(r) || !unchanged.Holds || !hasQuery(r.tab.URL, t.query) {
		return unchanged, nil
	}
	afresh := *t
	afresh.baseline = protocol.SearchBaseline{}
	answer, err := r.observe(ctx, &afresh)
	if err != nil || answer.Empty || answer.Results.Count > 0 && answer.Results.Matching == answer.Results.Count {
		return answer, err
	}
	return unchanged, nil
}

// refused reports whether the page has plainly declined the query, so that waiting would not help.
func (r *run) refused(answer *response) bool {
	return r.moved && r.status >= http.StatusBadRequest || answer.Failed || len(r.last.Invalid) > 0 || len(r.last.Downloads) > 0
}

// unanswered is the failure for a submit that brought no response.
func (t *submission) unanswered(r *run, answer *response) error {
	switch {
	case answer.wall != nil:
		return walled(answer.wall)
	case len(r.last.Invalid) > 0:
		field := r.last.Invalid[0]
		return &failure{reason: "The search form refused " + Name(field.Element) + ": " + render.Quote(field.Message), final: true}
	case t.hasNavigated(r) && r.status >= http.StatusBadRequest:
		return failf("%s led to HTTP status %d.", t.subject, r.status)
	case answer.Failed:
		return &failure{reason: t.subject + " brought an error in place of results.", answered: true, shownAt: r.tab.URL}
	case slices.ContainsFunc(r.last.FailedRequests, t.failedBy), r.broke(t, answer.SearchObservation) && (answer.Mentions || answer.Announces):
		return &failure{reason: t.subject + " brought an error in place of results.", answered: true}
	case answer.Loading || len(r.last.Busy) > 0 && time.Now().After(t.deadline):
		return &failure{reason: "The query was submitted, but the page was still loading when waitTimeout ran out. Wait with browser_wait_for.", final: true}
	case t.hasNavigated(r):
		return &failure{reason: t.subject + " led to a page that shows no sign of the query.", shownAt: r.tab.URL}
	default:
		return failf("%s took the query, but the page did not respond.", t.subject)
	}
}
