package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	batchName = "browser_batch"
	// maxBatchImageBytes keeps a reply under the 1 MB that some clients take.
	maxBatchImageBytes = 700_000
	maxBatchChars      = 40_000
	// stepWait is how long a step waits for its target, which the step before may still be bringing up.
	stepWait = 5 * time.Second
)

func (d *Deps) batchTool() dispatch.Tool {
	return dispatch.Tool{
		Name:        batchName,
		Description: "Run up to 50 tool calls in order, in one call. Stops at the first failure and names the step.",
		InputSchema: PageSchema(Properties{
			"steps": `{"type":"array","minItems":1,"maxItems":50,"items":{"type":"object","required":["tool"],"additionalProperties":false,` +
				`"properties":{"tool":{"type":"string"},"arguments":{"type":"object","description":"As the tool takes them"}}}}`,
		}, "steps"),
		Toolset:     dispatch.SetAct,
		Gating:      dispatch.GateNested,
		Destructive: true,
		Handler:     d.batch,
	}
}

// batchCalls checks every step before the first runs, so that a slip leaves nothing half done.
func (d *Deps) batchCalls(call dispatch.Call) ([]dispatch.Call, error) {
	var args struct {
		Steps []dispatch.Call `json:"steps"`
	}
	if err := call.Decode(&args); err != nil {
		return nil, err
	}
	for i, step := range args.Steps {
		if step.Arguments == nil {
			step.Arguments = map[string]any{}
		}
		step.Arguments = d.Dispatcher.Converted(step.Tool, step.Arguments)
		if step.Arguments["tab"] == 0.0 && step.Tool != "browser_tabs" {
			delete(step.Arguments, "tab")
		}
		args.Steps[i] = call.Nested(step.Tool, step.Arguments)
		args.Steps[i].WantsTree, args.Steps[i].Step = true, dispatch.Step{Wait: stepWait, Relayed: call.IsForReader()}
		err := d.Dispatcher.Check(args.Steps[i])
		if step.Tool == batchName {
			err = protocol.Errorf(protocol.CodeBadArgument, "A batch cannot hold a batch. List its steps here.")
		}
		if err != nil {
			return nil, fmt.Errorf("Step %d cannot run, so no step was run. %w", i+1, err)
		}
		if tab, ok := call.Arguments["tab"]; ok && step.Arguments["tab"] == nil {
			step.Arguments["tab"] = tab
		}
	}
	for i := 1; i < len(args.Steps); i++ {
		args.Steps[i-1].Step.Quiet = needsNoReport(args.Steps[i-1], args.Steps[i])
	}
	return args.Steps, nil
}

// needsNoReport is true for a plain navigation whose page the next step reads whole. Other steps cannot be
// quiet, since each one's outcome has its own changes.
func needsNoReport(step, next dispatch.Call) bool {
	isPlain := step.Tool == "browser_navigate" && len(step.Arguments) == 1
	return isPlain && next.Tool == "browser_snapshot" && len(next.Arguments) == 0
}

func (d *Deps) batch(ctx context.Context, call dispatch.Call) dispatch.Result {
	calls, err := d.batchCalls(call)
	if err != nil {
		return dispatch.Failure(err)
	}
	var results []dispatch.Result
	tab := 0
	for _, step := range calls {
		step.Step.Tab = tab
		result := d.Dispatcher.Call(ctx, step)
		if results = append(results, result); !result.Outcome.Success {
			break
		}
		tab = tabAfter(step, result.Outcome)
	}
	last := results[len(results)-1]
	whole := dispatch.Result{Outcome: &protocol.Outcome{URL: last.Outcome.URL, Title: last.Outcome.Title, Tab: last.Outcome.Tab, Dialog: last.Outcome.Dialog, NeedsUser: last.Outcome.NeedsUser}}
	parts := []string{batchSummary(len(results), len(calls), last.IsError)}
	shorten(calls, results)
	for i, result := range results {
		parts = append(parts, fmt.Sprintf("Step %d, %s:\n%s", i+1, calls[i].Tool, result.Text))
		outcome := *result.Outcome
		outcome.Snapshot = ""
		if calls[i].Step.Quiet && i+1 < len(results) {
			outcome.NeedsUser = results[i+1].Outcome.NeedsUser
		}
		whole.Outcome.Steps = append(whole.Outcome.Steps, outcome)
		whole.Outcome.Warnings = append(whole.Outcome.Warnings, outcome.Warnings...)
		whole.Outcome.Sent = append(whole.Outcome.Sent, outcome.Sent...)
		whole.Images = append(whole.Images, result.Images...)
	}
	for len(whole.Images) > 1 && imageBytes(whole.Images) > maxBatchImageBytes {
		whole.Images = whole.Images[1:]
		parts = slices.Compact(append(parts, "Warning: only the last pictures fit in this reply."))
	}
	whole.Text = strings.Join(parts, "\n\n")
	whole.Delivered = func() {
		for _, result := range results {
			if result.Delivered != nil {
				result.Delivered()
			}
		}
	}
	if last.IsError {
		return failed(whole, last)
	}
	return whole
}

