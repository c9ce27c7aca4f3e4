package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
)

const (
	// A model is warned, and then stopped, when a step and its result come round this often within repeatWindow turns.
	repeatWarning, repeatLimit, repeatWindow = 3, 5, 20
	silenceLimit                             = 3
)

// conversation is the model's side of a run.
type conversation struct {
	*run
	available toolbox
	chat      llm.Chat
	// fresh is true until the chat has had an answer.
	fresh    bool
	silences int
	recent   []string
	// doubt says why the last claim of success did not count.
	doubt string
}

// converse lets the model work until the run ends.
func (r *run) converse(ctx context.Context, page string) error {
	c := &conversation{run: r, available: toolbox{tools: slices.Concat(r.tools, ownTools(r.handoverTool == nil))}}
	input := c.begin(page)
	for r.record.Result.Turns < r.MaxTurns {
		reply, err := c.send(ctx, input)
		if err != nil {
			return err
		}
		if input, err = c.takeTurn(ctx, reply); err != nil {
			return err
		}
	}
	return c.giveUp(trajectory.MaxTurns, fmt.Sprintf("The task was not done after %s. Raise --max-turns if it needs more.", render.Count(r.MaxTurns, "turn")))
}

func (c *conversation) giveUp(reason trajectory.Reason, message string) error {
	if c.doubt != "" {
		return end(trajectory.Unverified, "The model claimed success, but %s.", c.doubt)
	}
	return end(reason, "%s", message)
}

func (c *conversation) begin(page string) llm.Input {
	var tools []llm.Tool
	for _, o := range c.available.tools {
		tools = append(tools, o.forModel())
	}
	c.chat, c.fresh = c.Model.Start(systemPrompt, tools), true
	return llm.Input{Text: c.briefing(page)}
}

// send gets the model's next turn. A full context starts a new conversation, because trimming the old
// one would void its cache and its signed thinking.
func (c *conversation) send(ctx context.Context, input llm.Input) (llm.Reply, error) {
	reply, err := c.chat.Send(ctx, input)
	c.record.Result.Metadata.Tokens.Add(reply.Usage)
	if !errors.Is(err, llm.ErrContextFull) {
		c.fresh = false
		return reply, err
	}
	if c.fresh {
		return reply, errors.New("the tools and the page alone do not fit in the model's context; use a model with a larger one")
	}
	now, err := c.readPage(ctx)
	if err != nil {
		return reply, err
	}
	return c.send(ctx, c.begin(c.record.Scrub(now.result.Text)))
}

// takeTurn acts on a reply, and returns what the model is told next.
func (c *conversation) takeTurn(ctx context.Context, reply llm.Reply) (next llm.Input, err error) {
	record := &c.record.Result
	record.Turns++
	record.Thoughts, c.thought = append(record.Thoughts, reply.Text), reply.Text
	if reply.Refused {
		return next, end(trajectory.Failed, "The model declined the task. %s", reply.Text)
	}
	for _, call := range reply.Calls {
		next.Answers = append(next.Answers, llm.Answer{Call: call, IsError: true, Text: "Not run. Call one tool a turn, and keep the reply short."})
	}
	if len(reply.Calls) == 0 || reply.Cut {
		next.Text, err = c.nudge(ctx, reply.Cut)
		return next, err
	}
	c.silences = 0
	result, err := c.dispatch(ctx, reply.Calls[0].Name, reply.Calls[0].Arguments)
	if err != nil {
		return next, err
	}
	next.Answers[0].Text, next.Answers[0].IsError = cmp.Or(render.Clip(result.Text, dispatch.MaxReplyChars), "Done."), result.IsError
	for _, image := range result.Images {
		next.Images = append(next.Images, llm.Image(image))
	}
	switch repeats := c.repeats(); {
	case repeats >= repeatLimit:
		err = c.giveUp(trajectory.Stuck, "The model kept repeating a step that changed nothing.")
	case repeats >= repeatWarning:
		next.Text = "You keep making this step with the same result. Try another way, or end with complete_task."
	case record.Turns == c.MaxTurns-1:
		next.Text = "The next turn is your last."
	}
	return next, err
}

func (c *conversation) nudge(ctx context.Context, cut bool) (string, error) {
	advice := "Call exactly one tool now. If the task is done or cannot be done, call complete_task."
	verdict := "The model called no tool in three turns. Check that it can call tools."
	if cut {
		advice = "Your reply was cut off at its length limit, so think and write less. " + advice
		verdict = "The model finished no tool call in three turns, and its reply reached the length limit. Split the task, or use a model that thinks less."
	}
	if _, err := c.note("(no tool call)", "", true); err != nil {
		return "", err
	}
	if c.silences++; c.silences >= silenceLimit {
		return "", c.giveUp(trajectory.Stuck, verdict)
	}
	news, err := c.handOverIfNeeded(ctx)
	return strings.TrimSpace(news + "\n" + advice), err
}

