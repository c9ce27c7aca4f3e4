package script

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

//go:embed guest
var guestFiles embed.FS

var guestRuntime = sync.OnceValue(func() sandbox.Runtime { return sandbox.ReadRuntime(guestFiles) })

// spareLifetime is how long a process waits for the next script.
const spareLifetime = 10 * time.Second

var errUnused = errors.New("its process is no longer needed")

// process is a sandbox process, and the run that it serves now.
type process struct {
	*sandbox.Process
	serving atomic.Pointer[run]
	// prepared gives the result of readying a fresh interpreter.
	prepared chan error
	idle     *time.Timer
}

func (p *process) serve(method string, data json.RawMessage) (any, error) {
	if current := p.serving.Load(); current != nil {
		return current.serve(method, data)
	}
	return nil, errUnused
}

func (p *process) prepare(runtime sandbox.Runtime) {
	p.prepared = make(chan error, 1)
	go func() { p.prepared <- p.Prepare(context.Background(), runtime) }()
}

// pool keeps one process for a short while after a script, since starting one costs more than most scripts do.
// Every script gets an interpreter of its own.
type pool struct{ spare atomic.Pointer[process] }

func (p *pool) take() (*process, error) {
	if spare := p.spare.Swap(nil); spare != nil {
		if spare.idle.Stop() && <-spare.prepared == nil && spare.Alive() {
			return spare, nil
		}
		spare.Kill(errUnused)
	}
	fresh := &process{}
	var err error
	if fresh.Process, err = sandbox.Start(sandbox.Limits{MemoryBytes: maxMemory, BusyTime: maxComputing, Unbroken: true}, fresh.serve); err != nil {
		return nil, err
	}
	if err := fresh.Prepare(context.Background(), guestRuntime()); err != nil {
		fresh.Kill(err)
		return nil, err
	}
	return fresh, nil
}

func (p *pool) putBack(used *process) {
	used.prepare(nil)
	used.idle = time.AfterFunc(spareLifetime, func() {
		p.spare.CompareAndSwap(used, nil)
		used.Kill(errUnused)
	})
	if !p.spare.CompareAndSwap(nil, used) {
		used.idle.Reset(0)
	}
}

func (p *pool) dropSpare() {
	if spare := p.spare.Swap(nil); spare != nil {
		spare.Kill(errUnused)
	}
}
