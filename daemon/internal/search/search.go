// Package search opens a page and searches it as a person would, then checks that the page responded.
// The page script finds and weighs the controls; this package decides what to try, and every
// click and keystroke goes through browser.Tab and so through the gate.
//
// strategies.go lists the ways to a box. With a box in hand, the state machine in machine.go chooses each move,
// submit.go makes it, and the tables in verdict.go judge what the page then shows.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// startSettle is how long a page's scripts get to start before it is surveyed. A page that is still busy is watched.
	startSettle = time.Second
	// replyReserve is the part of the call's time that is kept for the snapshot.
	replyReserve = 3 * time.Second
	// tryReserve is the least time in which another strategy is worth starting.
	tryReserve = 2 * time.Second
)

// Request is one search.
type Request struct {
	URL, Query string
	// Box and Button are the caller's own targets, or empty.
	Box, Button string
	Filters     []Filter
	MinResults  int
	// Wait bounds the wait for results. With NoWait the query is submitted and the page is looked at once.
	Wait   time.Duration
	NoWait bool
	// Patient waits all of Wait for a first response, even on a page that shows no sign of work.
	Patient bool
}

// Result is how a search ended. Report has the snapshot, the warnings and the search's part of the outcome.
type Result struct {
	Report *render.Report
	// Opened is the address of the page that the search started from.
	Opened string
	// Count is the number of results on the page, which may be more than there are records.
	Count int
	// Unverified is true when the query was submitted and the caller chose not to wait for the response.
	Unverified bool
	// Failure says why no search was made.
	Failure string
}

// failure says why a strategy got no response. The next strategy is tried unless it is final.
type failure struct {
	reason string
	final  bool
	// startOver is true when the same way may yet work, if the query is only typed.
	startOver bool
	// openedEntry is true when the submit opened the page that a suggestion named, which shows that the suggestions are hits.
	openedEntry bool
	// shownAt is the address of the page that came in place of results, if the caller should see it.
	shownAt string
	wall    protocol.WallKind
}

func (m *failure) Error() string { return m.reason }

func failf(format string, args ...any) *failure {
	return &failure{reason: fmt.Sprintf(format, args...)}
}

var errNoBox = failf("No search box was found on the page.")

// run is the state of one search.
type run struct {
	Request
	tab    *browser.Tab
	memory *Memory
	// opened and openedStatus describe the page that the search started from.
	opened       string
	openedStatus int
	// neverLeft is true if the tab kept its earlier page: the address was a download, or that page asks whether to leave it.
	neverLeft bool
	// page is the latest survey, and nil once an action may have outdated it.
	page *survey
	// moved is true when the tab has left the opened page.
	moved bool
	// loads grows with each document that the tab loads.
	loads int
	// last is the report of the latest action; status is that of the document that the tab shows.
	last    *render.Report
	status  int
	newTabs []protocol.Tab
	// deadBoxes has the refs of the boxes that took the query to no effect.
	deadBoxes []string
	// used collects the facts about the strategy being tried.
	used    protocol.Search
	pending []Filter
	// lost is set while a way is tried again without submitting. It says how the submit lost the results.
	lost *failure
	// boxLoads is loads as it was when the latest box was taken up.
	boxLoads int
	// refining is set while the filters of the results page are being worked.
	refining *refining
	warnings []string
	// trying is the way being tried, and submitted is set while its submit waits for approval of a request.
	trying    *candidate
	submitted *submission
	isResumed bool
	// wasJudged is true once an input has needed approval, or been refused.
	wasJudged bool
}

// Run opens the page and searches it. Not being able to search is a Result, not an error.
func Run(ctx context.Context, tab *browser.Tab, memory *Memory, request Request) (*Result, error) {
	tab.InSteps()
	r, err := start(ctx, tab, memory, request)
	if err != nil {
		return nil, err
	}
	answer, err := r.search(ctx)
	cause, failed := errors.AsType[*failure](err)
	if err != nil && !failed {
		memory.held.note(r, err)
		return nil, err
	}
	result := &Result{Opened: r.opened}
	if failed {
		result.Failure, r.used = cause.reason, protocol.Search{}
		if err := r.showFailure(ctx, cause); err != nil {
			return nil, err
		}
		answer = &response{}
	}
	if r.openedStatus >= http.StatusBadRequest && r.status != r.openedStatus {
		r.warn("the page that the search started from answered HTTP %d.", r.openedStatus)
	}
	if result.Report, err = r.report(ctx, answer); err != nil {
		return nil, err
	}
	result.Count, result.Unverified = answer.Results.Count, !failed && !answer.responded
	if failed {
		result.Report.NeedsUser = cmp.Or(result.Report.NeedsUser, needsUser[cause.wall])
	}
	return result, nil
}

// showFailure leaves the tab on the page that ended the search, or else on the one that it started from.
func (r *run) showFailure(ctx context.Context, cause *failure) error {
	switch {
	case cause.shownAt == r.tab.URL:
		return nil
	case cause.final && cause.shownAt != "":
		return r.open(ctx, cause.shownAt, startSettle)
	case !cause.final && r.moved:
		return r.open(ctx, r.opened, startSettle)
	default:
		return nil
	}
}

