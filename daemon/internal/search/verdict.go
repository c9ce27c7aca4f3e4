package search

import (
	"net/http"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

var searchPath = text.Regexp(`(?i)^\w+://[^/]+/[^?#]*(search|result|suche|recherche|busca|cerca|zoek|find)`)

// evidence is what a verdict rests on besides the observation.
type evidence struct {
	// Elsewhere is true on another page than the box's; Addressed, when its address carries the query.
	Elsewhere, Addressed bool
	// SearchPath is true when the page's path says that it is for searching.
	SearchPath bool
	// Foreign is true for a frame that neither is the top one nor holds the box. It may be an advertisement.
	Foreign bool
	Status  int
	// Titled is true when the tab's new title names the query.
	Titled bool
	// Broken is true when a request or a script of the search failed.
	Broken bool
}

// responds decides whether a frame shows the answer to the query. No hits is an answer; an error page, a reload of the same
// text, an open list of suggestions and a clock that ticked are not.
func responds(seen protocol.SearchObservation, facts evidence) bool {
	results := seen.Results
	switch {
	case facts.Status >= http.StatusBadRequest:
		return facts.Status == http.StatusNotFound && seen.Empty && seen.Mentions
	case facts.Foreign && !facts.Addressed:
		return seen.Announces && seen.Mentions && (results.Matching > 0 || seen.Empty)
	case seen.Empty, results.Matching > 0 && (seen.Mentions || seen.Lost > 0 || facts.Elsewhere && facts.Addressed):
		return true
	case results.Count == 0 && (seen.Failed || facts.Broken || seen.Loading && seen.Fresh < bareChars):
		return false
	case seen.Failed && !seen.Announces:
		return false
	case facts.Elsewhere:
		// The address proves nothing by itself: a form puts the query there whatever the site makes of it.
		return seen.Fresh > 0 && (facts.Titled || seen.Mentions || seen.Announces || seen.Holds ||
			facts.Addressed && facts.SearchPath && relisted(results))
	default:
		return seen.Announces || seen.Mentions && !seen.Loading || facts.Addressed && relisted(results)
	}
}

// hints reports whether a page changed as a search might change it, with no word of the query. A feed may do the same.
func hints(seen protocol.SearchObservation) bool {
	return seen.Holds && relisted(seen.Results) || emptied(seen)
}

func relisted(results protocol.SearchList) bool {
	return results.Fresh > 1 && results.Fresh*2 > results.Count
}

// emptied reports whether a list that narrows as one types has lost all its rows.
func emptied(seen protocol.SearchObservation) bool {
	return seen.Lost > 1 && seen.Fresh == 0 && seen.Results.Count == 0 && seen.Holds && !seen.Loading && seen.Suggestions == nil
}

func (r *run) judge(t *submission, frame browser.Frame[protocol.SearchObservation]) *response {
	seen, top, holdsBox := frame.Answer, frame.Host == "", frame.Host == t.box.host
	facts := evidence{
		Addressed:  hasQuery(frame.URL, t.query),
		SearchPath: searchPath().MatchString(frame.URL),
		Foreign:    !top && !holdsBox,
		Titled:     top && r.tab.Title != t.title && strings.Contains(text.Spaced(r.tab.Title), text.Spaced(t.query)),
		Broken:     r.broke(t, seen),
	}
	facts.Elsewhere = top && !samePath(frame.URL, t.from) || !top && facts.Addressed
	if top && t.hasNavigated(r) {
		facts.Status = r.status
	}
	if !t.hasNavigated(r) && len(r.last.Busy) > 0 && seen.Results.Count == 0 && !seen.Empty && seen.Fresh > 0 && seen.Fresh < bareChars {
		seen.Loading = true // A heading is drawn, and the request for what goes under it is still open.
	}
	if !holdsBox {
		seen.Lost = 0
	}
	sure := responds(seen, facts)
	tentative := !sure && holdsBox && !t.stale && !t.hasNavigated(r) && !seen.Failed && !facts.Broken && hints(seen)
	seen.Empty = sure && seen.Empty || tentative && emptied(seen)
	return &response{SearchObservation: seen, submission: t, responded: sure || tentative, tentative: tentative}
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
	if a.responded != other.responded {
		return a.responded
	}
	if !a.responded {
		return a.Suggestions != nil && other.Suggestions == nil
	}
	return a.Results.Matching > other.Results.Matching || other.Results.Count == 0 && !other.Empty && a.Results.Count > 0
}
