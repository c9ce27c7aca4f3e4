package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch/middleware"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxRetries         = 5
	firstRetryPause    = 100 * time.Millisecond
	cachedReplies      = 64
	maxDefinitionBytes = 32 << 10
)

// toolOptions are the parts of a declaration that only tools and actions have.
type toolOptions struct {
	Description  string
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
	ReadOnly     bool
	Retries      int
	Cache        struct{ TTL milliseconds }
	RateLimit    struct {
		Calls int
		Per   milliseconds
	}
	output *dispatch.Schema
}

func (d *declaration) checkTool() (err error) {
	switch {
	case strings.TrimSpace(d.Description) == "":
		return errors.New("give it a description, which is how a model knows when to use it")
	case len(d.Description)+len(d.InputSchema)+len(d.OutputSchema) > maxDefinitionBytes:
		return fmt.Errorf("its description and schemas are over the limit of %d KiB", maxDefinitionBytes>>10)
	case d.Retries < 0 || d.Retries > maxRetries:
		return fmt.Errorf("retries must be between 0 and %d", maxRetries)
	case !d.ReadOnly && (d.Retries > 0 || d.Cache.TTL > 0):
		return errors.New("retries and cache need readOnly: true, because an action must happen once for each call")
	}
	if d.InputSchema, err = inputSchema(d); err != nil {
		return errors.New("inputSchema: " + manifest.SchemaError(err))
	}
	if d.OutputSchema != nil {
		if d.output, err = dispatch.CompileSchema(d.OutputSchema); err != nil {
			return errors.New("outputSchema: " + manifest.SchemaError(err))
		}
	}
	return nil
}

// inputSchema completes a declared schema. Clients reject a whole tool list over one that is not an object's.
func inputSchema(d *declaration) (json.RawMessage, error) {
	schema := map[string]any{"type": "object"}
	if d.InputSchema != nil && json.Unmarshal(d.InputSchema, &schema) != nil || schema["type"] != "object" {
		return nil, errors.New(`it must be a JSON Schema with type: "object"`)
	}
	if d.Point == manifest.Actions {
		properties, _ := schema["properties"].(map[string]any)
		properties = withEntry(properties, "target", json.RawMessage(tools.TargetSchema))
		schema["properties"] = withEntry(properties, "tab", map[string]any{"type": "integer"})
		others, _ := schema["required"].([]any)
		required := []any{"target"}
		for _, name := range others {
			if name != "target" {
				required = append(required, name)
			}
		}
		schema["required"] = required
	}
	raw, err := json.Marshal(schema)
	if err == nil {
		_, err = dispatch.CompileSchema(raw)
	}
	return raw, err
}

// toolRunner runs one of a plugin's tools or actions.
type toolRunner struct {
	*Instance
	*declaration
	limiter middleware.Limiter
	memo    middleware.Memo
}

func (i *Instance) tool(d *declaration) dispatch.Tool {
	t := dispatch.Tool{
		Name: d.Name, Description: d.Description, InputSchema: d.InputSchema, OutputSchema: d.OutputSchema,
		Toolset: dispatch.SetPlugins, Gating: dispatch.GateNested, ReadOnly: d.ReadOnly, Destructive: !d.ReadOnly,
		Handler: (&toolRunner{Instance: i, declaration: d}).handle,
	}
	if d.Point == manifest.Actions {
		t.Aliases = tools.TargetAliases()
	}
	return t
}

func (r *toolRunner) handle(ctx context.Context, call dispatch.Call) dispatch.Result {
	if !r.acquire() {
		// The plugin was reloaded while the call was on its way here.
		if newer, found := r.findTool(call.Tool); found {
			return newer.Handler(ctx, call)
		}
		return dispatch.Failure(protocol.Errorf(protocol.CodeNotFound, "The plugin %s no longer has %s. List the tools again.", r.name, call.Tool))
	}
	defer r.users.Done()
	r.Metrics.Add("calls", 1)
	manifest.FillDefaults(r.InputSchema, call.Arguments)
	key := middleware.Key(call)
	if result, _, found := r.memo.Get(key); found {
		return result
	}
	if limit := r.RateLimit; limit.Calls > 0 {
		if err := r.limiter.Take(call.Caller.ID, limit.Calls, cmp.Or(limit.Per.duration(), time.Minute)); err != nil {
			return dispatch.Failure(err)
		}
	}
	for attempt := 0; ; attempt++ {
		v := &invocation{declaration: r.declaration, call: call}
		result := r.attempt(ctx, v)
		// What came from a page, or from another tool, may be out of date long before the time is up.
		if !result.IsError && r.Cache.TTL > 0 && v.calls == 0 && r.Point == manifest.Tools {
			r.memo.Put(key, "", result, r.Cache.TTL.duration(), cachedReplies)
		}
		if attempt == r.Retries || !worthRetrying(result) {
			return result
		}
		select {
		case <-time.After(firstRetryPause << attempt):
		case <-ctx.Done():
			return result
		}
	}
}

func worthRetrying(result dispatch.Result) bool {
	if !result.IsError {
		return false
	}
	switch result.Outcome.Code {
	case protocol.CodeRefused, protocol.CodePaused, protocol.CodeHeld, protocol.CodeBadArgument:
		return false
	}
	return true
}

func (r *toolRunner) attempt(ctx context.Context, v *invocation) dispatch.Result {
	input := map[string]any{"args": v.call.Arguments}
	var found dispatch.Result
	if r.Point == manifest.Actions {
		if found = r.resolve(ctx, v.call); found.IsError {
			return found
		}
		input["element"] = found.Outcome.Data
		// A ref belongs to one tab, even if the caller's current one changes meanwhile.
		v.call.Arguments = withEntry(v.call.Arguments, "tab", float64(found.Outcome.Tab))
	}
	a, err := r.invoke(ctx, v, input)
	var result dispatch.Result
	if err == nil {
		result, err = toolResult(a.Value, r.output)
	}
	switch {
	case a.Result != nil:
		result = withOutcome(*a.Result)
		result.IsError, result.Text = true, strings.TrimSpace(result.Text+"\n"+alreadySent(v.effects))
	case err != nil:
		result = dispatch.Failure(r.handlerError(r.declaration, err, v.alreadySentNote()))
	}
	if place := found.Outcome; place != nil {
		result.Outcome.Element = cmp.Or(result.Outcome.Element, place.Element)
		result.Outcome.Tab, result.Outcome.URL = cmp.Or(result.Outcome.Tab, place.Tab), cmp.Or(result.Outcome.URL, place.URL)
	}
	return result
}

// resolve finds an action's element, and leaves the tab again so that the action's own calls can have it.
func (r *toolRunner) resolve(ctx context.Context, call dispatch.Call) dispatch.Result {
	call = r.withSiteLimits(call)
	call.Arguments = map[string]any{"target": call.Arguments["target"], "tab": call.Arguments["tab"]}
	return tools.InTab(r.Deps, protocol.TabRequest{}, func(ctx context.Context, tab *browser.Tab, args struct{ Target string }) (dispatch.Result, error) {
		facts, err := tab.Resolve(ctx, protocol.ResolveRequest{Target: args.Target})
		if err != nil {
			return dispatch.Result{}, err
		}
		return dispatch.Result{Outcome: &protocol.Outcome{Element: &facts.Element, Data: facts}}, nil
	})(ctx, call)
}
