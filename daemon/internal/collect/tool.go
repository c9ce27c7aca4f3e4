// Package collect gathers a whole list in one call: it reads the rows that a page shows, and follows the page's own way
// to the rest.
package collect

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

// ToolName is the tool that collects a list.
const ToolName = "browser_collect"

const maxRowsInReply, maxRowsInFile = 1000, 100_000

var kind = job.Kind{Noun: "collection", Tool: ToolName, Limit: time.Hour}

// Collector runs collections.
type Collector struct {
	deps *tools.Deps
	jobs *job.Keeper
}

// New makes a collector whose collections end with ctx.
func New(ctx context.Context, deps *tools.Deps) *Collector {
	return &Collector{deps, job.NewKeeper(ctx, deps, kind)}
}

// Tools returns the tool. The zero Collector is enough to list it.
func (c *Collector) Tools() []dispatch.Tool {
	return []dispatch.Tool{{
		Name:        ToolName,
		Description: `Get all rows of the page's list or table, or the one in target, across pages, "load more" and scrolling. Says if it reached the end.`,
		InputSchema: tools.PageSchema(tools.Properties{
			"target":   tools.TargetSchema,
			"max":      fmt.Sprintf(`{"type":"integer","minimum":1,"maximum":%d,"default":%d}`, maxRowsInFile, maxRowsInReply),
			"filename": `{"type":"string","maxLength":200,"description":"Save as .csv, .json or .jsonl"}`,
			"resume":   `{"type":"string"}`,
			"cancel":   `{"type":"string"}`,
		}),
		Aliases: tools.TargetAliases(),
		Toolset: dispatch.SetAct, Gating: dispatch.GateNested, Replaceable: true,
		Handler: c.handle,
	}}
}

// order is what a caller asks for.
type order struct {
	Target, Filename string
	Max, Tab         int
}

func (c *Collector) handle(ctx context.Context, call dispatch.Call) dispatch.Result {
	var args struct {
		order
		Resume, Cancel string
	}
	if err := call.Decode(&args); err != nil {
		return dispatch.Failure(err)
	}
	if args.Cancel != "" {
		return c.jobs.Cancel(ctx, call.Caller, args.Cancel)
	}
	if args.Resume != "" {
		return c.jobs.Resume(ctx, call.Caller, args.Resume)
	}
	args.Max, args.Filename = cmp.Or(args.Max, maxRowsInReply), strings.TrimSpace(args.Filename)
	if err := c.check(args.order); err != nil {
		return dispatch.Failure(err)
	}
	return c.jobs.Run(ctx, call, args.order, func(started *job.Job) job.Work { return newCollection(started, c.deps, args.order) })
}

// check refuses an order before any page is turned.
func (c *Collector) check(asked order) error {
	if asked.Filename == "" {
		if asked.Max > maxRowsInReply {
			return protocol.Errorf(protocol.CodeBadArgument, "A reply holds at most %d rows. Add a filename, such as rows.csv, or lower max.", maxRowsInReply)
		}
		return nil
	}
	if _, known := records.FormatOf(asked.Filename); !known {
		return protocol.Errorf(protocol.CodeBadArgument, "The filename %s must end in .csv, .json or .jsonl.", render.Quote(asked.Filename))
	}
	_, err := c.deps.OutputPath(asked.Filename)
	return err
}
