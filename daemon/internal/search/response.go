package search

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

// submission is what is known about one use of a box.
type submission struct {
	box box
	// subject names what is tried, at the start of a sentence.
	subject string
	query   string
	// address is the declared search address, where that takes the place of a box.
	address string
	// from and title are those of the page before the submit.
	from, title string
	baseline    protocol.SearchBaseline
	// loads is run.loads at the start.
	loads    int
	deadline time.Time
	// hits are the addresses of the results that the typing alone brought.
	hits []string
	// entries are the suggestions that the typing brought, and that are no links.
	entries []protocol.Record
	// machine is the state to go on from, should a move be held for approval.
	machine machine
	// entriesOpenPages is true once a suggestion has been seen to open a page, though it is no link.
	entriesOpenPages bool
}

// response is a frame's observation, and the verdict on it.
type response struct {
	protocol.SearchObservation
	submission *submission
	verdict    verdict
	// responded is true once the machine has accepted it.
	responded bool
	timedOut  bool
	// wall is the wall that came up in place of results.
	wall *protocol.Wall
}

func (r *run) begin(page *survey, found box) *submission {
	t := &submission{box: found, subject: "The search box (" + Name(found.Element) + ")", query: r.Query, from: r.tab.URL, title: r.tab.Title, loads: r.loads}
	t.entriesOpenPages = r.lost != nil && r.lost.openedEntry
	// On a page that already shows this query's results, nothing would be new.
	if !found.Holds || !hasQuery(r.tab.URL, r.Query) {
		t.baseline = protocol.SearchBaseline{Seen: page.Baseline.Seen, Content: found.content}
	}
	return t
}

// hasNavigated reports whether the tab has loaded another document since the submission began.
func (t *submission) hasNavigated(r *run) bool { return r.loads != t.loads }

// observe asks every frame what it shows, and returns the one that answers the query best.
func (r *run) observe(ctx context.Context, t *submission) (*response, error) {
	if err := r.interruption(); err != nil {
		return nil, err
	}
	query := protocol.AskObservation.With(protocol.ObservationRequest{Query: t.query, Baseline: &t.baseline})
	frames, err := askPage(ctx, r, query, func(top browser.Frame[protocol.SearchObservation]) bool {
		return !top.Answer.Framed || r.responseOf(t, top).verdict.Outcome == responded && (top.Answer.Results.Matching > 0 || top.Answer.Empty)
	})
	if err != nil {
		return nil, err
	}
	var best *response
	for _, frame := range frames {
		answer := r.responseOf(t, frame)
		if best == nil || answer.outranks(best) {
			best = answer
		}
	}
	if wall := frames[0].Answer.Wall; wall != nil && wall.Kind != protocol.WallDialog {
		if best.Results.Matching == 0 && !best.Empty {
			return &response{SearchObservation: frames[0].Answer, submission: t, verdict: verdict{Outcome: silent}, wall: wall}, nil
		}
		best.wall = wall
	}
	return best, nil
}

func (r *run) responseOf(t *submission, frame browser.Frame[protocol.SearchObservation]) *response {
	known := r.factsOf(t, frame)
	answer := &response{SearchObservation: known.Page, submission: t, verdict: judge(known)}
	slog.Debug("auto-search verdict", "outcome", answer.verdict.Outcome, "facts", known)
	answer.Empty = answer.verdict.Outcome == responded && answer.Empty || answer.verdict.Outcome == likely && known.emptied()
	return answer
}

