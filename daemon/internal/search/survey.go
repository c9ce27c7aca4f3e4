package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// boxWait is the longest wait for a box that a page draws late.
	boxWait = 5 * time.Second
	// startupWait replaces boxWait while a page that is at work keeps drawing more of itself, or is nearly blank.
	startupWait = 20 * time.Second
	// blankHashes is the size of the baseline of a page with about five runs of text.
	blankHashes = 12
	// quietWait is how long a page must stay unchanged before it is taken to have no box.
	quietWait = 1500 * time.Millisecond
	// frameHandicap is taken off the score of a box in a frame, which may be somebody else's widget.
	frameHandicap = 2
	// sureScore is that of a box which is so plainly the search that frames need no survey.
	sureScore = 8
)

// box is a candidate search box, with the frame that holds it.
type box struct {
	protocol.SearchField
	host string
	// content is its frame's Baseline.Content.
	content []int
	wall    *protocol.Wall
}

// survey is the top frame's SearchSurvey, with the boxes, openers and text of all frames.
type survey struct {
	protocol.SearchSurvey
	boxes []box
}

func (r *run) survey(ctx context.Context) (*survey, error) {
	if r.page != nil {
		return r.page, nil
	}
	query := protocol.AskSurvey.With(protocol.SurveyRequest{Query: r.Query})
	frames, err := askPage(ctx, r, query, func(top browser.Frame[protocol.SearchSurvey]) bool {
		return !top.Answer.Framed || len(top.Answer.Boxes) > 0 && top.Answer.Boxes[0].Score >= sureScore
	})
	if err != nil {
		return nil, err
	}
	r.page = merge(frames)
	return r.page, nil
}

func merge(frames []browser.Frame[protocol.SearchSurvey]) *survey {
	page := &survey{SearchSurvey: frames[0].Answer}
	for i, frame := range frames {
		for _, field := range frame.Answer.Boxes {
			found := box{SearchField: field, host: frame.Host, content: frame.Answer.Baseline.Content, wall: frame.Answer.Wall}
			if i > 0 {
				found.Score -= frameHandicap
			}
			page.boxes = append(page.boxes, found)
		}
		if i > 0 {
			page.Openers = append(page.Openers, frame.Answer.Openers...)
			page.Baseline.Seen = append(page.Baseline.Seen, frame.Answer.Baseline.Seen...)
			page.Scripted = page.Scripted || frame.Answer.Scripted
		}
	}
	slices.SortStableFunc(page.boxes, func(a, b box) int { return cmp.Compare(b.Score, a.Score) })
	return page
}

// free returns the boxes that nothing covers.
func (s *survey) free() []box {
	return slices.DeleteFunc(slices.Clone(s.boxes), func(b box) bool { return b.Blocked })
}

// find returns the free box that has a key.
func (s *survey) find(key string) (box, bool) {
	index := slices.IndexFunc(s.boxes, func(b box) bool { return b.Key == key && !b.Blocked })
	if index < 0 {
		return box{}, false
	}
	return s.boxes[index], true
}

// barrier returns the wall that keeps the user from every box, or nil.
func (s *survey) barrier() *protocol.Wall {
	if len(s.free()) > 0 {
		return nil
	}
	if len(s.boxes) > 0 {
		return s.boxes[0].wall
	}
	return s.Wall
}

// awaitSurvey surveys the page until enough holds, the page has gone quiet, or the wait for a box is over.
func (r *run) awaitSurvey(ctx context.Context, enough func(*survey) (bool, error)) (*survey, error) {
	began := time.Now()
	grew, size, worked := began, 0, time.Duration(0)
	for {
		page, err := r.survey(ctx)
		if protocol.CodeOf(err) == protocol.CodeTimeout && time.Since(began) < min(startupWait, timeLeft(ctx)) {
			continue // An application's start-up script can hold the page for seconds.
		}
		if err != nil {
			return nil, err
		}
		if done, err := enough(page); done || err != nil {
			return page, err
		}
		// A clock or a carousel swaps text; a page that is still being drawn gains it.
		if now := len(page.Baseline.Seen); now > size+4 {
			grew, size = time.Now(), now
		}
		var limit time.Duration
		switch {
		case r.unfinished(page) && size < blankHashes:
			limit = time.Until(began.Add(startupWait))
		case r.unfinished(page):
			limit = min(time.Until(grew.Add(boxWait)), time.Until(began.Add(startupWait)))
		case page.Scripted:
			limit = min(time.Until(grew.Add(quietWait)), time.Until(began.Add(max(boxWait, worked+quietWait))))
		}
		if limit = min(limit, timeLeft(ctx)); limit <= 0 {
			return page, nil
		}
		wasBusy := r.isBusy()
		if err := r.keepWaiting(ctx, limit); err != nil {
			return nil, err
		}
		if wasBusy && !r.isBusy() {
			grew, worked = time.Now(), time.Since(began)
		}
	}
}

func (r *run) unfinished(page *survey) bool { return page.Loading || r.isBusy() }

// needsUser maps a wall to the value of Outcome.NeedsUser.
var needsUser = map[protocol.WallKind]string{protocol.WallLogin: "login", protocol.WallBot: "captcha"}

// walled is the failure for a wall. Only an ordinary dialog lets the search go on by other means.
func walled(wall *protocol.Wall) *failure {
	name := ""
	if wall.Name != "" {
		name = " (" + render.Quote(wall.Name) + ")"
	}
	reasons := map[protocol.WallKind]string{
		protocol.WallConsent: "A consent wall" + name + " blocks the page. The choice is the user's: ask them, or use browser_handover.",
		protocol.WallLogin:   "A login wall" + name + " blocks the search.",
		protocol.WallBot:     "A bot check" + name + " blocks the search.",
		protocol.WallDialog:  "A dialog" + name + " covers the page. Close it, then type into the search box.",
	}
	return &failure{reason: reasons[wall.Kind], final: wall.Kind != protocol.WallDialog, wall: wall.Kind}
}
