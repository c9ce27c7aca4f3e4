package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

var requests = map[string]string{
	"login": "Sign in", "code": "Enter the verification code", "captcha": "Solve the CAPTCHA",
	"passkey": "Use your passkey", "permission": "Answer the browser's prompt", "http_auth": "Sign in",
}

// need follows what the page wants from the user.
type need struct {
	kind, url string
	// met is true once the user has been asked about this page, or the task has filled it in itself.
	met bool
}

func (n *need) observe(o *serverTool, result dispatch.Result) {
	switch outcome := result.Outcome; {
	case outcome.URL != "" && outcome.URL != n.url, outcome.Navigated, outcome.NeedsUser != "" && outcome.NeedsUser != n.kind:
		*n = need{kind: outcome.NeedsUser, url: outcome.URL}
	case trajectory.Types(o.Name) && !result.IsError:
		n.met = true
	}
}

func (r *run) userIsNeeded() bool { return r.need.kind != "" && !r.need.met && !r.Unattended }

// handOverIfNeeded hands over for as long as the page asks for something new, such as a code after a login.
// It returns what the model must know, or "".
func (r *run) handOverIfNeeded(ctx context.Context) (news string, err error) {
	for err == nil && r.userIsNeeded() {
		var result dispatch.Result
		result, err = r.handOver(ctx, cmp.Or(requests[r.need.kind], "Do what the page asks")+", so that the task can go on.")
		news = result.Text
	}
	return news, err
}

// handOver gives the tab to the user, and returns the page as they left it.
func (r *run) handOver(ctx context.Context, reason string) (dispatch.Result, error) {
	if r.Unattended {
		return dispatch.Result{}, end(trajectory.Failed, "The task needs you (%s), but its browser has no window. Run it on a desktop, without --headless.", reason)
	}
	started, asked := time.Now(), r.need
	result, err := r.waitForUser(ctx, reason)
	if err = cmp.Or(err, stopsRun(result)); err == nil && !result.IsError {
		var now view
		now, err = r.readPage(ctx)
		result.Text = "The user had the tab and is done. This is the page now.\n" + now.result.Text
		result.Outcome.URL, result.Outcome.Title = now.URL, now.Title
		if r.Foreign != "" {
			r.notePageState(now.Page, now.result.Outcome)
			result.Text = r.record.Scrub(result.Text)
		}
		r.need = need{kind: now.result.Outcome.NeedsUser, url: now.URL}
	}
	r.need.met = r.need.kind == asked.kind && r.need.url == asked.url
	return result, errors.Join(r.addQuestionStep(ctx, trajectory.KindHandover, map[string]any{"reason": reason}, result, started), err)
}

func (r *run) waitForUser(ctx context.Context, reason string) (dispatch.Result, error) {
	if r.handoverTool != nil {
		return r.use(ctx, r.handoverTool, map[string]any{"reason": reason})
	}
	return r.askAsResult(ctx, control.Question{Kind: protocol.AskHandover, Action: reason})
}

// requestApproval is the model's own question.
func (r *run) requestApproval(ctx context.Context, arguments map[string]any) (dispatch.Result, error) {
	started := time.Now()
	result, err := r.askAsResult(ctx, control.Question{
		Kind: protocol.AskApproval, Action: fmt.Sprint(arguments["action"]), Reason: fmt.Sprint("The model asks: ", arguments["reason"]),
	})
	return result, errors.Join(r.addQuestionStep(ctx, trajectory.KindApproval, arguments, result, started), cmp.Or(err, stopsRun(result)))
}

func (r *run) askAsResult(ctx context.Context, question control.Question) (dispatch.Result, error) {
	state, err := r.ask(ctx, question)
	if err != nil {
		return dispatch.Failure(errors.New("no answer came")), err
	}
	result := dispatch.Result{Text: "The user approved. Go on.", Outcome: &protocol.Outcome{Approval: state}}
	if state.Status != protocol.ApprovalApproved {
		result.Text, result.IsError = fmt.Sprintf("The approval's status is %s.", state.Status), true
	}
	return result, nil
}

// ask shows the user a question with the page and its picture. A dry run asks for no approval.
func (r *run) ask(ctx context.Context, question control.Question) (*protocol.ApprovalState, error) {
	question.Action, question.Reason = r.record.Scrub(question.Action), r.record.Scrub(question.Reason)
	state := &protocol.ApprovalState{Status: protocol.ApprovalDryRun, Action: question.Action}
	if r.DryRun && question.Kind == protocol.AskApproval {
		return state, nil
	}
	question.URL, question.Screenshot = r.record.Scrub(cmp.Or(question.URL, r.record.Result.Metadata.FinalURL)), r.picture(ctx)
	var err error
	state.Status, err = r.Ask(ctx, question)
	return state, err
}

func (r *run) addQuestionStep(ctx context.Context, kind trajectory.Kind, arguments map[string]any, result dispatch.Result, started time.Time) error {
	step, _ := trajectory.Describe(kind, string(kind), arguments, result)
	step.DurationMs = time.Since(started).Milliseconds()
	return r.addStep(step, r.picture(ctx))
}
