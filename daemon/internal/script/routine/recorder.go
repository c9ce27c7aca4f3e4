package routine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxRecordedSteps = 500
	// maxRecordingTime ends a recording that the user has forgotten.
	maxRecordingTime = 30 * time.Minute
	// resultShown is how long the popup goes on saying how a recording ended.
	resultShown = 5 * time.Minute
	requestTime = 15 * time.Second
)

// Recorder makes a routine of what the user does in one tab. No tool can start it.
type Recorder struct {
	deps  *tools.Deps
	links bridge.Links
	store *Store

	mu      sync.Mutex
	current *recording
}

type recording struct {
	protocol.Recording
	link     bridge.Link
	steps    []Step
	limit    *time.Timer
	stopping sync.Once
	ended    chan struct{}
}

// NewRecorder makes a recorder that saves into store.
func NewRecorder(deps *tools.Deps, links bridge.Links, store *Store) *Recorder {
	r := &Recorder{deps: deps, links: links, store: store}
	links.OnNotice(protocol.NoticeRecorded, func(from bridge.Link, data json.RawMessage) {
		var recorded protocol.Recorded
		if current := r.running(); current != nil && current.link.ID() == from.ID() && json.Unmarshal(data, &recorded) == nil {
			if isFull := r.add(current, recorded); isFull || recorded.Closed {
				go func() { _ = r.Stop() }()
			}
		}
	})
	return r
}

// State describes the recording that runs or has just ended, if there is one.
func (r *Recorder) State() *protocol.Recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		return nil
	}
	return new(r.current.Recording)
}

func (r *Recorder) running() *recording {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil || r.current.Result != "" {
		return nil
	}
	return r.current
}

func (r *Recorder) update(change func()) {
	r.mu.Lock()
	change()
	r.mu.Unlock()
	r.deps.Dispatcher.Bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
}

func (r *Recorder) request(link bridge.Link, tab int, request protocol.RecordRequest) (answer protocol.Recorded, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), requestTime)
	defer cancel()
	scope := &protocol.Scope{Tab: tab, TimeoutMs: int(requestTime.Milliseconds()), Sites: r.deps.Gate.Rules(dispatch.Caller{})}
	err = link.Request(ctx, protocol.MethodRecord, scope, request, &answer)
	return answer, err
}

// Start begins to record in a tab or, for 0, in the one in front.
func (r *Recorder) Start(ctx context.Context, profile, name string, tab int) error {
	name, err := NormalName(name)
	if err != nil {
		return err
	}
	link, err := r.links.Pick(ctx, profile)
	if err != nil {
		return err
	}
	fresh := &recording{Recording: protocol.Recording{Name: name}, link: link, steps: []Step{{Tool: "browser_navigate"}}, ended: make(chan struct{})}
	r.update(func() {
		if r.current != nil && r.current.Result == "" {
			err = fmt.Errorf("the routine %s is being recorded; stop that first", r.current.Name)
		} else {
			r.current, fresh.limit = fresh, time.AfterFunc(maxRecordingTime, func() { r.finish(fresh) })
		}
	})
	if err != nil {
		return err
	}
	start, err := r.request(link, tab, protocol.RecordRequest{})
	r.update(func() {
		address := r.deps.Gate.Scrub(start.URL)
		if fresh.steps[0].Arguments, fresh.steps[0].URL = map[string]any{"url": address}, address; err != nil {
			fresh.limit.Stop()
			r.current = nil
		}
	})
	return err
}

func (r *Recorder) add(to *recording, recorded protocol.Recorded) (isFull bool) {
	r.update(func() {
		last := &to.steps[len(to.steps)-1]
		if recorded.Tool == "" {
			if recorded.URL != "" {
				last.URL = r.deps.Gate.Scrub(recorded.URL)
			}
			last.Message = r.deps.Gate.Scrub(recorded.Message)
			return
		}
		// A stored secret or a card number that the user types into an ordinary field is no default value.
		for _, key := range []string{"text", "url"} {
			if value, _ := recorded.Arguments[key].(string); r.deps.Gate.Scrub(value) != value {
				recorded.Arguments[key] = map[string]string{"text": Masked, "url": r.deps.Gate.Scrub(value)}[key]
			}
		}
		step := Step{Tool: recorded.Tool, Arguments: recorded.Arguments, Elements: recorded.Elements, URL: last.URL}
		for range recorded.Replaces {
			if at := len(to.steps) - 1; at > 0 && to.steps[at].Tool == step.Tool {
				to.steps = to.steps[:at]
			}
		}
		to.steps = append(to.steps, step)
		to.Steps = len(to.steps) - 1
		isFull = to.Steps >= maxRecordedSteps
	})
	return isFull
}

// Stop ends the recording and saves its routine. State then has the result.
func (r *Recorder) Stop() error {
	current := r.running()
	if current == nil {
		return errors.New("nothing is being recorded")
	}
	r.finish(current)
	return nil
}

func (r *Recorder) finish(ending *recording) {
	ending.stopping.Do(func() {
		defer close(ending.ended)
		ending.limit.Stop()
		// The steps so far are saved even if the browser has gone.
		if last, err := r.request(ending.link, 0, protocol.RecordRequest{Stop: true}); err == nil {
			r.add(ending, last)
		}
		r.mu.Lock()
		steps := slices.Clone(ending.steps)
		r.mu.Unlock()
		result, err := r.save(ending.Name, steps)
		r.update(func() {
			if ending.Result, ending.Failed, ending.steps = result, err != nil, ending.steps[:1]; err != nil {
				ending.Result = "Nothing was saved: " + render.Line(err.Error()) + "."
			}
		})
		time.AfterFunc(resultShown, func() {
			r.update(func() {
				if r.current == ending {
					r.current = nil
				}
			})
		})
	})
}

func (r *Recorder) save(name string, steps []Step) (string, error) {
	if len(steps) == 1 {
		return "", errors.New("nothing was done in the tab")
	}
	generated, err := Generate(strings.NewReplacer("-", " ", "_", " ").Replace(name), steps)
	if err != nil {
		return "", err
	}
	return r.store.SaveGenerated(context.Background(), name, generated)
}

// Await returns how the recording ended. If ctx ends first, the recording is stopped and saved.
func (r *Recorder) Await(ctx context.Context) (protocol.Recording, error) {
	r.mu.Lock()
	current := r.current
	r.mu.Unlock()
	if current == nil {
		return protocol.Recording{}, errors.New("nothing is being recorded")
	}
	select {
	case <-current.ended:
	case <-ctx.Done():
		r.finish(current)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return current.Recording, nil
}
