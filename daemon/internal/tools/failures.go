package tools

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// failureReportTime keeps a page that does not answer from delaying the error.
const failureReportTime = 2500 * time.Millisecond

// mayBeExplainedByPage is true for a failure whose cause may be a change that the caller has not seen.
func mayBeExplainedByPage(err error) bool {
	switch protocol.CodeOf(err) {
	case protocol.CodeNotFound, protocol.CodeAmbiguous, protocol.CodeGone, protocol.CodeChanged, protocol.CodeHidden,
		protocol.CodeCovered, protocol.CodeDisabled, protocol.CodeNotReached, protocol.CodeTimeout, protocol.CodeScript:
		return true
	default:
		return false
	}
}

// failure words an error, followed by what has happened in the tab since the last reply.
func (d *Deps) failure(ctx context.Context, call dispatch.Call, tab *browser.Tab, err error) dispatch.Result {
	result := dispatch.Failure(err)
	if !mayBeExplainedByPage(err) || call.Step.Quiet || !tab.Owned || tab.URL == browser.Blank {
		return result
	}
	ctx, cancel := context.WithTimeout(ctx, failureReportTime)
	defer cancel()
	report, unread := tab.Observe(ctx, protocol.Reporting{SettleMs: -1})
	if unread != nil {
		return result
	}
	report.Diff, report.Late, report.Compared = append(report.Late, report.Diff...), nil, false
	news := d.reply(result.Text, report)
	news.IsError, news.Outcome.Success = true, false
	news.Outcome.Code, news.Outcome.Errors = result.Outcome.Code, result.Outcome.Errors
	return news
}
