// Package panel keeps the tray and the extension's pages up to date, and carries out what the user does in those pages.
package panel

import (
	"context"
	"crypto/rand"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/version"
	"github.com/pillion-mcp/pillion/protocol"
)

// minUpdateInterval is the least time between two updates.
const minUpdateInterval = 100 * time.Millisecond

// Gate is the user's side of the gate.
type Gate interface {
	Pending() []protocol.Approval
	Answer(protocol.Answer) error
	Paused() bool
	SetPaused(bool) error
	Stopped(caller string) bool
	SetStopped(dispatch.Caller, bool) error
	TabTakenBack(caller dispatch.Caller, tab int)
	Scrub(text string) string
}

// Recorder records routines.
type Recorder interface {
	Start(ctx context.Context, profile, name string, tab int) error
	Stop() error
	State() *protocol.Recording
}

// Sources is where the panel's facts come from.
type Sources struct {
	Bus      *dispatch.Bus
	Hub      *bridge.Hub
	Gate     Gate
	Recorder Recorder
	Work     Work
	Clients  func() []control.Session
	// Settings answers the settings page.
	Settings func(ctx context.Context, byKey bool, command protocol.SettingsCommand) (*protocol.SettingsReply, error)
	// IsTask reports whether a client's name is that of a task.
	IsTask func(name string) bool
	// ProfileOf returns the id of the profile that a caller works in, or "".
	ProfileOf func(caller string) string
	// Problems reads files, so it is called only while a tray, a popup or a side panel is open.
	Problems func() []protocol.Finding
}

// Panel publishes the daemon's state.
type Panel struct {
	Sources
	ctx      context.Context
	activity activity
	taken    takenTabs
	problems problems
	dirty    chan struct{}
	// cancelled is true from Cancel on the debugging bar until the pause ends.
	cancelled atomic.Bool

	mu      sync.Mutex
	current protocol.Panel
	// changed is closed and replaced with current.
	changed  chan struct{}
	watchers map[bridge.Link]watching
}

// watching says what a profile has open: the popup or the side panel, which alone shows steps.
type watching struct{ open, steps bool }

// Start publishes until ctx ends.
func Start(ctx context.Context, sources Sources) *Panel {
	p := &Panel{
		Sources: sources, ctx: ctx, taken: takenTabs{untold: map[string][]int{}},
		dirty: make(chan struct{}, 1), changed: make(chan struct{}), watchers: map[bridge.Link]watching{},
	}
	idleTimer := time.AfterFunc(0, p.markDirty)
	p.Bus.On(dispatch.EventToolBefore, func(event dispatch.Event) {
		p.activity.begin(event)
		p.markDirty()
	})
	for _, name := range []string{dispatch.EventToolAfter, dispatch.EventToolError} {
		p.Bus.On(name, func(event dispatch.Event) {
			p.activity.end(event)
			p.markDirty()
			idleTimer.Reset(workingIconDelay)
		})
	}
	for _, name := range []string{dispatch.EventStateChanged, dispatch.EventConfigChanged} {
		p.Bus.On(name, func(dispatch.Event) { p.recheck() })
	}
	p.Bus.On(dispatch.EventJobChanged, func(event dispatch.Event) { p.noteJob(*event.Job) })
	p.Bus.On(dispatch.EventSessionCreated, func(event dispatch.Event) { p.activity.join(event.Caller.ID) })
	p.Bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) {
		p.activity.leave(event.Caller)
		p.taken.take(event.Caller.ID)
	})
	p.Hub.OnNotice(protocol.NoticeCommand, p.receive)
	p.Hub.OnNotice(protocol.NoticeCancelled, p.pauseForCancel)
	go p.run(ctx)
	return p
}

func (p *Panel) markDirty() {
	select {
	case p.dirty <- struct{}{}:
	default:
	}
}

func (p *Panel) run(ctx context.Context) {
	var sent map[bridge.Link]protocol.Panel
	for {
		select {
		case <-p.dirty:
			sent = p.push(p.refresh(), sent)
			time.Sleep(minUpdateInterval)
		case <-ctx.Done():
			return
		}
	}
}

