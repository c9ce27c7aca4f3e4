package soak

import (
	"context"
	"syscall"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

const (
	daemonKilled = "The daemon is killed"
	stallTime    = 2 * time.Second
)

type fault struct {
	name   string
	inject func()
}

// restarts end a part of Pillion. Nothing here starts the daemon or the worker again: that is Pillion's job.
func (s *soak) restarts() []fault {
	d := s.desktop
	return []fault{
		{daemonKilled, func() {
			s.crashes += d.ReadFile(detachedStderr)
			d.KillDaemon()
		}},
		{"The worker is stopped", func() {
			for _, worker := range d.User().Find(desktop.Worker) {
				_ = d.User().Send(s.t.Context(), "", "Target.closeTarget", desktop.Args{"targetId": worker.ID}, nil)
			}
		}},
		{"The extension is reloaded", func() {
			old := d.User().Find(desktop.Worker)
			d.User().Chrome(`void setTimeout(() => chrome.runtime.reload(), 50)`)
			s.await("the old worker's end", func() bool {
				now := d.User().Find(desktop.Worker)
				return len(old) == 0 || len(now) == 0 || now[0].ID != old[0].ID
			})
		}},
		{"The browser is killed and opened again", func() {
			d.User().Kill()
			d.StartBrowser()
		}},
	}
}

func (s *soak) mishaps() []fault {
	d := s.desktop
	victim := func() *worker { return s.workers[s.random.IntN(clientCount)] }
	return []fault{
		{"The link stalls at the browser for 2 s", func() { stall(-d.User().PID) }},
		{"The link stalls at the daemon for 2 s", func() { stall(d.Status().PID) }},
		{"A tab is closed", func() {
			_ = d.User().CloseTabs(s.holder.host)
			_ = d.User().CloseTabs(victim().host)
		}},
		{"A tab crashes", func() {
			w := victim()
			w.crashesDue.Add(1)
			for _, page := range append(d.User().Find(w.host), d.User().Find(s.holder.host)...) {
				// A page that crashes never answers.
				ctx, cancel := context.WithTimeout(s.t.Context(), 500*time.Millisecond)
				defer cancel()
				var attached struct{ SessionID string }
				if d.User().Send(ctx, "", "Target.attachToTarget", desktop.Args{"targetId": page.ID, "flatten": true}, &attached) == nil {
					_ = d.User().Send(ctx, attached.SessionID, "Page.crash", nil, nil)
					_ = d.User().Send(s.t.Context(), "", "Target.detachFromTarget", desktop.Args{"sessionId": attached.SessionID}, nil)
				}
			}
		}},
	}
}

// stall freezes a process, or with a negative id a process group.
func stall(pid int) {
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	time.Sleep(stallTime)
	_ = syscall.Kill(pid, syscall.SIGCONT)
}
