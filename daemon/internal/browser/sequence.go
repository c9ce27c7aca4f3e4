package browser

import (
	"cmp"
	"context"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/protocol"
)

// Sequence runs several quiet actions, each judged by the gate, and reports them as one.
type Sequence struct {
	tab *Tab
	// Report gathers what the steps have caused so far.
	Report render.Report
}

// Sequence starts a sequence in the tab.
func (t *Tab) Sequence() *Sequence { return &Sequence{tab: t} }

// Add takes in a step's report.
func (s *Sequence) Add(step *render.Report) {
	sum, before := *step, s.Report
	sum.Late = slices.Concat(before.Late, step.Late)
	sum.Warnings = slices.Compact(slices.Concat(before.Warnings, step.Warnings))
	sum.Invalid = slices.Concat(before.Invalid, step.Invalid)
	sum.PageErrors = slices.Concat(before.PageErrors, step.PageErrors)
	sum.FailedRequests = slices.Concat(before.FailedRequests, step.FailedRequests)
	sum.NewTabs = slices.Concat(before.NewTabs, step.NewTabs)
	sum.Downloads = slices.Concat(before.Downloads, step.Downloads)
	sum.Busy = slices.Compact(slices.Concat(before.Busy, step.Busy))
	sum.Navigated = before.Navigated || step.Navigated
	sum.FileChooser = before.FileChooser || step.FileChooser
	sum.Copied = cmp.Or(step.Copied, before.Copied)
	if sum.Status == 0 {
		sum.Status = before.Status
	}
	if sum.Approval == nil {
		sum.Approval = before.Approval
	}
	s.Report = sum
}

// Act runs one step.
func (s *Sequence) Act(ctx context.Context, action protocol.Action) (*render.Report, error) {
	action.Quiet = true
	step, err := s.tab.Act(ctx, action)
	if err == nil {
		s.Add(step)
	}
	return step, err
}

// Interrupted is true when the page cannot take another step.
func (s *Sequence) Interrupted() bool { return s.Report.Dialog != nil || s.Report.Closed }

// Finish adds the diff of all the steps or, after a navigation, a snapshot. The steps have been done
// whatever happens here, so a failure is only a warning.
func (s *Sequence) Finish(ctx context.Context, reporting protocol.Reporting) *render.Report {
	if reporting.Quiet || s.tab.call.Step.Quiet || s.Interrupted() {
		return &s.Report
	}
	last, err := s.tab.Observe(ctx, reporting)
	if err == nil {
		// After a refused step, the page counts the earlier steps' changes as late ones.
		last.Diff, last.Late = append(last.Late, last.Diff...), nil
	}
	if err == nil && s.Report.Navigated && len(last.Tree) == 0 {
		s.Add(last)
		last, err = s.tab.Snapshot(ctx, protocol.SnapshotRequest{})
	}
	if err != nil {
		s.Report.Warnings = append(s.Report.Warnings, "the page could not be read afterwards. "+err.Error())
	} else {
		s.Add(last)
	}
	return &s.Report
}