// repeats counts how often the last step has come round with the same result. Refs and file names change
// each time, so they do not count.
func (c *conversation) repeats() (count int) {
	steps := c.record.Result.Steps
	last := steps[len(steps)-1]
	mark := regexp.MustCompile(`\[(ref|cursor)=\w+\]|uid=\w+|\be\d+\b|\d{4}-\d\d-\d\dT[\w-]+`).ReplaceAllString(fmt.Sprint(last.Actions, last.Elements, last.URL, last.Outcome), "")
	c.recent = append(c.recent[max(0, len(c.recent)-repeatWindow+1):], mark)
	for _, earlier := range c.recent {
		if earlier == mark {
			count++
		}
	}
	return count
}

// dispatch checks a call and carries it out.
func (c *conversation) dispatch(ctx context.Context, name string, raw json.RawMessage) (dispatch.Result, error) {
	refuse := func(format string, args ...any) (dispatch.Result, error) {
		return c.note(render.Line(render.Clip(name, 80)), fmt.Sprintf(format, args...), true)
	}
	o := c.available.lookUp(name)
	if o == nil {
		return refuse("There is no tool named %.80q. Use one of those listed.", name)
	}
	arguments := map[string]any{}
	if text := strings.TrimSpace(string(raw)); text != "" && text != "null" && json.Unmarshal(raw, &arguments) != nil {
		return refuse("The arguments of %s must be a JSON object.", name)
	}
	if err := o.check(arguments); err != nil {
		return refuse("Bad arguments for %s: %v.", name, err)
	}
	if o == c.handoverTool || o.Name == handoverTool {
		return c.handOver(ctx, fmt.Sprint(arguments["reason"]))
	}
	if steps, ok := arguments["steps"].([]any); ok && o.named("batch") {
		return c.unroll(ctx, steps, arguments["tab"])
	}
	return c.callAfterHandover(ctx, o, arguments)
}

// callAfterHandover first hands over if the page waits for the user and the model carries on regardless. The model
// may leave such a page, or fill in a login that the task gave it.
func (c *conversation) callAfterHandover(ctx context.Context, o *serverTool, arguments map[string]any) (result dispatch.Result, err error) {
	var news string
	if copes := o.navigates() || (trajectory.Types(o.Name) && c.need.kind != "captcha"); !copes {
		if news, err = c.handOverIfNeeded(ctx); err != nil {
			return result, err
		}
	}
	switch {
	case o.Name == completeTool && news != "" && arguments["status"] != "success":
		return dispatch.Result{Text: news + "\nThe task is still open. Go on from here."}, nil
	case o.Name == completeTool:
		result, err = c.claim(ctx, arguments["status"] == "success", fmt.Sprint(arguments["reason"]))
	case o.Name == approvalTool:
		result, err = c.requestApproval(ctx, arguments)
	default:
		result, err = c.perform(ctx, kindOf(o, arguments), o, arguments)
	}
	if news != "" {
		result.Text = news + "\n\nThen your call was made:\n" + result.Text
	}
	return result, err
}

// unroll makes a batch's steps one by one. Each then has its own record, and a held one is repeated alone.
func (c *conversation) unroll(ctx context.Context, steps []any, tab any) (all dispatch.Result, err error) {
	for i, step := range steps {
		fields, _ := step.(map[string]any)
		name := fmt.Sprint(fields["tool"])
		given, _ := fields["arguments"].(map[string]any)
		arguments := trajectory.CloneArguments(given)
		if o := c.available.lookUp(name); o != nil && o.takes("tab") && (arguments["tab"] == nil || arguments["tab"] == "" || arguments["tab"] == 0.0) {
			arguments["tab"] = tab
		}
		raw, _ := json.Marshal(arguments)
		var result dispatch.Result
		result, err = c.dispatch(ctx, name, raw)
		all.Text += fmt.Sprintf("Step %d of %d: %s\n", i+1, len(steps), result.Text)
		all.Images = append(all.Images, result.Images...)
		if all.IsError = result.IsError; err != nil || all.IsError {
			break
		}
	}
	if len(steps) == 0 {
		return c.note("(empty batch)", "A batch needs at least one step.", true)
	}
	return all, err
}

// claim handles complete_task. A claim of success that fails verification is sent back to the model.
func (c *conversation) claim(ctx context.Context, success bool, reason string) (dispatch.Result, error) {
	if !success {
		_, err := c.note("complete_task: failed", reason, false)
		return dispatch.Result{}, errors.Join(err, end(trajectory.Failed, "%s", reason))
	}
	proof, err := c.verify(ctx, "complete_task: success")
	if err != nil || proof.doubt == "" {
		return dispatch.Result{}, cmp.Or(err, end(trajectory.Completed, "%s", reason))
	}
	c.doubt = proof.doubt
	text := fmt.Sprintf("Not accepted: %s. Go on with the task, or report failure.\n%s", proof.doubt, render.Clip(proof.page, 12_000))
	return dispatch.Result{Text: text, IsError: true}, nil
}
