package host

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/state"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

const (
	startTime   = 10 * time.Second
	cleanUpTime = 2 * time.Second
	// The pause before a restart doubles from the first to the last, and starts over once the process has run for healthyUptime.
	firstBackOff, lastBackOff = 100 * time.Millisecond, 30 * time.Second
	healthyUptime             = time.Minute
	// MaxWait is how long a call waits for a restart, and the daemon for a slow plugin.
	MaxWait = 2 * time.Second
)

// guestFiles give a plugin its API, inside the sandbox. They are a convenience, and enforce nothing.
//
//go:embed guest/*.ts
var guestFiles embed.FS

var guestRuntime = sync.OnceValue(func() sandbox.Runtime { return sandbox.ReadRuntime(guestFiles) })

// Identity is what the script is told about itself.
type Identity struct {
	Name         string            `json:"name"`
	Version      string            `json:"version"`
	Config       map[string]any    `json:"config"`
	Dependencies map[string]string `json:"dependencies"`
}

// Spec describes the version of a plugin to start.
type Spec struct {
	Folder   string
	Manifest *manifest.Manifest
	Identity Identity
	// UserPriority, if set, overrides the priorities in the code.
	UserPriority *int
	Store        *state.Store
	Metrics      *state.Metrics
}

// Instance is one version of a plugin with one set of options. It outlives the crashes of its process.
type Instance struct {
	*Host
	Spec
	Warnings []string

	name         string
	bundle       sandbox.Bundle
	declarations []*declaration

	// ctx ends when the instance does, and done is closed when its process is gone too.
	ctx  context.Context
	stop context.CancelFunc
	done chan struct{}
	// users are the calls and queued events that must finish before the instance ends.
	users       sync.WaitGroup
	queue       chan delivery
	invocations sync.Map
	lastID      atomic.Int64
	logs        *rate.Limiter
	transfers   chan struct{}

	mu      sync.Mutex
	retired bool
	run     *runContext
}

// runContext is one run of the plugin's process, from its start to its exit.
type runContext struct {
	process *sandbox.Process
	// over is closed when the process has ended, after restart is set.
	over    chan struct{}
	restart time.Time
	// replaced is closed when there is a newer run. Its process is nil if it did not start, and err says why.
	replaced chan struct{}
	err      error
}

// Start bundles a plugin, runs its main function and checks what it registered.
func (h *Host) Start(spec Spec) (*Instance, error) {
	if _, err := os.Stat(filepath.Join(spec.Folder, spec.Manifest.Main)); err != nil {
		return nil, fmt.Errorf("plugin.json: main names %s, which is not in the folder", spec.Manifest.Main)
	}
	i := &Instance{
		Host: h, Spec: spec, name: spec.Manifest.Name, done: make(chan struct{}), queue: make(chan delivery, queueSize),
		logs: rate.NewLimiter(logsPerSecond, logBurst), transfers: make(chan struct{}, maxTransfers),
	}
	i.ctx, i.stop = context.WithCancel(h.ctx)
	process, declarations, err := i.launch(spec.Folder)
	if err == nil {
		if err = i.register(declarations); err != nil {
			process.Kill(err)
		}
	}
	if err != nil {
		i.stop()
		return nil, err
	}
	go i.supervise(i.setProcess(process, nil))
	go i.runQueuedHooks()
	return i, nil
}

// PID returns the id of the instance's process, or 0 while it restarts.
func (i *Instance) PID() int {
	if current := i.current(); current.alive() {
		return current.process.ID
	}
	return 0
}

// AwaitExit gives a retired instance as long to end as its clean-up may take.
func (i *Instance) AwaitExit() {
	select {
	case <-i.done:
	case <-time.After(cleanUpTime):
	}
}

