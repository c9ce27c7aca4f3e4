package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
)

// verification is the result of checking a claim of success on the live page. An empty doubt means that it holds.
type verification struct{ doubt, page string }

// verify tests the recipe's conditions on the live page, and records that as a step.
func (r *run) verify(ctx context.Context, action string) (verification, error) {
	step := trajectory.Step{Kind: trajectory.KindNote, Actions: []string{action}, Outcome: "Not verified: the task has no success conditions."}
	var patterns []string
	for _, condition := range slices.Concat(r.Recipe.Success, r.Recipe.Failure) {
		patterns = append(patterns, condition.Text, condition.Element)
	}
	if len(patterns) == 0 {
		return verification{}, r.addStep(step, nil)
	}
	started := time.Now()
	now, err := r.readPage(ctx, patterns...)
	if err != nil {
		return verification{}, err
	}
	r.record.Hide(now.Secrets()...)
	found := verification{doubt: r.Recipe.Judge(now.Subject()).String(), page: r.record.Scrub(now.result.Text)}
	if now.result.IsError {
		found.doubt = fmt.Sprintf("the page cannot be read (%s)", render.Line(render.Clip(now.result.Text, 300)))
	}
	r.record.KeepSnapshot(fmt.Sprintf("URL: %s\nTitle: %s\n%s\n", render.Line(now.URL), render.Quote(now.Title), now.result.Text))
	if step.Failed = found.doubt != ""; step.Failed {
		step.Outcome = "Not accepted: " + found.doubt + "."
	} else if len(r.Recipe.Success) > 0 {
		step.Outcome, r.record.Result.Verified = "Verified: the recipe's conditions hold on the live page.", true
	}
	step.URL, step.Title, step.DurationMs = now.URL, now.Title, time.Since(started).Milliseconds()
	return found, r.addStep(step, r.picture(ctx))
}