// start opens the page, unless the tab still shows the one on which this same search was held for approval.
func start(ctx context.Context, tab *browser.Tab, memory *Memory, request Request) (*run, error) {
	r, held := &run{Request: request, tab: tab, memory: memory}, memory.held.take(tab, request)
	switch {
	case held == nil:
		if err := r.open(ctx, request.URL, startSettle); err != nil {
			return nil, err
		}
		r.neverLeft = !r.last.Navigated && (r.last.AsksBeforeLeaving() || !samePath(tab.URL, request.URL))
	case held.refining == nil && held.submitted != nil && tab.IsInterrupted():
		held.tab, held.isResumed = tab, true
		return held, nil
	case held.refining != nil:
		held.tab, held.refining.resumed = tab, true
		return held, nil
	default:
		r.last = &render.Report{PageReport: protocol.PageReport{URL: tab.URL, Navigated: true}}
	}
	r.opened, r.openedStatus, r.moved = tab.URL, r.status, false
	return r, nil
}

// search tries each way in turn until the page responds.
func (r *run) search(ctx context.Context) (*response, error) {
	if err := r.interruption(); err != nil {
		return nil, err
	}
	if r.refining != nil {
		return r.finish(ctx)
	}
	if r.isResumed {
		return r.resumeSubmit(ctx)
	}
	if r.neverLeft {
		return nil, &failure{reason: "The address did not open a page.", final: true}
	}
	candidates, err := r.plan(ctx)
	if err != nil {
		return nil, err
	}
	var first error
	for _, tried := range candidates {
		if first != nil && timeLeft(ctx) < tryReserve {
			break
		}
		r.trying = &tried
		answer, err := r.try(ctx, &tried)
		if err == nil {
			return r.complete(ctx, tried, answer)
		}
		cause, failed := errors.AsType[*failure](err)
		if !failed || cause.final {
			return nil, err
		}
		if tried.remembered {
			r.memory.forget(siteOf(r.opened))
		}
		if tried.Strategy == protocol.SearchBySelector {
			return nil, err
		}
		if !errors.Is(err, errNoBox) {
			first = cmp.Or(first, err)
		}
	}
	return nil, cmp.Or[error](first, errNoBox)
}

// complete remembers the way that worked, and finishes the search.
func (r *run) complete(ctx context.Context, tried candidate, answer *response) (*response, error) {
	r.used.SearchStrategy, r.used.SearchRemembered = tried.Strategy, tried.remembered
	if answer.responded && tried.Strategy != protocol.SearchBySelector && !hasQuery(tried.Address, r.Query) {
		r.memory.remember(siteOf(r.opened), tried.pattern)
		r.memory.notePlain(siteOf(r.opened), r.plainForm(tried, answer.submission))
	}
	r.refining = &refining{unfiltered: answer, already: len(r.used.SearchFilters)}
	return r.finish(ctx)
}

// finish sets the filters that belong to the results page, and warns of what the results lack.
func (r *run) finish(ctx context.Context) (*response, error) {
	answer, err := r.filterResults(ctx)
	if err != nil {
		return nil, err
	}
	if answer.wall != nil {
		r.warn("the results are behind a wall. %v", walled(answer.wall))
	}
	if answer.Results.Count > 0 && answer.Results.Matching == 0 {
		r.warn("none of the results names the query, so they may be the site's own suggestions.")
	}
	if !r.NoWait {
		r.warnOfShortfall(answer)
	}
	return answer, nil
}

func (r *run) warnOfShortfall(answer *response) {
	switch count := answer.Results.Count; {
	case count < r.MinResults && !answer.Empty:
		r.warn("only %d of the %d results that minResults asks for came within %d ms.", count, r.MinResults, r.Wait.Milliseconds())
	case answer.timedOut:
		r.warn("the results were still loading after %d ms, so there may be more.", r.Wait.Milliseconds())
	}
}

// report takes the closing snapshot, and adds what the last action and the search found.
func (r *run) report(ctx context.Context, answer *response) (*render.Report, error) {
	report := r.last
	if r.tab.Dialog == nil {
		refs := answer.Results.Refs
		shown, err := r.tab.Snapshot(ctx, protocol.SnapshotRequest{Prefer: refs, Only: len(refs) > 0 && (answer.Results.Count > 0 || answer.Empty)})
		switch {
		case refusedByPage(err):
			r.warn("the page could not be read afterwards. %v", err)
		case err != nil:
			return nil, err
		default:
			report.URL, report.Title, report.Tree, report.NeedsUser = shown.URL, shown.Title, shown.Tree, shown.NeedsUser
			report.PageTools = shown.PageTools
		}
	}
	report.Navigated, report.Status, report.NewTabs = !r.neverLeft, r.status, r.newTabs
	report.Element, report.Point, report.Value, report.Suggestions = nil, nil, nil, nil
	report.Diff, report.Late, report.Compared, report.Differs = nil, nil, false, false
	report.Warnings = append(report.Warnings, r.warnings...)
	report.Search = r.used
	report.SearchPerformed, report.SearchQuery = &answer.responded, r.Query
	report.Results, report.NoResults, report.NextPage = answer.Results.Records, answer.Empty, answer.Next
	return report, nil
}

func (r *run) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}
