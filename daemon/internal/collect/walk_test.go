package collect

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
	"github.com/pillion-mcp/pillion/protocol"
)

// fakeList shows rows size at a time, by a button or, if it scrolls, by scrolling. Change alters what it shows.
type fakeList struct {
	rows, size, overlap int
	scrolls             bool
	change              func(l *fakeList, part *protocol.ListPart)
	// refusal is what each step from the page refuseAt on causes, in place of more rows.
	refuseAt int
	refusal  protocol.Outcome

	page, given, steps int
	waited             time.Duration
}

func (l *fakeList) end() int { return min((l.page+1)*l.size, l.rows) }

func (l *fakeList) read(most int) (protocol.ListPart, error) {
	hasMore := l.end() < l.rows
	part := protocol.ListPart{Kind: &protocol.ListKind{Headings: []string{"Id"}}, Scroll: &protocol.ListScroll{AtEnd: true}}
	for ; l.given < l.end() && len(part.Rows) < most; l.given++ {
		part.Rows = append(part.Rows, protocol.ListRow{Cells: protocol.LabelledValues{{Name: "Id", Value: fmt.Sprint(l.given)}}})
	}
	part.Unread = l.given < l.end()
	if hasMore && l.scrolls {
		part.Scroll = &protocol.ListScroll{Ahead: 500}
	} else if hasMore {
		part.Pager.Next = &protocol.Element{Role: "link", Name: "Next"}
	}
	if l.change != nil {
		l.change(l, &part)
	}
	return part, nil
}

func (l *fakeList) click(string) (*protocol.Outcome, error) {
	if l.steps++; l.refuseAt > 0 && l.page+1 >= l.refuseAt {
		return &l.refusal, nil
	}
	l.page, l.given = l.page+1, max(l.given-l.overlap, 0)
	return &protocol.Outcome{Navigated: !l.scrolls}, nil
}

func (l *fakeList) scroll(ref, _ string, _ int) (*protocol.Outcome, error) { return l.click(ref) }
func (l *fakeList) rewind(string) error                                    { return nil }

func (l *fakeList) awaitChange(limit time.Duration) time.Duration {
	l.waited += limit
	return limit
}

func walkThrough(t *testing.T, list page, most int) (rows int, shortfall string) {
	t.Helper()
	spool := records.NewSpool()
	defer spool.Close()
	w := walk{page: list, max: most, keep: spool.Add, report: func(int, int) {}}
	shortfall, err := w.run()
	if err != nil {
		t.Fatal(err)
	}
	return w.rows, shortfall
}

func TestAListIsWholeExactlyWhenEveryRowWasKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		list := fakeList{rows: 1 + random.IntN(120), size: 1 + random.IntN(40), overlap: random.IntN(4), scrolls: random.IntN(2) == 0}
		most := []int{list.rows, 1 + random.IntN(150)}[random.IntN(2)]
		if rows, shortfall := walkThrough(t, &list, most); rows != min(most, list.rows) || (shortfall == "") != (most >= list.rows) {
			t.Fatalf("%+v with max %d: %d rows, %q", list, most, rows, shortfall)
		}
	}
}

func TestTurningPagesNeverWaits(t *testing.T) {
	list := fakeList{rows: 100, size: 25}
	if rows, _ := walkThrough(t, &list, 1000); rows != 100 || list.steps != 3 || list.waited > 0 {
		t.Errorf("%d rows: %+v", rows, list)
	}
}

func TestAShortListSaysWhy(t *testing.T) {
	always := func(change func(*protocol.ListPart)) func(*fakeList, *protocol.ListPart) {
		return func(_ *fakeList, part *protocol.ListPart) { change(part) }
	}
	onThird := func(shown protocol.ListPart) func(*fakeList, *protocol.ListPart) {
		return func(l *fakeList, part *protocol.ListPart) {
			if l.page == 2 {
				*part = shown
			}
		}
	}
	for want, each := range map[string]struct {
		list fakeList
		rows int
	}{
		"answered 429":           {fakeList{refuseAt: 2, refusal: protocol.Outcome{Status: 429}}, 20},
		"answered 503":           {fakeList{scrolls: true, refuseAt: 2, refusal: protocol.Outcome{FailedRequests: []protocol.Request{{Status: 503}}}}, 20},
		"brought no new rows":    {fakeList{refuseAt: 2}, 20},
		"a login wall":           {fakeList{change: onThird(protocol.ListPart{Wall: &protocol.Wall{Kind: protocol.WallLogin}})}, 20},
		"does not show the list": {fakeList{change: onThird(protocol.ListPart{})}, 20},
		"it has 60 rows":         {fakeList{change: always(func(p *protocol.ListPart) { p.Total = 60 })}, 50},
		"its first page":         {fakeList{change: always(func(p *protocol.ListPart) { p.Pager.HasEarlier = true })}, 50},
		"shows later pages":      {fakeList{change: always(func(p *protocol.ListPart) { p.Pager.HasLater = true })}, 50},
		"not drawn 2 columns":    {fakeList{change: always(func(p *protocol.ListPart) { p.MissingColumns = 2 })}, 50},
		"still loading":          {fakeList{scrolls: true, change: always(func(p *protocol.ListPart) { p.Loading = len(p.Rows) == 0 })}, 50},
		"scrolling drew none":    {fakeList{scrolls: true, change: always(func(p *protocol.ListPart) { p.Scroll.UndrawnBelow = true })}, 50},
	} {
		each.list.rows, each.list.size = 50, 10
		if rows, shortfall := walkThrough(t, &each.list, 1000); rows != each.rows || !strings.Contains(shortfall, want) {
			t.Errorf("want %d rows and %q, got %d and %q", each.rows, want, rows, shortfall)
		}
	}
}

// feed loads ten more rows each time that its end comes into view, and they arrive only after the next scroll.
type feed struct {
	fakeList
	// place is -1 above the list's end, 0 at it and 1 past it.
	place, arrivals int
	isLoading       bool
}

func (f *feed) read(most int) (protocol.ListPart, error) {
	part, err := f.fakeList.read(most)
	part.Pager.Next = nil
	part.Scroll = &protocol.ListScroll{Ahead: max(-f.place, 0), Behind: max(f.place, 0), AtEnd: f.place == 1}
	return part, err
}

func (f *feed) scroll(_, direction string, _ int) (*protocol.Outcome, error) {
	if f.isLoading {
		f.page, f.isLoading = f.page+1, false
	}
	if f.place = map[string]int{"top": -1, "bottom": 1}[direction]; f.place == 0 {
		// It misses one arrival, as a feed does that is still busy with the last.
		f.arrivals++
		f.isLoading = f.arrivals != 2
	}
	return &protocol.Outcome{}, nil
}

func TestAFeedWhoseRowsComeAfterItsEndWasPassedIsFollowed(t *testing.T) {
	for _, start := range []int{-1, 1} {
		if rows, shortfall := walkThrough(t, &feed{fakeList: fakeList{rows: 50, size: 10}, place: start}, 1000); rows != 50 || shortfall != "" {
			t.Errorf("from %d: %d rows, %q", start, rows, shortfall)
		}
	}
}
