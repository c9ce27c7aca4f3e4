package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
)

// divergence says why a recorded step cannot be repeated on the page as it is.
type divergence struct{ error }

func diverged(format string, args ...any) error { return divergence{fmt.Errorf(format, args...)} }

// replayer repeats a recorded run.
type replayer struct {
	*run
	// tabs maps the recorded run's tab ids to this one's.
	tabs map[int]int
	// handover is the reason of a recorded handover. It is repeated only if the next step needs it.
	handover string
}

func (r *run) replay(ctx context.Context) error {
	p := &replayer{run: r, tabs: map[int]int{}}
	for number, step := range r.Replay.Steps {
		err := p.repeat(ctx, step)
		if why, hasDiverged := errors.AsType[divergence](err); hasDiverged {
			return p.stopOrHandToModel(ctx, fmt.Sprintf("step %d (%s): %v", number, strings.Join(step.Actions, "; "), why))
		}
		if err != nil {
			return err
		}
	}
	proof, err := r.verify(ctx, "check the end")
	then, now := r.Replay.Metadata, r.record.Result.Metadata
	// The same job ends on another record each time, whose id or date is in the address.
	isAlike, _ := regexp.MatchString(routine.EndingPattern(then.FinalURL, r.RecordedValues), now.FinalURL)
	if len(r.Recipe.Success) == 0 && now.FinalTitle != then.FinalTitle && pathOf(now.FinalURL) != pathOf(then.FinalURL) && !isAlike && then.FinalURL != "" {
		proof.doubt = fmt.Sprintf("it ended on %s and the recorded run on %s", now.FinalURL, then.FinalURL)
	}
	if err == nil && proof.doubt != "" {
		err = end(trajectory.Unverified, "Every step was repeated, but %s.", proof.doubt)
	}
	return cmp.Or(err, end(trajectory.Completed, "Repeated %s with no model.", render.Count(len(r.record.Result.ActionHistory), "action")))
}

func pathOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Path
	}
	return address
}

func (p *replayer) stopOrHandToModel(ctx context.Context, where string) error {
	if _, err := p.note("replay stopped", "At "+where+".", true); err != nil {
		return err
	}
	if p.Model == nil {
		return end(trajectory.Failed, "The replay stopped at %s. Pass --model to let a model go on from there.", where)
	}
	now, err := p.readPage(ctx)
	if err != nil {
		return err
	}
	return p.converse(ctx, p.record.Scrub(now.result.Text))
}

func (p *replayer) repeat(ctx context.Context, step trajectory.Step) error {
	o := p.lookUp(step.Tool)
	if o == nil && p.Foreign == "" && step.Kind == trajectory.KindAction {
		// Scripts use tools that Pillion does not list. The daemon refuses a name that it lacks.
		o = newServerTool(dispatch.Tool{Name: step.Tool})
	}
	switch {
	case step.Failed:
		return nil
	case step.Kind == trajectory.KindStart:
		p.matchTabs(step)
		return nil
	case step.Kind == trajectory.KindHandover:
		p.handover = fmt.Sprint(step.Arguments["reason"])
		return nil
	case step.Kind == trajectory.KindApproval:
		_, err := p.requestApproval(ctx, step.Arguments)
		return err
	case step.Kind != trajectory.KindAction && (o == nil || !o.hasLastingEffect(step.Arguments)):
		return nil
	case o == nil:
		return diverged("this browser server has no tool %s; pass the --server that the run used", step.Tool)
	}
	arguments, err := p.fit(ctx, o, step)
	if err != nil {
		return err
	}
	result, err := p.perform(ctx, step.Kind, o, arguments)
	if err == nil && result.IsError {
		return diverged("%s", strings.TrimSuffix(render.Line(render.Clip(result.Text, 300)), "."))
	}
	p.handover = ""
	p.matchTabs(step)
	return err
}

func (p *replayer) matchTabs(recorded trajectory.Step) {
	if steps := p.record.Result.Steps; len(steps) > 0 {
		now := steps[len(steps)-1].Tabs
		for i := range min(len(now), len(recorded.Tabs)) {
			p.tabs[recorded.Tabs[i]] = now[i]
		}
	}
}

// fit returns a step's arguments for the page as it is. If they do not fit, the user may have to sign in first.
func (p *replayer) fit(ctx context.Context, o *serverTool, step trajectory.Step) (map[string]any, error) {
	for {
		arguments, err := p.translate(ctx, o, step)
		if _, hasDiverged := errors.AsType[divergence](err); !hasDiverged {
			return arguments, err
		}
		switch {
		case p.userIsNeeded():
			_, err = p.handOverIfNeeded(ctx)
		case p.handover != "" && !p.Unattended:
			_, err = p.handOver(ctx, p.handover)
		default:
			return nil, err
		}
		if p.handover = ""; err != nil {
			return nil, err
		}
	}
}

func (p *replayer) translate(ctx context.Context, o *serverTool, step trajectory.Step) (map[string]any, error) {
	if strings.Contains(fmt.Sprint(step.Arguments), trajectory.Masked) {
		return nil, diverged("what was typed is masked in the record; use {{secret:NAME}} in a task that is to be replayed")
	}
	arguments := trajectory.CloneArguments(step.Arguments)
	for _, name := range []string{"tab", "index"} {
		if id, given := arguments[name].(float64); given && p.Foreign == "" && (name == "tab" || o.named("tabs")) {
			if p.tabs[int(id)] == 0 {
				return nil, diverged("it used a tab that the run did not open")
			}
			arguments[name] = p.tabs[int(id)]
		}
	}
	if address, given := arguments["url"].(string); given {
		arguments["url"] = rebase(address, p.Replay.Recipe.URL, p.Recipe.URL)
	}
	p.tab = arguments["tab"]
	for i, target := range trajectory.Targets(step.Tool, arguments) {
		if i >= len(step.Elements) || step.Elements[i].Role == "" {
			return nil, diverged("the record does not say which element %q was", target)
		}
		ref, err := p.locate(ctx, step.Elements[i])
		if err != nil {
			return nil, err
		}
		if _, isIndex := target.In[target.Key].(float64); isIndex {
			target.In[target.Key] = json.Number(ref)
		} else {
			target.In[target.Key] = ref
		}
	}
	return trajectory.CloneArguments(arguments), nil
}

// rebase moves an address to the site of a new start page, if it was on the site of the recorded one.
func rebase(address, recordedStart, start string) string {
	parsed, err := url.Parse(address)
	from, fromErr := url.Parse(recordedStart)
	to, toErr := url.Parse(start)
	if errors.Join(err, fromErr, toErr) != nil || parsed.Host == "" || parsed.Host != from.Host || to.Host == "" {
		return address
	}
	parsed.Scheme, parsed.Host = to.Scheme, to.Host
	return parsed.String()
}

// Replayable reports why a record cannot be repeated.
func Replayable(record trajectory.Result) error {
	if !record.Success {
		return fmt.Errorf("that run ended as %s, and only a successful one can be replayed", record.Reason)
	}
	if record.Recipe.URL == "" && !slices.ContainsFunc(record.Steps, func(step trajectory.Step) bool { return step.Kind == trajectory.KindAction }) {
		return errors.New("that run made no action, so there is nothing to replay")
	}
	return record.Recipe.Check()
}