// tabAfter returns the tab that a batch is in after a step. Only its own steps move it.
func tabAfter(step dispatch.Call, outcome *protocol.Outcome) int {
	named, _ := step.Arguments["tab"].(float64)
	switch {
	case outcome.Closed && step.Step.Tab != 0 && outcome.Tab != step.Step.Tab:
		return step.Step.Tab
	case outcome.Closed && outcome.ReturnedTo != nil:
		return outcome.ReturnedTo.ID
	case outcome.Closed:
		return 0
	case outcome.Tab == 0, named != 0 && step.Tool != "browser_tabs":
		return step.Step.Tab
	}
	return outcome.Tab
}

func imageBytes(images []dispatch.Image) (total int) {
	for _, image := range images {
		total += len(image.Bytes)
	}
	return total
}

func batchSummary(ran, total int, stopped bool) string {
	switch {
	case !stopped:
		return fmt.Sprintf("Ran all %d steps.", total)
	case ran == 1:
		return fmt.Sprintf("Stopped at step 1 of %d. No step is done.", total)
	case ran == 2:
		return fmt.Sprintf("Stopped at step 2 of %d. Step 1 is done: do not repeat it, and send only the rest.", total)
	}
	return fmt.Sprintf("Stopped at step %d of %d. Steps 1 to %d are done: do not repeat them, and send only the rest.", ran, total, ran-1)
}

// pageReaders say what the caller wants of a page, which makes an earlier snapshot of it needless.
var pageReaders = []string{"browser_read", "browser_find", "browser_snapshot", "extract_semantic_data"}

// shorten drops the snapshots that a later step reads past or replaces and, from the first step on,
// whatever else does not fit.
func shorten(calls []dispatch.Call, results []dispatch.Result) {
	room := maxBatchChars
	for i := range slices.Backward(results) {
		result := &results[i]
		switch {
		case result.Summary == nil:
		case isSuperseded(calls[i:], results[i:]):
			result.Text, result.Delivered = *result.Summary+insteadOfSnapshot(result), nil
		case len(result.Text) > room:
			result.Text, result.Delivered = *result.Summary+"\n(The rest is left out: the reply is full.)", nil
		}
		room -= len(result.Text)
	}
}

// isSuperseded is true if the first step has a snapshot that nobody asked for, and a later step in its tab makes it needless.
func isSuperseded(calls []dispatch.Call, results []dispatch.Result) bool {
	first := results[0].Outcome
	if len(results[0].Tree) == 0 || slices.Contains(pageReaders, calls[0].Tool) {
		return false
	}
	for i := 1; i < len(results); i++ {
		later := results[i]
		if later.IsError || later.Outcome.Tab != first.Tab {
			continue
		}
		if calls[i].Tool == "browser_navigate" && hasSearched(first) {
			return false // No step used the results, so they are what the search was for.
		}
		if later.Outcome.Navigated || len(later.Tree) > 0 || slices.Contains(pageReaders, calls[i].Tool) {
			return true
		}
	}
	return false
}

// insteadOfSnapshot keeps what a dropped snapshot says of its step's effect.
func insteadOfSnapshot(result *dispatch.Result) (text string) {
	if !result.Outcome.Navigated {
		text = "\nMuch of the page changed."
	}
	if found := messages(result.Tree); len(found) > 0 {
		text += "\nThe page said:\n" + render.Fence("yaml", render.Clip(render.Tree(found), 600))
	}
	return text
}

func messages(nodes []protocol.Node) (found []protocol.Node) {
	for _, node := range nodes {
		if node.Role == "alert" || node.Role == "alertdialog" || node.Role == "status" {
			found = append(found, node)
		} else {
			found = append(found, messages(node.Children)...)
		}
	}
	return found
}
