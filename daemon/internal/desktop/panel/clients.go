package panel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/protocol"
)

func (p *Panel) sessions() []control.Session { return p.activity.withSessionless(p.Clients()) }

// isSameClient is true for one session, and for two of one task: each of its questions has a session of its own.
func (p *Panel) isSameClient(a, b control.Session) bool {
	return a.ID == b.ID || a.Name == b.Name && p.IsTask(a.Name)
}

func (p *Panel) listClients() []protocol.PanelClient {
	sessions, clients := p.sessions(), []protocol.PanelClient{}
	for i, session := range sessions {
		if !slices.ContainsFunc(sessions[:i], func(earlier control.Session) bool { return p.isSameClient(earlier, session) }) {
			clients = append(clients, protocol.PanelClient{
				ID: session.ID, Name: installer.Title(session.Name), Stopped: p.Gate.Stopped(session.ID), Working: p.activity.isWorking(session.ID),
			})
		}
	}
	return clients
}

func (p *Panel) sessionOf(id string) (_ control.Session, isConnected bool) {
	for _, session := range p.sessions() {
		if session.ID == id {
			return session, true
		}
	}
	return control.Session{ID: id, Name: "a client that has left"}, false
}

func (p *Panel) setStopped(id string, stopped bool) (err error) {
	chosen, isConnected := p.sessionOf(id)
	if !isConnected {
		return errors.New("that client has left already")
	}
	for _, session := range p.sessions() {
		if p.isSameClient(chosen, session) {
			err = errors.Join(err, p.Gate.SetStopped(dispatch.Caller{ID: session.ID, Name: session.Name}, stopped))
		}
	}
	return err
}

// takenTabs holds, for each caller, the tabs that the user has taken back since its last reply.
type takenTabs struct {
	mu     sync.Mutex
	untold map[string][]int
}

func (t *takenTabs) add(caller string, tab int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.untold[caller] = append(t.untold[caller], tab)
}

func (t *takenTabs) take(caller string) []int {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.untold, caller)
	return t.untold[caller]
}

// tookBack follows the extension, which has taken the tab from the caller already, and refuses it any call there.
func (p *Panel) tookBack(caller string, tab int) error {
	if tab <= 0 {
		return errors.New("no tab was named")
	}
	session, isConnected := p.sessionOf(caller)
	if isConnected {
		p.taken.add(caller, tab)
	}
	p.Gate.TabTakenBack(dispatch.Caller{ID: caller, Name: session.Name}, tab)
	return nil
}

// TakenTabsMiddleware tells a caller in its next reply, whatever that is about, of the tabs that the user took back.
func (p *Panel) TakenTabsMiddleware(priority int) dispatch.Middleware {
	return dispatch.Middleware{Name: "taken tabs", Priority: priority, Wrap: func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		result := next(ctx, call)
		if call.Depth > 0 {
			return result
		}
		tabs := p.taken.take(call.Caller.ID)
		// A call that has failed for want of the tab says why by itself.
		if len(tabs) == 0 || len(tabs) == 1 && result.Outcome != nil && result.Outcome.Code == protocol.CodeNoTab {
			return result
		}
		var outcome protocol.Outcome
		if result.Outcome != nil {
			outcome = *result.Outcome
		}
		for _, tab := range tabs {
			warning := fmt.Sprintf("the user took tab %d back. Nothing that waited for approval there was done, and you cannot use it unless they give it again.", tab)
			result.Text, outcome.Warnings = result.Text+"\nWarning: "+warning, append(slices.Clip(outcome.Warnings), warning)
		}
		result.Outcome = &outcome
		return result
	}}
}