func (p *Panel) refresh() protocol.Panel {
	// Read before the pause, which is set before it.
	cancelled := p.cancelled.Load()
	next := protocol.Panel{
		Version: version.Version, Paused: p.Gate.Paused(), Browsers: p.Hub.Browsers(), Clients: p.listClients(),
		Approvals: append([]protocol.Approval{}, p.Gate.Pending()...), Problems: p.problems.last(), Recording: p.Recorder.State(),
	}
	next.Working = slices.ContainsFunc(next.Clients, func(client protocol.PanelClient) bool { return client.Working })
	if next.PausedByCancel = cancelled && next.Paused; cancelled && !next.Paused {
		p.cancelled.Store(false)
	}
	for i, approval := range next.Approvals {
		next.Approvals[i].Client = installer.Title(approval.Client)
	}
	// The tray does not show which client works, so that does not wake it.
	forTray := next
	forTray.Clients = atRest(next.Clients)
	p.mu.Lock()
	defer p.mu.Unlock()
	if forTray.Revision = p.current.Revision; !reflect.DeepEqual(forTray, p.current) {
		p.current = forTray
		p.current.Revision = rand.Text()
		close(p.changed)
		p.changed = make(chan struct{})
	}
	return next
}

// push sends each profile its view if that has changed, and returns the views.
func (p *Panel) push(state protocol.Panel, sent map[bridge.Link]protocol.Panel) map[bridge.Link]protocol.Panel {
	known, watchers := map[bridge.Link]protocol.Panel{}, map[bridge.Link]watching{}
	p.mu.Lock()
	for _, link := range p.Hub.Connected() {
		watchers[link] = p.watchers[link]
		known[link] = p.viewFor(link.ID(), state, watchers[link])
	}
	p.watchers = watchers
	p.mu.Unlock()
	for link, view := range known {
		if !reflect.DeepEqual(view, sent[link]) {
			link.Notify(protocol.NoticePanel, view)
		}
	}
	return known
}

func (p *Panel) viewFor(profile string, view protocol.Panel, watcher watching) protocol.Panel {
	// connectedProfile is the caller's profile, or "" when it has none that is connected.
	connectedProfile := func(caller string) string {
		if id := p.ProfileOf(caller); slices.ContainsFunc(view.Browsers, func(b protocol.Browser) bool { return b.ID == id }) {
			return id
		}
		return ""
	}
	for i, browser := range view.Browsers {
		if browser.ID != profile {
			continue
		}
		view.Profile = browser.Name
		for _, approval := range view.Approvals {
			if at := connectedProfile(approval.Caller); at == profile || (at == "" && i == 0) {
				view.Ask = append(view.Ask, approval.ID)
			}
		}
	}
	// Leave out what no open page shows, so that calls cause no updates.
	view.Actions, view.Clients = []protocol.PanelAction{}, slices.Clone(view.Clients)
	if !watcher.open {
		view.Working, view.Clients = false, atRest(view.Clients)
	}
	if watcher.steps {
		actions, jobs := p.activity.read(view.Clients)
		view.Actions = scrubbed(actions, p.Gate.Scrub)
		view.Jobs = slices.DeleteFunc(jobs, func(job protocol.PanelJob) bool {
			return isPanelCaller(job.Owner) && job.Owner != protocol.PanelCaller+profile
		})
	}
	for i, client := range view.Clients {
		at := connectedProfile(client.ID)
		view.Clients[i].Elsewhere = at != "" && at != profile
	}
	return view
}

func atRest(clients []protocol.PanelClient) []protocol.PanelClient {
	clients = slices.Clone(clients)
	for i := range clients {
		clients[i].Working = false
	}
	return clients
}

// Watch returns the panel once its revision differs from the one given.
func (p *Panel) Watch(ctx context.Context, revision string) (protocol.Panel, error) {
	defer p.addWatcher()()
	for {
		p.mu.Lock()
		current, changed := p.current, p.changed
		p.mu.Unlock()
		if current.Revision != "" && current.Revision != revision {
			return current, nil
		}
		select {
		case <-changed:
		case <-time.After(problemsTTL):
			p.recheck()
		case <-ctx.Done():
			return current, ctx.Err()
		}
	}
}
