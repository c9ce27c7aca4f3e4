package script

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
)

var kind = job.Kind{Noun: "script", Tool: ToolName, Limit: 10 * time.Minute}

// Runner runs scripts as jobs.
type Runner struct {
	deps *tools.Deps
	jobs *job.Keeper
	pool pool
}

// New makes a runner whose scripts end with ctx.
func New(ctx context.Context, deps *tools.Deps) *Runner {
	r := &Runner{deps: deps, jobs: job.NewKeeper(ctx, deps, kind)}
	context.AfterFunc(ctx, r.pool.dropSpare)
	return r
}

// order is what a caller asks for.
type order struct {
	code string
	tab  int
	// arguments is the JSON of a routine's arguments.
	arguments string
}

// RunModule runs a routine's code with its arguments, as the tool runs a script.
func (r *Runner) RunModule(ctx context.Context, call dispatch.Call, code string, tab int, arguments json.RawMessage) dispatch.Result {
	key := order{strings.TrimSpace(code), tab, string(arguments)}
	return r.jobs.Run(ctx, call, key, func(started *job.Job) job.Work {
		return &run{Job: started, order: order{code, tab, key.arguments}, deps: r.deps, processes: &r.pool, log: &stepLog{report: started.Report}}
	})
}