// launch starts a process and runs the plugin's main function in it. With a folder, it first bundles that.
func (i *Instance) launch(folder string) (*sandbox.Process, []*declaration, error) {
	ctx, cancel := context.WithTimeoutCause(i.ctx, startTime, fmt.Errorf("it did not finish starting in %v", startTime))
	defer cancel()
	process, err := sandbox.Start(i.Limits, i.serve)
	if err != nil {
		return nil, nil, err
	}
	var declarations []*declaration
	if folder != "" {
		i.bundle, err = process.Build(ctx, sandbox.Source{Kind: "plugin", Folder: folder, Main: i.Manifest.Main})
	}
	if err == nil {
		err = process.Prepare(ctx, guestRuntime())
	}
	if err == nil {
		err = process.Load(ctx, i.bundle)
	}
	if err == nil {
		declarations, err = i.setUp(ctx, process)
	}
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		process.Kill(err)
		return nil, nil, err
	}
	return process, declarations, nil
}

func (i *Instance) setProcess(process *sandbox.Process, err error) *runContext {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.run != nil {
		close(i.run.replaced)
	}
	i.run = &runContext{process: process, err: err, over: make(chan struct{}), replaced: make(chan struct{})}
	return i.run
}

// supervise starts the process again whenever it ends, from the bundle that was known to load.
func (i *Instance) supervise(current *runContext) {
	defer close(i.done)
	for backOff := firstBackOff; ; backOff = min(2*backOff, lastBackOff) {
		if process := current.process; process != nil {
			started := time.Now()
			release := context.AfterFunc(i.ctx, func() { process.Kill(errors.New("it was unloaded")) })
			current.err = process.Wait()
			release()
			if time.Since(started) > healthyUptime {
				backOff = firstBackOff
			}
		}
		if i.ctx.Err() != nil {
			return
		}
		current.restart = time.Now().Add(backOff)
		close(current.over)
		i.Metrics.Add("restarts", 1)
		i.Report(i.name, fmt.Errorf("%w; it restarts in %v", current.err, backOff))
		select {
		case <-time.After(backOff):
			current = i.setProcess(i.relaunch())
		case <-i.ctx.Done():
			return
		}
	}
}

func (i *Instance) relaunch() (*sandbox.Process, error) {
	process, declarations, err := i.launch("")
	same := func(a, b *declaration) bool { return a.Point == b.Point && a.Name == b.Name && a.Prefix == b.Prefix }
	if err == nil && !slices.EqualFunc(declarations, i.declarations, same) {
		err = fmt.Errorf("it registered other things after a restart; run `pillion plugin reload %s`", i.name)
		process.Kill(err)
		return nil, err
	}
	return process, err
}

func (i *Instance) current() *runContext {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.run
}

func (r *runContext) alive() bool { return r.process != nil && r.process.Alive() }

// process returns the running process, and waits for one that is about to restart.
func (i *Instance) process(ctx context.Context) (*sandbox.Process, error) {
	for {
		current := i.current()
		if current.alive() {
			return current.process, nil
		}
		if err := i.await(ctx, current.over); err != nil {
			return nil, err
		}
		if wait := time.Until(current.restart); wait > MaxWait {
			return nil, fmt.Errorf("%w; it restarts in %v", current.err, wait.Round(time.Second))
		}
		if err := i.await(ctx, current.replaced); err != nil {
			return nil, err
		}
	}
}

func (i *Instance) await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-i.ctx.Done():
		return errors.New("it was unloaded")
	}
}

// acquire holds the instance for one user, who must call users.Done. It fails once the instance is retired.
func (i *Instance) acquire() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if !i.retired {
		i.users.Add(1)
	}
	return !i.retired
}

// Retire lets the calls in flight finish, runs the plugin's clean-up and ends the process.
func (i *Instance) Retire() {
	i.mu.Lock()
	i.retired = true
	i.mu.Unlock()
	overdue := time.AfterFunc(dispatch.CallTimeout+time.Second, i.stop)
	defer overdue.Stop()
	i.users.Wait()
	close(i.queue)
	if current := i.current(); current.alive() {
		ctx, cancel := context.WithTimeout(i.ctx, cleanUpTime)
		defer cancel()
		if _, err := i.send(ctx, current.process, request{Step: "clean-up", ID: i.lastID.Add(1)}); err != nil {
			slog.Warn("a plugin's clean-up failed", "plugin", i.name, "error", err)
		}
	}
	i.stop()
	<-i.done
	i.Store.FlushAndLog()
}
