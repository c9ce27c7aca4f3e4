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

// evidence is what a verdict rests on besides the look.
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
func responds(look protocol.SearchObservation, facts evidence) bool {
	results := look.Results
	switch {
	case facts.Status >= http.StatusBadRequest:
		return facts.Status == http.StatusNotFound && look.Empty && look.Mentions
	case facts.Foreign && !facts.Addressed:
		return look.Announces && look.Mentions && (results.Matching > 0 || look.Empty)
	case look.Empty, results.Matching > 0 && (look.Mentions || look.Lost > 0 || facts.Elsewhere && facts.Addressed):
		return true
	case results.Count == 0 && (look.Failed || facts.Broken || look.Loading && look.Fresh < bareChars):
		return false
	case look.Failed && !look.Announces:
		return false
	case facts.Elsewhere:
		// The address proves nothing by itself: a form puts the query there whatever the site makes of it.
		return look.Fresh > 0 && (facts.Titled || look.Mentions || look.Announces || look.Holds ||
			facts.Addressed && facts.SearchPath && relisted(results))
	default:
		return look.Announces || look.Mentions && !look.Loading || facts.Addressed && relisted(results)
	}
}

// hints reports whether a page changed as a search might change it, with no word of the query. A feed may do the same.
func hints(look protocol.SearchObservation) bool {
	return look.Holds && relisted(look.Results) || emptied(look)
}

func relisted(results protocol.SearchList) bool {
	return results.Fresh > 1 && results.Fresh*2 > results.Count
}

// emptied reports whether a list that narrows as one types has lost all its rows.
func emptied(look protocol.SearchObservation) bool {
	return look.Lost > 1 && look.Fresh == 0 && look.Results.Count == 0 && look.Holds && !look.Loading && look.Suggestions == nil
}

func (r *run) judge(t *trial, frame browser.Frame[protocol.SearchObservation]) *response {
	look, top, holdsBox := frame.Answer, frame.Host == "", frame.Host == t.box.host
	facts := evidence{
		Addressed:  carries(frame.URL, t.query),
		SearchPath: searchPath().MatchString(frame.URL),
		Foreign:    !top && !holdsBox,
		Titled:     top && r.tab.Title != t.title && strings.Contains(text.Spaced(r.tab.Title), text.Spaced(t.query)),
		Broken:     r.broke(t, look),
	}
	facts.Elsewhere = top && !samePath(frame.URL, t.from) || !top && facts.Addressed
	if top && t.left(r) {
		facts.Status = r.status
	}
	if !t.left(r) && len(r.last.Busy) > 0 && look.Results.Count == 0 && !look.Empty && look.Fresh > 0 && look.Fresh < bareChars {
		look.Loading = true // A heading is drawn, and the request for what goes under it is still open.
	}
	if !holdsBox {
		look.Lost = 0
	}
	sure := responds(look, facts)
	doubtful := !sure && holdsBox && !t.stale && !t.left(r) && !look.Failed && !facts.Broken && hints(look)
	look.Empty = sure && look.Empty || doubtful && emptied(look)
	return &response{SearchObservation: look, trial: t, responded: sure || doubtful, doubtful: doubtful}
}

// broke reports whether the submit made a request fail, or a script before it had drawn more than a heading.
func (r *run) broke(t *trial, look protocol.SearchObservation) bool {
	return len(r.last.PageErrors) > 0 && !t.left(r) && look.Fresh < bareChars || slices.ContainsFunc(r.last.FailedRequests, t.failedBy)
}

// failedBy tells the search's own failure from a blocked tracker, a dropped suggestion and a 404 that means "no hits".
func (t *trial) failedBy(request protocol.Request) bool {
	if request.Status >= http.StatusInternalServerError || request.Status == http.StatusTooManyRequests {
		return true
	}
	harmless := request.Status == http.StatusNotFound || strings.Contains(request.Failure, "ABORTED") || strings.Contains(request.Failure, "BLOCKED")
	return !harmless && sameSite(request.URL, t.from) && carries(request.URL, t.query)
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