func (r *run) factsOf(t *submission, frame browser.Frame[protocol.SearchObservation]) facts {
	seen, top := frame.Answer, frame.Host == ""
	known := facts{
		Navigated:  t.hasNavigated(r),
		Addressed:  hasQuery(frame.URL, t.query),
		Asked:      asksFor(frame.URL, t.query),
		SearchPath: hasSearchPath(frame.URL),
		AtHit:      top && frame.URL != t.from && slices.ContainsFunc(t.hits, func(hit string) bool { return arrivedAt(hit, frame.URL, t.from) }),
		HoldsBox:   frame.Host == t.box.host,
		Foreign:    !top && frame.Host != t.box.host && (!hasSearchPath(frame.URL) || !sameSite(frame.URL, t.from)),
		Titled:     top && r.tab.Title != t.title && strings.Contains(text.Spaced(r.tab.Title), text.Spaced(t.query)),
		Broken:     r.broke(t, seen),
		Unserved: slices.ContainsFunc(r.last.FailedRequests, func(request protocol.Request) bool {
			return t.failedBy(request) && sameSite(request.URL, t.from)
		}),
	}
	for _, record := range seen.Results.Records {
		known.Listed += utf8.RuneCountInString(record.Title + record.Snippet)
	}
	known.Elsewhere = top && !samePath(frame.URL, t.from) || !top && known.Addressed
	if top && known.Navigated {
		known.Status = r.status
	}
	if !known.Navigated && r.isBusy() && seen.Results.Count == 0 && !seen.Empty && seen.Fresh > 0 && seen.Fresh < bareChars {
		seen.Loading = true // A heading is drawn, and the request for what goes under it is still open.
	}
	known.Page = seen
	return known
}

// broke reports whether the submit made a request fail, or a script before it had drawn more than a heading.
func (r *run) broke(t *submission, seen protocol.SearchObservation) bool {
	return len(r.last.PageErrors) > 0 && !t.hasNavigated(r) && seen.Fresh < bareChars || slices.ContainsFunc(r.last.FailedRequests, t.failedBy)
}

// failedBy tells the search's own failure from a blocked tracker, a dropped suggestion and a 404 that means "no hits".
func (t *submission) failedBy(request protocol.Request) bool {
	if request.Status >= http.StatusInternalServerError || request.Status == http.StatusTooManyRequests {
		return true
	}
	harmless := request.Status == http.StatusNotFound || strings.Contains(request.Failure, "ABORTED") || strings.Contains(request.Failure, "BLOCKED")
	return !harmless && sameSite(request.URL, t.from) && hasQuery(request.URL, t.query)
}

// outranks reports whether one frame's answer is better than an earlier frame's.
func (a *response) outranks(other *response) bool {
	counts := func(answer *response) bool {
		return answer.verdict.Outcome == responded || answer.verdict.Outcome == likely
	}
	if counts(a) != counts(other) {
		return counts(a)
	}
	if !counts(a) {
		return a.Suggestions != nil && other.Suggestions == nil
	}
	return a.Results.Matching > other.Results.Matching || other.Results.Count == 0 && !other.Empty && a.Results.Count > 0
}

// suggestedHits returns the suggestions that lead to pages. A link that searches for its own text only completes the query.
func (a *response) suggestedHits() protocol.SearchList {
	if a.Suggestions == nil {
		return protocol.SearchList{}
	}
	hits := a.Suggestions.Hits
	if hits.Count == 0 && a.submission.entriesOpenPages && !a.submission.box.Submits {
		return a.Suggestions.Unlinked
	}
	hits.Records = slices.DeleteFunc(slices.Clone(hits.Records), func(hit protocol.Record) bool {
		return asksFor(hit.URL, hit.Title) && hasSearchPath(hit.URL) || asksFor(hit.URL, a.submission.query) && a.Suggestions.Offer != ""
	})
	hits.Count -= len(a.Suggestions.Hits.Records) - len(hits.Records)
	hits.Matching = min(hits.Matching, hits.Count)
	return hits
}

// hitAddresses lists where the new results and the suggestions lead, without the links to a search.
func (a *response) hitAddresses() (addresses []string) {
	hits, query := a.suggestedHits().Records, a.submission.query
	if a.verdict.Outcome != silent {
		hits = slices.Concat(hits, a.Results.Records)
	}
	for _, hit := range hits {
		if hit.URL != "" && !asksFor(hit.URL, query) && (!hasSearchPath(hit.URL) || !hasQuery(hit.URL, query)) {
			addresses = append(addresses, hit.URL)
		}
	}
	return addresses
}

