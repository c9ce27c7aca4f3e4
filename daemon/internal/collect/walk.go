package collect

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// How long a page may take to show more rows once the step that should bring them has settled. Each wait ends as soon
// as rows come.
const (
	// loadingPatience is for a page that shows a spinner or placeholders.
	loadingPatience = 15 * time.Second
	// promisedPatience is for one that should have more: after a click, in a virtual list, or in a feed that has grown.
	promisedPatience = 2 * time.Second
	// endPatience is for any other, at its end.
	endPatience = 400 * time.Millisecond
)

const (
	rowsPerRead = 500
	// maxIdlePages and maxIdleScrolls bound the steps in a row that bring nothing new.
	maxIdlePages, maxIdleScrolls = 2, 8
)

// page is the tab that a walk reads and moves.
type page interface {
	read(most int) (protocol.ListPart, error)
	// rewind scrolls to the top, and makes the page give its rows again.
	rewind(ref string) error
	scroll(ref, direction string, pixels int) (*protocol.Outcome, error)
	click(ref string) (*protocol.Outcome, error)
	// awaitChange returns how long it waited.
	awaitChange(limit time.Duration) time.Duration
}

type move int

const (
	moveRead move = iota
	moveWait
	// moveDraw scrolls a virtual list to rows that it has kept room for.
	moveDraw
	moveScroll
	moveToBottom
	// moveBack returns to the list's end, when its rows came after the pane had gone past them.
	moveBack
	// moveToTop lets the list's end come into view once more.
	moveToTop
	moveClick
	moveStop
)

// decision is the next move. A stop with no reason is the list's end.
type decision struct {
	move   move
	reason string
}

// walk goes through a list, and hands each new row to keep.
type walk struct {
	page page
	max  int
	// keep takes the rows of one reading, up to room of them. It says how many were new, and whether a new one was left.
	keep   func(rows []protocol.ListRow, room int) (added int, overflows bool, err error)
	report func(rows, pages int)

	rows, pages int
	// total is the latest that the list declared, and totalIsStated is true if it did so in words.
	total          int
	totalIsStated  bool
	startedLate    bool
	missingColumns int
	overflows      bool

	// step is the latest click or scroll, and outcome is what it caused. Since then, gave is true if the page gave any
	// rows, gained if it gave new ones, and waited is the time spent waiting for them.
	step         move
	outcome      protocol.Outcome
	gave, gained bool
	waited       time.Duration
	// idle counts the clicks and the scrolls since the last new row.
	idleClicks, idleScrolls int
	// grewByScrolling is true once a scroll to the list's end has brought rows, and scrolledInVain once one has not.
	grewByScrolling, scrolledInVain bool
	// wentToTop is true after a moveToTop, until the next new row.
	wentToTop bool
}

// run returns why the list is not whole, or "" if it is.
func (w *walk) run() (shortfall string, err error) {
	part, err := w.first()
	if err != nil || part.Kind == nil {
		return "", err
	}
	w.pages, w.startedLate = 1, part.Pager.HasEarlier
	for {
		if err := w.take(part); err != nil {
			return "", err
		}
		next := w.decide(part)
		if next.move == moveStop {
			return w.shortfall(next.reason), nil
		}
		if err := w.perform(next.move, part); err != nil {
			return "", err
		}
		if part, err = w.page.read(w.wanted()); err != nil {
			return "", err
		}
	}
}

// wanted asks for one row too many, which shows that the list goes on.
func (w *walk) wanted() int { return min(w.max-w.rows+1, rowsPerRead) }

// first finds the list, and its top.
func (w *walk) first() (protocol.ListPart, error) {
	part, err := w.page.read(w.wanted())
	for waited := time.Duration(0); err == nil && part.Kind == nil && part.Loading && waited < loadingPatience; {
		waited += w.page.awaitChange(loadingPatience - waited)
		part, err = w.page.read(w.wanted())
	}
	switch {
	case err != nil, part.Empty:
		return part, err
	case part.Kind == nil && part.Wall != nil:
		return part, protocol.Errorf(protocol.CodeNotFound, "No list was found, because %s", describeWall(part.Wall))
	case part.Kind == nil:
		return part, protocol.Errorf(protocol.CodeNotFound, "No list was found. Give a target that holds its rows, or read the page with browser_read.")
	case part.Scroll != nil && part.Scroll.UndrawnAbove:
		if err := w.page.rewind(part.Scroll.Ref); err != nil {
			return part, err
		}
		return w.page.read(w.wanted())
	}
	return part, nil
}

