package search

import "time"

// A settled page that shows no sign of work may still answer from a long timer or a socket. These are the waits for that.
const (
	firstGrace = 2500 * time.Millisecond
	laterGrace = 400 * time.Millisecond
	// bareGrace is for a response that has no more than a heading so far.
	bareGrace = 1200 * time.Millisecond
	// trickleGrace is for results that came after the page had settled, and may be followed by more.
	trickleGrace = 60 * time.Millisecond
)

// patience is the part of the machine that decides how long to keep looking after a move.
type patience struct {
	// NoWait, Patient and MinResults are those of the Request.
	NoWait, Patient bool
	MinResults      int
	// Stale is true once the page has been seen idle with no response, or changing by itself. A likely response no longer counts.
	Stale bool
	// Grace is how long an idle page gets. It counts from Since: the first look, or the page's latest progress.
	Grace, Since time.Duration
	// Before is the previous sight since the move, if any.
	Before *sight
	// Pause is how long to wait now. At zero, the sight is final, and TimedOut says whether more was on its way.
	Pause    time.Duration
	TimedOut bool
}

func (p patience) restarted(at, grace time.Duration) patience {
	p.Grace, p.Since, p.Before, p.Pause, p.TimedOut = grace, at, nil, 0, false
	return p
}

// believes reports whether a sight counts as the response.
func (p patience) believes(seen sight) bool {
	return seen.Verdict.Outcome == responded || seen.Verdict.Outcome == likely && !p.Stale
}

// after takes in a sight, and sets Pause.
func (p patience) after(seen sight) patience {
	before := p.Before
	if before != nil && before.Verdict.Outcome == likely && seen.Verdict.Outcome == likely && !before.Loading && before.Digest != seen.Digest {
		p.Stale = true
	}
	growing := before != nil && p.believes(seen) && (!p.believes(*before) || seen.Count > before.Count)
	if before == nil || growing || before.Loading && !seen.Loading || before.Busy && !seen.Busy {
		p.Since = seen.At
	}
	wanted := p.Since + p.worthWaiting(seen) - seen.At
	p.Pause = max(min(wanted, seen.Left), 0)
	p.TimedOut = p.Pause == 0 && wanted > 0 && (seen.Loading || growing)
	p.Stale = p.Stale || !p.believes(seen) && !seen.Loading && !seen.Busy
	p.Before = &seen
	return p
}

// worthWaiting is how long after its latest progress a page may still show more than it does.
func (p patience) worthWaiting(seen sight) time.Duration {
	const asLongAsAllowed = time.Hour
	answered := p.believes(seen)
	switch {
	case p.NoWait, seen.Stopped, seen.Verdict.Outcome == openedPage && !seen.Busy && !seen.Loading:
		return 0
	case answered && seen.Count < p.MinResults && !seen.Empty:
		return asLongAsAllowed
	case seen.Loading && seen.Count > 0:
		return firstGrace
	case seen.Loading, seen.Busy && (!answered || seen.Bare):
		return asLongAsAllowed
	case !answered && seen.Suggestions != nil, !answered && seen.Reloaded && !seen.Holds && !seen.Addressed && seen.Bare:
		return min(p.Grace, laterGrace)
	case !answered && p.Patient && p.Grace == firstGrace:
		return asLongAsAllowed
	case !answered:
		return p.Grace
	case seen.Bare, seen.Verdict.Outcome == likely:
		return bareGrace
	case p.Before != nil:
		return trickleGrace
	default:
		return 0
	}
}