// fromSuggestions takes the suggestions for the results, as on sites that have no results page.
func (a *response) fromSuggestions() *response {
	return &response{SearchObservation: protocol.SearchObservation{Results: a.suggestedHits(), Empty: a.Suggestions.Empty}, submission: a.submission, responded: true}
}

// sightOf sums a response up for the machine.
func (r *run) sightOf(answer *response) sight {
	t, wall := answer.submission, answer.wall
	seen := sight{
		Button: t.box.Button != nil, Navigated: t.hasNavigated(r), Reloaded: t.hasNavigated(r) && samePath(r.tab.URL, t.from),
		Addressed: hasQuery(r.tab.URL, t.query), Holds: answer.Holds, Busy: r.isBusy(), Loading: answer.Loading,
		Checking: wall != nil && wall.Kind == protocol.WallBot,
		Verdict:  answer.verdict, Count: answer.Results.Count, Empty: answer.Empty,
		Bare: answer.Results.Count == 0 && !answer.Empty && answer.Fresh < bareChars,
	}
	seen.Stopped = wall != nil && !seen.Checking || wall == nil && answer.verdict.Outcome == silent && r.declined(answer)
	if answer.verdict.Outcome == likely {
		seen.Digest = fmt.Sprint(answer.Results.Records)
	}
	if list := answer.Suggestions; list != nil {
		seen.Suggestions = &suggestions{Hits: answer.suggestedHits().Count, Empty: list.Empty, Selected: list.Selected, Offer: list.Offer != ""}
	}
	return seen
}

// declined reports whether the page has plainly refused the query, so that neither waiting nor another submit would help.
func (r *run) declined(answer *response) bool {
	return answer.submission.hasNavigated(r) && r.status >= http.StatusBadRequest || len(r.last.Invalid) > 0 || len(r.last.Downloads) > 0 ||
		answer.Failed || !r.isBusy() && r.broughtError(answer)
}

func (r *run) broughtError(answer *response) bool {
	t := answer.submission
	ownRequestFailed := func(request protocol.Request) bool { return t.failedBy(request) && hasQuery(request.URL, t.query) }
	return slices.ContainsFunc(r.last.FailedRequests, ownRequestFailed) || r.broke(t, answer.SearchObservation) && (answer.Mentions || answer.Announces)
}

// unanswered is the failure for a submit that brought no response.
func (t *submission) unanswered(r *run, answer *response) *failure {
	switch {
	case answer.wall != nil:
		return walled(answer.wall)
	case len(r.last.Invalid) > 0:
		field := r.last.Invalid[0]
		return &failure{reason: "The search form refused " + Name(field.Element) + ": " + render.Quote(field.Message), final: true}
	case t.hasNavigated(r) && r.status >= http.StatusBadRequest:
		return failf("%s led to HTTP status %d.", t.subject, r.status)
	case answer.Failed:
		return &failure{reason: t.subject + " brought an error in place of results.", shownAt: r.tab.URL}
	case slices.ContainsFunc(r.last.FailedRequests, t.failedBy), r.broughtError(answer):
		return failf("%s brought an error in place of results.", t.subject)
	case answer.verdict.Outcome == openedPage:
		reason := " opened one page, " + render.Quote(r.tab.Title) + ", in place of a list of results. It may be the site's best match."
		namesPage := func(entry protocol.Record) bool {
			return hasQuery(r.tab.URL, entry.Title) || strings.Contains(text.Spaced(r.tab.Title), text.Spaced(entry.Title))
		}
		return &failure{reason: t.subject + reason, final: true, openedEntry: slices.ContainsFunc(t.entries, namesPage), shownAt: r.tab.URL}
	case answer.Loading || r.isBusy() && time.Now().After(t.deadline):
		return &failure{reason: "The query was submitted, but the page was still loading when waitTimeout ran out. Wait with browser_wait_for.", final: true}
	case t.hasNavigated(r):
		return &failure{reason: t.subject + " led to a page that shows no sign of the query.", shownAt: r.tab.URL}
	default:
		return failf("%s took the query, but the page did not respond.", t.subject)
	}
}