func (w *walk) take(part protocol.ListPart) error {
	added, overflows, err := w.keep(part.Rows, w.max-w.rows)
	w.rows, w.overflows, w.gave = w.rows+added, overflows, w.gave || len(part.Rows) > 0
	w.missingColumns = max(w.missingColumns, part.MissingColumns)
	if part.Total > 0 {
		w.total, w.totalIsStated = part.Total, part.TotalIsStated
	}
	if added > 0 {
		if w.step == moveClick && !w.gained {
			w.pages++
		}
		w.grewByScrolling = w.grewByScrolling || w.step == moveScroll || w.step == moveToBottom || w.step == moveBack
		w.gained, w.wentToTop, w.waited, w.idleClicks, w.idleScrolls = true, false, 0, 0, 0
		w.report(w.rows, w.pages)
	}
	return err
}

func stop(format string, args ...any) decision {
	return decision{moveStop, fmt.Sprintf(format, args...)}
}

// decide is a pure function of the walk and of what the page shows.
func (w *walk) decide(part protocol.ListPart) decision {
	refusal := refusalIn(w.outcome)
	switch {
	case w.overflows:
		return w.stopAtMax()
	case part.Unread:
		return decision{move: moveRead}
	case !w.gained && refusal != "":
		return stop("%s", refusal)
	case !w.gained && part.Wall != nil && (part.Wall.Kind != protocol.WallDialog || w.step == moveClick):
		return stop("%s", describeWall(part.Wall))
	case w.totalIsStated && w.rows >= w.total:
		return decision{move: moveStop}
	case (part.Loading || !w.gained && len(w.outcome.Busy) > 0) && w.waited < loadingPatience:
		return decision{move: moveWait}
	case w.step == moveClick && !w.gained:
		return w.afterVainClick(part)
	case part.Scroll != nil && part.Scroll.UndrawnBelow:
		return w.inVirtualList(part.Scroll)
	}
	return w.atLastRow(part)
}

func (w *walk) stopAtMax() decision {
	return stop("it goes on past max, which is %d. Raise max; with a filename it can be %d.", w.max, maxRowsInFile)
}

func (w *walk) afterVainClick(part protocol.ListPart) decision {
	hasNext := part.Pager.Next != nil
	switch {
	case part.Empty:
		return decision{move: moveStop}
	case w.gave && hasNext && w.idleClicks < maxIdlePages:
		// A page may repeat the one before it, when new rows have pushed the list along.
		return decision{move: moveClick}
	case !w.gave && w.waited < promisedPatience:
		return decision{move: moveWait}
	case part.Kind == nil:
		return stop("the next page does not show the list.")
	case hasNext:
		return stop("%s brought no new rows.", render.Element(part.Pager.Next))
	}
	return w.end(part)
}

func (w *walk) inVirtualList(at *protocol.ListScroll) decision {
	switch {
	case w.idleScrolls >= maxIdleScrolls:
		return stop("it keeps room for more rows, but scrolling drew none.")
	case at.Ahead == 0 && w.waited < promisedPatience:
		return decision{move: moveWait}
	}
	return decision{move: moveDraw}
}

// atLastRow looks for more, once all that the document has drawn is read.
func (w *walk) atLastRow(part protocol.ListPart) decision {
	at, isTable := part.Scroll, part.Kind != nil && part.Kind.Headings != nil
	isPaged := part.Pager.Next != nil || part.Pager.IsLast || w.pages > 1 && w.outcome.Navigated
	// A page of cards may draw its lower ones only when they come into view. One try shows whether this site does.
	mayGrow := !isPaged || w.grewByScrolling || !isTable && !w.scrolledInVain
	canScroll := at != nil && mayGrow && w.idleScrolls < maxIdleScrolls
	patience := endPatience
	if w.grewByScrolling || w.total > w.rows {
		patience = promisedPatience
	}
	switch {
	case canScroll && at.Ahead > 0:
		return decision{move: moveScroll}
	case part.Pager.Next != nil && w.rows == w.max:
		return w.stopAtMax()
	case part.Pager.Next != nil:
		return decision{move: moveClick}
	case isPaged:
		return w.end(part)
	case canScroll && w.gained && at.Behind > 0:
		return decision{move: moveBack}
	case canScroll && !at.AtEnd:
		return decision{move: moveToBottom}
	case canScroll && w.grewByScrolling && !w.wentToTop && !at.UndrawnAbove && w.waited >= endPatience:
		// A feed loads when its end enters the view, and may have missed that the end had left it.
		return decision{move: moveToTop}
	case w.waited < patience:
		return decision{move: moveWait}
	}
	return w.end(part)
}

