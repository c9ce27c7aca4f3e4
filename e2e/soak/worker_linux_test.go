package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// worker is one client. It aims at each button once, so an effect that happens twice is Pillion's doing.
type worker struct {
	*soak
	client *desktop.Client
	random *rand.Rand
	// name marks everything on its pages. host makes them a site of their own, which crashes alone.
	name, host string
	// visit counts its page loads, and next is the next unused button there.
	visit, next int
	lost        bool
	last        desktop.Reply
	// crashesDue counts the crashes of its tab that were injected and that it has not met yet.
	crashesDue atomic.Int32
}

func newWorker(s *soak, n int) *worker {
	revision := []string{desktop.RevisionWithSessions, desktop.RevisionStateless}[n%2]
	return &worker{
		soak: s, client: s.desktop.ClientIn(revision), random: rand.New(rand.NewPCG(*seed, uint64(n+1))),
		name: fmt.Sprint("client", n), host: fmt.Sprintf("client%d.localhost", n), next: buttonsPerPage,
	}
}

// work stops only when it has a page, so that tabs can be counted.
func (w *worker) work(stop *atomic.Bool) {
	for tries := 0; !stop.Load() || (w.lost || w.next == buttonsPerPage) && tries < 5; {
		if stop.Load() {
			tries++
		}
		switch {
		case w.next == buttonsPerPage:
			w.openPage()
		case w.lost:
			// As a model would: look first, and start afresh if the page is gone.
			if w.lost = !w.call("", "browser_snapshot", nil, false); w.lost {
				w.next = buttonsPerPage
			}
		default:
			w.lost = !w.act()
			w.done.Add(1)
		}
	}
}

func (w *worker) openPage() bool {
	w.visit++
	isOpen := w.call("", "browser_navigate", desktop.Args{"url": w.onOwnHost(fmt.Sprintf("/visit/%s/%d", w.name, w.visit))}, false)
	if isOpen {
		w.next, w.lost = 0, false
	}
	return isOpen
}

func (w *worker) onOwnHost(path string) string { return desktop.OnHost(w.host, w.ledger.site.URL+path) }

func (w *worker) effectOf(button int) string { return fmt.Sprintf("%s-%d-%d", w.name, w.visit, button) }

func (w *worker) act() bool {
	switch share := w.random.IntN(100); {
	case share < 5:
		return w.answerWrite(w.holdWrite(), w.random.IntN(4) > 0)
	case share < 11 && w.next+stepsPerJob <= buttonsPerPage:
		return w.runSteps(share%2 == 0)
	case share == 11:
		return w.collect()
	case share == 12:
		return w.search()
	}
	effect, button := w.effectOf(w.next), fmt.Sprint("#b", w.next)
	w.next++
	cancelled := w.random.IntN(50) == 0
	if w.random.IntN(4) == 0 {
		return w.call(effect, "browser_type", desktop.Args{"target": "#note", "text": effect, "submit": true}, cancelled)
	}
	return w.call(effect, "browser_click", desktop.Args{"target": button}, cancelled)
}

func (w *worker) call(effect, tool string, args desktop.Args, cancelled bool) bool {
	call := w.try(tool, args, cancelled)
	call.effect = effect
	w.ledger.record(call)
	return w.conclude(call)
}

func (w *worker) try(tool string, args desktop.Args, cancelled bool) entry {
	patience := time.Minute
	if cancelled {
		patience = time.Duration(w.random.IntN(60_000)) * time.Microsecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	began := time.Now()
	reply, err := w.client.Try(ctx, tool, args)
	w.last = reply
	crashed := tool == "browser_snapshot" && strings.Contains(reply.Text, "has crashed")
	return entry{
		client: w.name, tool: tool, began: began, reply: reply, err: err,
		cancelled: cancelled && err != nil, crashedUnprovoked: crashed && w.crashesDue.Add(-1) < 0,
	}
}

// conclude reports whether a call succeeded, and pauses after one that did not.
func (w *worker) conclude(call entry) bool {
	if call.err != nil || call.reply.Failed {
		time.Sleep(50 * time.Millisecond)
		return false
	}
	w.lastSuccess.Store(max(w.lastSuccess.Load(), call.began.UnixNano()))
	return true
}
