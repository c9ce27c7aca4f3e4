package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/risk"
	"github.com/pillion-mcp/pillion/daemon/internal/task/pageview"
	"github.com/pillion-mcp/pillion/daemon/internal/task/thirdparty"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// exposure is what a call could set off, going by a snapshot and never by the model's description.
type exposure struct {
	page view
	// facts has an entry for each of the call's targets.
	facts []protocol.Outcome
	// names are those of the controls that it could press. With unsure, that is all of the page's.
	names  []string
	unsure bool
	// anything is true for a script, and on a page that cannot be read.
	anything bool
}

// callGuarded stands in for the gate on another server, and gives its result the facts that Pillion's have.
func (r *run) callGuarded(ctx context.Context, o *serverTool, arguments map[string]any) (result dispatch.Result, err error) {
	o.dropUndeclared(arguments)
	var found exposure
	var approval *protocol.ApprovalState
	if found, approval, err = r.approve(ctx, o, arguments); err != nil {
		return dispatch.Failure(protocol.Errorf(protocol.CodeRefused, "It was not done.")), err
	}
	switch {
	case approval != nil && approval.Status != protocol.ApprovalApproved:
		result = dispatch.Failure(protocol.Errorf(protocol.CodeHeld, "It was not done: the approval's status is %s.", approval.Status))
	case o.reads():
		if result, err = r.call(ctx, o, arguments); o == r.snapshotTool && !result.IsError {
			r.notePageState(thirdparty.Parse(result.Text), result.Outcome)
		}
	default:
		if result, err = r.call(ctx, o, arguments); err == nil && r.snapshotTool != nil {
			err = r.showPage(ctx, &result)
		}
	}
	result.Outcome.Approval = cmp.Or(approval, result.Outcome.Approval)
	if result.Outcome.Element == nil && result.Outcome.Steps == nil {
		result.Outcome.Steps = found.facts
	}
	return result, err
}

// showPage adds a snapshot to an action's reply. Other servers send none, or write it to a file.
func (r *run) showPage(ctx context.Context, result *dispatch.Result) error {
	after, err := r.readPage(ctx)
	if !after.result.IsError {
		if len(thirdparty.Parse(result.Text).Nodes) < 2 {
			result.Text += "\n\n" + after.result.Text
		}
		r.notePageState(after.Page, result.Outcome)
	}
	return err
}

func (r *run) notePageState(page pageview.Page, outcome *protocol.Outcome) {
	r.seen = page
	r.record.Hide(page.Secrets()...)
	outcome.URL, outcome.Title, outcome.NeedsUser = cmp.Or(outcome.URL, page.URL), cmp.Or(outcome.Title, page.Title), page.Need()
}

// approve asks the user about a call if it must. An answer covers the page that they were shown, so
// they are asked again if the call would reach something else by then.
func (r *run) approve(ctx context.Context, o *serverTool, arguments map[string]any) (found exposure, approval *protocol.ApprovalState, err error) {
	if !givesInput(o, arguments) && !slices.ContainsFunc(r.Recipe.Checkpoints, func(c config.Condition) bool { return c.Tool != "" }) {
		return r.exposureOn(view{Page: r.seen}, o, arguments), nil, nil
	}
	for {
		if id := arguments[o.pageArgument()]; id != nil {
			r.page = id
		}
		now, err := r.readPage(ctx)
		if err != nil {
			return found, nil, err
		}
		before := found
		found = r.exposureOn(now, o, arguments)
		why := r.objection(found, o, arguments)
		if why == "" || (approval != nil && before.page.URL == now.URL && slices.Equal(before.names, found.names)) {
			return found, approval, nil
		}
		step, _ := trajectory.Describe(trajectory.KindAction, o.Name, arguments, dispatch.Result{Outcome: &protocol.Outcome{Steps: found.facts}})
		question := control.Question{Kind: protocol.AskApproval, Action: strings.Join(step.Actions, "; "), Reason: why, URL: now.URL}
		if approval, err = r.ask(ctx, question); err != nil || approval.Status != protocol.ApprovalApproved {
			return found, approval, err
		}
	}
}

// givesInput is false for reading and navigating, which only a checkpoint that names the tool holds.
func givesInput(o *serverTool, arguments map[string]any) bool {
	address := strings.ToLower(strings.TrimSpace(fmt.Sprint(arguments["url"])))
	if o.runsCode() || arguments["initScript"] != nil || strings.HasPrefix(address, "javascript:") {
		return true
	}
	dismisses := o.named("dialog") && (arguments["accept"] == false || arguments["action"] == "dismiss")
	return !o.reads() && !o.navigates() && !dismisses && !o.named("hover", "scroll", "wait", "resize", "emulate", "extract", "tab", "page", "close")
}

func (r *run) exposureOn(page view, o *serverTool, arguments map[string]any) exposure {
	found := exposure{page: page, anything: o.runsCode() || o.navigates() || page.result.IsError || len(page.Nodes) == 0}
	targets := trajectory.Targets(o.Name, arguments)
	// A server that is given both may go by the point, and not by the element.
	known := len(targets) > 0 && arguments["coordinate_x"] == nil && arguments["x"] == nil
	for _, target := range targets {
		element, names, isThere := page.Element(target.String())
		// A server may still honour a ref that the model saw earlier.
		_, formerNames, _ := r.seen.Element(target.String())
		found.names = slices.Concat(found.names, names, formerNames)
		var facts protocol.Outcome
		if known = known && isThere; isThere {
			facts = protocol.Outcome{Element: &element, Sensitive: pageview.Sensitive(element.Name)}
		}
		found.facts = append(found.facts, facts)
	}
	key := strings.ToLower(fmt.Sprint(arguments["key"], arguments["submitKey"]))
	enters := arguments["submit"] == true || strings.Contains(key, "enter") || strings.Contains(key, "space") || arguments["key"] == " " ||
		strings.Contains(fmt.Sprint(arguments["text"]), "\n")
	onlyTypes := trajectory.Types(o.Name) || arguments["key"] != nil
	if found.unsure = enters || (!known && !onlyTypes); found.unsure {
		found.names = append(found.names, page.Subject().Element...)
	}
	return found
}

// objection says why the user must be asked about a call, or returns "".
func (r *run) objection(found exposure, o *serverTool, arguments map[string]any) string {
	subject := found.page.Subject()
	if subject.Tool = o.Name; arguments["url"] != nil {
		subject.URL = fmt.Sprint(arguments["url"])
	}
	input := givesInput(o, arguments)
	holdsRisky := input && (r.HoldRisky || r.DryRun)
	if input && found.anything && (holdsRisky || len(r.Recipe.Checkpoints) > 0) {
		return "Pillion cannot tell what this would press."
	}
	// The empty name stands for the call itself, which a checkpoint with no element holds.
	for _, name := range append([]string{""}, found.names...) {
		subject.Element = []string{name}
		var why string
		switch {
		case slices.ContainsFunc(r.Recipe.Checkpoints, func(c config.Condition) bool { return (input || c.Tool != "") && c.Holds(subject) }):
			why = "is a checkpoint, which always needs your approval."
		case holdsRisky && (found.unsure || !trajectory.Types(o.Name)) && risk.OfName(name) != risk.None:
			why = "looks hard to undo."
		default:
			continue
		}
		if found.unsure && name != "" {
			return fmt.Sprintf("Pillion cannot tell what this would press. It may be %s, and that %s", render.Quote(name), why)
		}
		return "This action " + why
	}
	return ""
}