// end is for a list that offers no way on.
func (w *walk) end(part protocol.ListPart) decision {
	switch {
	case part.Loading:
		return stop("the page was still loading after %g s.", loadingPatience.Seconds())
	case part.Pager.HasLater:
		return stop("its pager shows later pages, but no control for the next one was found.")
	case part.Wall != nil:
		return stop("%s", describeWall(part.Wall))
	}
	return decision{move: moveStop}
}

func (w *walk) perform(next move, part protocol.ListPart) (err error) {
	var outcome *protocol.Outcome
	switch next {
	case moveWait:
		w.waited += w.page.awaitChange(endPatience)
		return nil
	case moveDraw, moveScroll:
		w.idleScrolls++
		outcome, err = w.page.scroll(part.Scroll.Ref, "down", part.Scroll.Ahead)
	case moveToBottom:
		w.idleScrolls++
		outcome, err = w.page.scroll(part.Scroll.Ref, "bottom", 0)
	case moveBack:
		w.idleScrolls++
		outcome, err = w.page.scroll(part.Scroll.Ref, "up", part.Scroll.Behind)
	case moveToTop:
		w.wentToTop = true
		outcome, err = w.page.scroll(part.Scroll.Ref, "top", 0)
	case moveClick:
		w.scrolledInVain = w.scrolledInVain || w.idleScrolls > 0
		w.idleClicks, w.idleScrolls = w.idleClicks+1, 0
		outcome, err = w.page.click(part.Pager.Next.Ref)
	default:
		return nil
	}
	// The page drew the control again after it was read. Nothing was done, so the next reading decides anew.
	if code := protocol.CodeOf(err); (code == protocol.CodeGone || code == protocol.CodeChanged) && w.idleClicks <= maxIdlePages {
		return nil
	}
	if err == nil {
		w.step, w.outcome, w.gave, w.gained, w.waited = next, *outcome, false, false, 0
	}
	return err
}

// shortfall adds the reasons why a list whose end was reached is still not whole.
func (w *walk) shortfall(reason string) string {
	switch {
	case reason != "":
		return reason
	case w.startedLate:
		return "the tab was not on its first page, so the earlier pages are missing."
	case w.total > w.rows:
		return fmt.Sprintf("the page says that it has %d rows, and no way to the rest was found.", w.total)
	case w.missingColumns > 0:
		return fmt.Sprintf("the grid has not drawn %s. Widen the window with browser_resize, or hide other columns.", render.Count(w.missingColumns, "column"))
	}
	return ""
}

// refusalIn words a step's failed request, which explains why no rows came.
func refusalIn(outcome protocol.Outcome) string {
	requests := slices.Concat([]protocol.Request{{Status: outcome.Status}}, outcome.FailedRequests)
	for i, request := range requests {
		switch status := request.Status; {
		case status == http.StatusTooManyRequests:
			return "the site answered 429 (too many requests). Wait before you go on."
		case status == http.StatusUnauthorized:
			return "the site answered 401, so the user must sign in. Use browser_handover."
		case status == http.StatusForbidden || status >= 500 || i == 0 && status >= 400:
			return fmt.Sprintf("the site answered %d.", status)
		case request.Failure != "":
			return "a request failed: " + render.Line(request.Failure) + "."
		}
	}
	return ""
}

func describeWall(wall *protocol.Wall) string {
	kind := map[protocol.WallKind]string{protocol.WallLogin: "a login wall", protocol.WallConsent: "a consent wall", protocol.WallBot: "a bot check"}[wall.Kind]
	if kind == "" {
		return fmt.Sprintf("the dialog %s is in the way.", render.Quote(wall.Name))
	}
	return fmt.Sprintf("%s, %s, is in the way. Use browser_handover.", kind, render.Quote(wall.Name))
}
