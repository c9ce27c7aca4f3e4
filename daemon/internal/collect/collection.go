package collect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/pillion-mcp/pillion/daemon/internal/content/records"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/job"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	// Rows past maxShownBytes of text go to a file. Past maxDataBytes of JSON, the outcome leaves them out too.
	maxShownBytes, maxDataBytes = 30_000, 600_000
	sampleRows, sampleChars     = 3, 3000
)

// collection is the work of one job.
type collection struct {
	order
	job  *job.Job
	deps *tools.Deps
	tab  *listTab
	rows *records.Spool
	walk walk
	// progress is read while the walk runs.
	progress  atomic.Pointer[string]
	shortfall string
	reply     dispatch.Result
}

func newCollection(started *job.Job, deps *tools.Deps, asked order) *collection {
	c := &collection{order: asked, job: started, deps: deps, rows: records.NewSpool()}
	c.tab = &listTab{job: started, deps: deps, target: asked.Target, request: protocol.ListRequest{Collection: started.ID}, latest: protocol.Tab{ID: asked.Tab}}
	c.walk = walk{page: c.tab, max: asked.Max, keep: c.rows.Add, report: c.report}
	c.progress.Store(new("no rows"))
	return c
}

func tally(rows, pages int) string {
	if pages < 2 {
		return render.Count(rows, "row")
	}
	return render.Count(rows, "row") + " from " + render.Count(pages, "page")
}

func (c *collection) report(rows, pages int) {
	text := tally(rows, pages)
	c.progress.Store(&text)
	c.job.Report(dispatch.Progress{Done: rows, Step: text})
}

// Do walks the list.
func (c *collection) Do() (err error) {
	if c.shortfall, err = c.walk.run(); c.walk.step != moveRead {
		c.tab.dropDiff()
	}
	return err
}

// Progress adds the count.
func (c *collection) Progress(reply *dispatch.Result) {
	reply.Text += "\nCollected so far: " + *c.progress.Load() + "."
}

// Reply gives what Finish has worded.
func (c *collection) Reply() dispatch.Result { return c.reply }

// Finish saves the rows, also those of a walk that was cut short.
func (c *collection) Finish(failure error) {
	defer c.rows.Close()
	if failure != nil && c.walk.rows == 0 {
		c.reply = dispatch.Failure(failure)
		return
	}
	outcome := &protocol.Outcome{}
	if failure != nil {
		c.shortfall = render.Line(render.Clip(failure.Error(), 500))
		if isInterruption(failure) {
			outcome = dispatch.Failure(failure).Outcome
		}
	}
	outcome.Tab, outcome.URL, outcome.Title, outcome.Dialog = c.tab.latest.ID, c.tab.latest.URL, c.tab.latest.Title, c.tab.latest.Dialog
	outcome.Complete, outcome.Count = new(c.shortfall == ""), c.walk.rows
	lead := "Collected " + tally(c.walk.rows, c.walk.pages)
	if c.shortfall == "" {
		lead += ", to the end of the list."
	} else {
		lead += "."
		outcome.Warnings = append(outcome.Warnings, "this is not the whole list: "+c.shortfall)
	}
	shown, err := c.deliver(outcome)
	if err != nil {
		c.reply = dispatch.Failure(protocol.Errorf(protocol.CodeInternal, "%s But the rows were not saved: %v", lead, err))
		return
	}
	lines := append([]string{lead}, render.Problems(outcome)...)
	if c.walk.pages > 1 && outcome.URL != "" {
		lines = append(lines, "URL: "+render.Address(outcome.URL))
	}
	c.deps.Gate.NoteFiles(c.job.Call.Caller, outcome)
	c.reply = dispatch.Result{Text: strings.Join(append(lines, shown...), "\n"), IsError: outcome.Code != "", Outcome: outcome}
}

// isInterruption is true for a stop that is not the site's doing, which makes the call fail.
func isInterruption(err error) bool {
	switch protocol.CodeOf(err) {
	case protocol.CodeHeld, protocol.CodePaused, protocol.CodeRefused, protocol.CodeTimeout, protocol.CodeNoBrowser, protocol.CodeUnknown, protocol.CodeInternal:
		return true
	default:
		return false
	}
}

// deliver puts the rows in the reply or, if asked to or if they are too long, in a file.
func (c *collection) deliver(outcome *protocol.Outcome) (lines []string, err error) {
	name := c.Filename
	if name == "" {
		var data bytes.Buffer
		if c.rows.Size() <= maxDataBytes {
			if err := c.rows.Write(&data, records.JSON, c.walk.rows); err != nil {
				return nil, err
			}
			outcome.Data = json.RawMessage(data.Bytes())
			if language, text, err := c.rows.Preview(c.walk.rows); err != nil || len(text) <= maxShownBytes {
				return fenced(language, text), err
			}
		}
		name = c.job.ID + ".json"
		lines = []string{"The rows are too long for a reply. Read them with browser_read and file."}
	}
	format, _ := records.FormatOf(name)
	if outcome.File, err = c.deps.OutputPath(name); err != nil {
		return nil, err
	}
	if err := files.Stream(outcome.File, 0o600, func(out io.Writer) error { return c.rows.Write(out, format, c.walk.rows) }); err != nil {
		return nil, err
	}
	language, text, err := c.rows.Preview(sampleRows)
	lines = append(lines, "Saved at "+outcome.File)
	if c.walk.rows > sampleRows {
		lines = append(lines, fmt.Sprintf("The first %d:", sampleRows))
	}
	return append(lines, fenced(language, render.Clip(text, sampleChars))...), err
}

func fenced(language, text string) []string {
	if text == "" {
		return nil
	}
	return []string{render.Fence(language, text)}
}
