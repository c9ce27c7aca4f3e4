package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	batchName = "browser_batch"
	// maxBatchImageBytes keeps a reply under the 1 MB that some clients take.
	maxBatchImageBytes = 700_000
	maxBatchChars      = 40_000
)

func (d *Deps) batchTool() dispatch.Tool {
	return dispatch.Tool{
		Name:        batchName,
		Description: "Run up to 50 tool calls in order, in one call. Stops at the first failure and names the step.",
		InputSchema: PageSchema(Properties{
			"steps": `{"type":"array","minItems":1,"maxItems":50,"items":{"type":"object","required":["tool"],"additionalProperties":false,` +
				`"properties":{"tool":{"type":"string"},"arguments":{"type":"object"}}}}`,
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
		args.Steps[i] = call.Nested(step.Tool, step.Arguments)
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
	return args.Steps, nil
}

func (d *Deps) batch(ctx context.Context, call dispatch.Call) dispatch.Result {
	calls, err := d.batchCalls(call)
	if err != nil {
		return dispatch.Failure(err)
	}
	var results []dispatch.Result
	for _, step := range calls {
		results = append(results, d.Dispatcher.Call(ctx, step))
		if results[len(results)-1].IsError {
			break
		}
	}
	last := results[len(results)-1]
	whole := dispatch.Result{Outcome: &protocol.Outcome{URL: last.Outcome.URL, Title: last.Outcome.Title, Tab: last.Outcome.Tab, Dialog: last.Outcome.Dialog, NeedsUser: last.Outcome.NeedsUser}}
	parts := []string{batchSummary(len(results), len(calls), last.IsError)}
	for i, text := range batchTexts(results) {
		parts = append(parts, fmt.Sprintf("Step %d, %s:\n%s", i+1, calls[i].Tool, text))
		outcome := *results[i].Outcome
		outcome.Snapshot = ""
		whole.Outcome.Steps = append(whole.Outcome.Steps, outcome)
		whole.Outcome.Warnings = append(whole.Outcome.Warnings, outcome.Warnings...)
		whole.Images = append(whole.Images, results[i].Images...)
	}
	for len(whole.Images) > 1 && imageBytes(whole.Images) > maxBatchImageBytes {
		whole.Images = whole.Images[1:]
		parts = slices.Compact(append(parts, "Warning: only the last pictures fit in this reply."))
	}
	whole.Text = strings.Join(parts, "\n\n")
	if last.IsError {
		return failed(whole, last)
	}
	return whole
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

// batchTexts drops the snapshots of pages that a later step left and, from the first step on, whatever else does not fit.
func batchTexts(results []dispatch.Result) []string {
	texts := make([]string, len(results))
	room, isLeft := maxBatchChars, false
	for i, result := range slices.Backward(results) {
		text := result.Text
		switch {
		case result.Summary == nil:
		case isLeft && result.Outcome.Navigated:
			text = *result.Summary
		case len(text) > room:
			text = *result.Summary + "\n(The rest is left out: the reply is full.)"
		}
		texts[i], room, isLeft = text, room-len(text), isLeft || result.Outcome.Navigated
	}
	return texts
}
