package panel

import (
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// maxActions is how many steps are kept for each caller.
	maxActions = 20
	// workingIconDelay keeps the icon from flickering between the calls of one job.
	workingIconDelay = 3 * time.Second
)

// activity follows the calls and jobs. Its listeners are on every call's path, so they do no more than record it.
// The zero value is ready to use.
type activity struct {
	mu      sync.Mutex
	callers map[string]*callerActivity
	jobs    []protocol.PanelJob
}

type callerActivity struct {
	session control.Session
	running map[string]bool
	endedAt time.Time
	// leftAt is set when the caller's session has ended. The last steps of its jobs may still come.
	leftAt time.Time
	// recent has the latest step first.
	recent []protocol.PanelAction
}

func (a *activity) of(caller dispatch.Caller) *callerActivity {
	if a.callers == nil {
		a.callers = map[string]*callerActivity{}
	}
	if a.callers[caller.ID] == nil {
		a.callers[caller.ID] = &callerActivity{session: control.Session{ID: caller.ID, Name: control.ClientName(caller.Name), Since: time.Now()}, running: map[string]bool{}}
	}
	return a.callers[caller.ID]
}

func (a *activity) join(caller string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.callers, caller)
}

func (a *activity) leave(caller dispatch.Caller) {
	a.mu.Lock()
	defer a.mu.Unlock()
	own := a.of(caller)
	own.leftAt, own.recent = time.Now(), nil
}

// withSessionless adds the callers that have no session, such as a plugin's hooks, and forgets those that are long gone.
func (a *activity) withSessionless(sessions []control.Session) []control.Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	var others []control.Session
	for id, own := range a.callers {
		switch hasLeft := !own.leftAt.IsZero(); {
		case slices.ContainsFunc(sessions, func(session control.Session) bool { return session.ID == id }):
		case hasLeft && time.Since(own.leftAt) > time.Minute, len(own.running) == 0 && time.Since(own.endedAt) > control.SessionIdle && !hasLeft:
			delete(a.callers, id)
		case !hasLeft:
			others = append(others, own.session)
		}
	}
	slices.SortFunc(others, func(a, b control.Session) int { return a.Since.Compare(b.Since) })
	return append(sessions, others...)
}

func (a *activity) begin(event dispatch.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.of(event.Caller).running[event.Call.ID] = true
}

func (a *activity) end(event dispatch.Event) {
	action, isStep := describe(event)
	a.mu.Lock()
	defer a.mu.Unlock()
	own := a.of(event.Caller)
	delete(own.running, event.Call.ID)
	if own.endedAt = time.Now(); !isStep {
		return
	}
	// A call that waited for the user is repeated to get the answer, and is still one step.
	if len(own.recent) > 0 && own.recent[0].Approval == protocol.ApprovalPending && action.Approval != "" {
		own.recent = own.recent[1:]
	}
	own.recent = slices.Insert(own.recent[:min(len(own.recent), maxActions-1)], 0, action)
}

func (a *activity) isWorking(caller string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	own := a.callers[caller]
	return own != nil && (len(own.running) > 0 || time.Since(own.endedAt) < workingIconDelay)
}

// noteJob keeps a job while it runs. One that the user started stays with its result, until their next of that kind.
func (a *activity) noteJob(job protocol.PanelJob) {
	a.mu.Lock()
	defer a.mu.Unlock()
	keepsResult := isPanelCaller(job.Owner) && job.Headline != ""
	a.jobs = slices.DeleteFunc(a.jobs, func(old protocol.PanelJob) bool { return old.Ended && old.Owner == job.Owner && old.Kind == job.Kind })
	switch at := slices.IndexFunc(a.jobs, func(old protocol.PanelJob) bool { return old.ID == job.ID }); {
	case at < 0 && (!job.Ended || keepsResult):
		a.jobs = append(a.jobs, job)
	case at < 0:
	case job.Ended && !keepsResult:
		a.jobs = slices.Delete(a.jobs, at, at+1)
	default:
		a.jobs[at] = job
	}
}

func (a *activity) read(clients []protocol.PanelClient) (actions []protocol.PanelAction, jobs []protocol.PanelJob) {
	a.mu.Lock()
	defer a.mu.Unlock()
	actions = []protocol.PanelAction{}
	for _, client := range clients {
		if own := a.callers[client.ID]; own != nil {
			actions = append(actions, own.recent...)
		}
	}
	return actions, slices.Clone(a.jobs)
}
