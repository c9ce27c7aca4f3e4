// Package manager offers the tasks toolset: it runs tasks inside the daemon, for MCP clients and the side panel.
package manager

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxRunning    = 4
	maxRemembered = 100
)

// Request is what task_start is given.
type Request struct {
	Goal, Recipe, URL, Model string
	Variables                map[string]string
	MaxTurns                 int
	DryRun                   bool
}

// Manager runs tasks in the daemon for MCP clients. The zero value is enough to list its tools.
type Manager struct {
	ctx     context.Context
	prepare Prepare
	gate    Gate
	bus     *dispatch.Bus

	mu   sync.Mutex
	jobs []*job
}

// Prepare makes a task for a caller, and a function to call when it has ended.
type Prepare func(ctx context.Context, caller dispatch.Caller, request Request) (_ runner.Task, ended func(), _ error)

// Gate lists the questions that wait for the user, and ends the work of a caller that they stop.
type Gate interface {
	dispatch.Guard
	Pending() []protocol.Approval
}

// New makes a manager whose tasks all end with ctx.
func New(ctx context.Context, prepare Prepare, gate Gate, bus *dispatch.Bus) *Manager {
	return &Manager{ctx: ctx, prepare: prepare, gate: gate, bus: bus}
}

type job struct {
	runner.Task
	owner  string
	cancel context.CancelFunc
	done   chan struct{}
	// steps is guarded by the manager's lock. result and err are set before done is closed.
	steps  []string
	result trajectory.Result
	err    error
}

func (j *job) running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

// Tools returns the tasks toolset.
func (m *Manager) Tools() []dispatch.Tool {
	define := func(name, description, properties string, handle func(context.Context, dispatch.Call) (*job, error)) dispatch.Tool {
		return dispatch.Tool{
			Name: name, Description: description, Toolset: dispatch.SetTasks, Gating: dispatch.GateNested,
			InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"properties":` + properties + `}`),
			Handler: func(ctx context.Context, call dispatch.Call) dispatch.Result {
				found, err := handle(ctx, call)
				if err != nil {
					return dispatch.Failure(err)
				}
				return m.report(found)
			},
		}
	}
	start := define("task_start", "Have Pillion's own model do a whole job in a new tab. Give a goal or a recipe's name, then poll task_status.",
		`{"goal":{"type":"string","maxLength":20000},"recipe":{"type":"string"},"url":{"type":"string","description":"Start page"},
		"variables":{"type":"object","description":"Name to text","additionalProperties":{"type":"string"}},"model":{"type":"string"},
		"maxTurns":{"type":"integer","minimum":1,"maximum":200},"dryRun":{"type":"boolean","description":"Stop at the first write, checkpoint or risky action"}}`, m.start)
	status := define("task_status", "Tell a task's steps so far, and its result once it has ended.",
		`{"id":{"type":"string"},"wait":{"type":"number","minimum":0,"maximum":45,"description":"Seconds to wait for the end"}},"required":["id"]`, m.status)
	cancel := define("task_cancel", "Stop a task. Steps already taken are not undone.", `{"id":{"type":"string"}},"required":["id"]`, m.stop)
	start.Destructive, status.ReadOnly, cancel.Idempotent = true, true, true
	status.Aliases = map[string]string{"taskId": "id", "task_id": "id"}
	cancel.Aliases = status.Aliases
	return []dispatch.Tool{start, status, cancel}
}

func (m *Manager) start(ctx context.Context, call dispatch.Call) (*job, error) {
	var request Request
	if err := call.Decode(&request); err != nil {
		return nil, err
	}
	return m.launch(ctx, call.Caller, request)
}

// Start begins a task for a caller. Its progress and its result are told by dispatch.EventJobChanged.
func (m *Manager) Start(ctx context.Context, owner dispatch.Caller, request Request) error {
	_, err := m.launch(ctx, owner, request)
	return err
}

// untilStopped returns a context that a pause ends, and so does stopping the task or the client that started it.
func (m *Manager) untilStopped(owner dispatch.Caller, task string) (context.Context, context.CancelFunc, error) {
	ctx, releaseOwner, err := m.gate.Before(m.ctx, dispatch.Call{Caller: owner})
	if err != nil {
		return nil, nil, err
	}
	ctx, releaseTask, err := m.gate.Before(ctx, dispatch.Call{Caller: dispatch.Caller{ID: task}})
	if err != nil {
		releaseOwner()
		return nil, nil, err
	}
	return ctx, func() { releaseTask(); releaseOwner() }, nil
}

func (m *Manager) launch(ctx context.Context, owner dispatch.Caller, request Request) (*job, error) {
	prepared, ended, err := m.prepare(ctx, owner, request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w.", protocol.Errorf(protocol.CodeBadArgument, "The task was not started"), err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return !j.running() })) >= maxRunning {
		ended()
		return nil, protocol.Errorf(protocol.CodeRefused, "%d tasks are running, which is the limit. Wait for one, or cancel it.", maxRunning)
	}
	if oldest := slices.IndexFunc(m.jobs, func(j *job) bool { return !j.running() }); len(m.jobs) >= maxRemembered {
		m.jobs = slices.Delete(m.jobs, oldest, oldest+1)
	}
	taskCtx, cancel, err := m.untilStopped(owner, prepared.ID)
	if err != nil {
		ended()
		return nil, err
	}
	started := &job{Task: prepared, owner: owner.ID, cancel: cancel, done: make(chan struct{})}
	started.Progress = func(number int, step trajectory.Step) {
		line := fmt.Sprintf("%d. %s", number, strings.Join(step.Actions, "; "))
		if step.Failed {
			line += " (not done)"
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		started.steps = append(started.steps, line)
		m.announce(started, false)
	}
	m.announce(started, false)
	m.jobs = append(m.jobs, started)
	go func() {
		defer close(started.done)
		defer cancel()
		defer ended()
		started.result, started.err = started.Run(taskCtx)
		m.announce(started, true)
	}()
	return started, nil
}

// announce tells the side panel how far a task has come.
func (m *Manager) announce(j *job, ended bool) {
	state := protocol.PanelJob{ID: j.ID, Kind: protocol.JobTask, Owner: j.owner, Caller: j.ID, Title: j.Recipe.Goal, Done: len(j.steps), Ended: ended}
	if ended {
		state.Headline, state.Result, state.Failed = j.result.Headline(), j.result.Message, !j.result.Success
		if j.result.TaskID == "" {
			state.Headline, state.Result = "It could not begin", fmt.Sprint(j.err)
		}
	}
	m.bus.Emit(dispatch.Event{Name: dispatch.EventJobChanged, Job: &state})
}

func (m *Manager) find(call dispatch.Call) (*job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range m.jobs {
		if j.ID == call.Arguments["id"] && j.owner == call.Caller.ID {
			return j, nil
		}
	}
	return nil, protocol.Errorf(protocol.CodeNotFound, "You started no task with the id %.60q. Use the id that task_start gave.", call.Arguments["id"])
}

func (m *Manager) status(ctx context.Context, call dispatch.Call) (*job, error) {
	found, err := m.find(call)
	if seconds, _ := call.Arguments["wait"].(float64); err == nil {
		select {
		case <-found.done:
		case <-ctx.Done():
		case <-time.After(time.Duration(seconds * float64(time.Second))):
		}
	}
	return found, err
}

func (m *Manager) stop(ctx context.Context, call dispatch.Call) (*job, error) {
	found, err := m.find(call)
	if err == nil {
		found.cancel()
		select {
		case <-found.done:
		case <-ctx.Done():
		}
	}
	return found, err
}

// Wait returns once every task has written its record. Call it after the manager's context has ended.
func (m *Manager) Wait() {
	m.mu.Lock()
	jobs := slices.Clone(m.jobs)
	m.mu.Unlock()
	for _, j := range jobs {
		<-j.done
	}
}

func (m *Manager) report(j *job) dispatch.Result {
	data := map[string]any{"id": j.ID, "status": "running", "dir": j.Dir}
	lines := []string{fmt.Sprintf("Task %s is running. Call task_status with wait to follow it.", j.ID)}
	switch {
	case j.running():
		for _, question := range m.gate.Pending() {
			if question.Client == j.ClientName() {
				data["status"] = "waiting_for_user"
				lines = append(lines, fmt.Sprintf("It waits for the user, who has request %s in Pillion's window: %s", question.ID, render.Line(question.Action)))
			}
		}
	case j.result.TaskID == "":
		return dispatch.Failure(fmt.Errorf("Task %s could not begin: %w", j.ID, j.err))
	default:
		data["status"], data["success"], data["verified"], data["reason"] = "ended", j.result.Success, j.result.Verified, j.result.Reason
		lines = []string{
			fmt.Sprintf("Task %s ended as %s. %s: %s", j.ID, j.result.Reason, j.result.Headline(), render.Quote(j.result.Message)),
			"Report: " + filepath.Join(j.Dir, trajectory.ReportFile),
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(j.steps) > 0 {
		lines = append(lines, "Steps:", render.Fence("text", strings.Join(j.steps, "\n")))
	}
	return dispatch.Result{Text: strings.Join(lines, "\n"), Outcome: &protocol.Outcome{Data: data}}
}
