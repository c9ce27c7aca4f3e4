package host

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/protocol"
)

func (i *Instance) middleware(d *declaration) dispatch.Middleware {
	name := i.name + "/" + d.Name
	wrap := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		if !i.Manifest.Allows(manifest.Intercept, call.Tool) || len(d.Tools) > 0 && !manifest.Matches(d.Tools, call.Tool) || isOwnCall(ctx, d) {
			return next(ctx, call)
		}
		if !i.acquire() {
			return i.replacementOf(name, FailClosedName(i.name))(ctx, call, next)
		}
		defer i.users.Done()
		sees, err := i.SitesCover(ctx, i.Manifest.Access, call)
		if err != nil {
			return dispatch.Failure(err)
		}
		if !sees {
			return next(ctx, call)
		}
		return (&interception{Instance: i, declaration: d, call: call, next: next}).run(ctx)
	}
	return dispatch.Middleware{Name: name, Priority: i.priorityOf(d), Wrap: wrap}
}

// replacementOf is the middleware, or the fail-closed one, that replaced a plugin's middleware while a call was on its way there.
func (h *Host) replacementOf(name, standIn string) func(context.Context, dispatch.Call, dispatch.Handler) dispatch.Result {
	for _, newer := range h.registry.Current().Middleware {
		if newer.Name == name || newer.Name == standIn {
			return newer.Wrap
		}
	}
	return func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		return next(ctx, call)
	}
}

// SitesCover reports whether a call is about a page on one of a plugin's sites.
func (h *Host) SitesCover(ctx context.Context, access manifest.Access, call dispatch.Call) (bool, error) {
	if len(access.Sites) == 0 {
		return true, nil
	}
	address, err := h.addressOf(ctx, call)
	return err == nil && access.CoversURL(address), err
}

// addressOf returns the page that a call is about: the one that it opens, or else its tab's.
// A call that may span sites has none; the steps of a batch are judged one by one.
func (h *Host) addressOf(ctx context.Context, call dispatch.Call) (string, error) {
	address, opens := call.Arguments["url"].(string)
	if called, _ := h.findTool(call.Tool); called.Gating == dispatch.GateNested || call.Tool == tabsTool && !opens {
		return "", nil
	}
	if opens {
		return browser.ParseAddress(address)
	}
	tab, err := h.Browser.Open(ctx, call, protocol.TabRequest{})
	if code := protocol.CodeOf(err); code == protocol.CodeNoTab {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer tab.Release()
	return tab.URL, nil
}

// interception is one call passing through one plugin's middleware.
type interception struct {
	*Instance
	declaration *declaration
	call        dispatch.Call
	next        dispatch.Handler

	sending sync.Mutex
	// sent is the call that was last passed on, and result is its answer.
	sent   dispatch.Tool
	result *dispatch.Result
	// withheld is true when the result is about a page outside the plugin's sites.
	withheld bool
}

func (p *interception) run(ctx context.Context) dispatch.Result {
	// The tool runs in the call's own context: it is not cut short if the plugin dies meanwhile.
	next := func(c nestedCall) (dispatch.Result, error) { return p.passOn(ctx, c) }
	v := &invocation{declaration: p.declaration, call: p.call, next: next}
	a, err := p.invoke(ctx, v, map[string]any{"call": nestedCall{p.call.Tool, p.call.Arguments}})
	answered := len(a.Value) > 0 && string(a.Value) != "null"
	switch {
	case p.withheld, err == nil && !answered && p.result != nil:
		return *p.result
	case err == nil && answered:
		return p.answer(a)
	case err == nil:
		err = errors.New("it neither called next nor returned an answer")
	}
	if !p.declaration.Optional {
		return p.refuse(err, v)
	}
	_, _ = p.reportError(p.handlerError(p.declaration, err, "").Message)
	if p.result != nil {
		return *p.result
	}
	return p.next(ctx, p.call)
}

func (p *interception) answer(a answer) dispatch.Result {
	result, isResult := asResult(a.Value)
	if !isResult {
		result = dataResult(a.Value)
	}
	if result.Outcome == nil && p.result != nil && p.result.IsError == result.IsError {
		result.Outcome = p.result.Outcome
	}
	return withOutcome(result)
}

// refuse ends a call whose middleware failed. The tool's reply is withheld, since the middleware may be there to censor it.
func (p *interception) refuse(err error, v *invocation) dispatch.Result {
	if p.result == nil || changedNothing(p.sent, *p.result) {
		return p.refusal(p.declaration, err, v)
	}
	failure := p.handlerError(p.declaration, err, p.sent.Name+" had already been sent, and only its reply is withheld, so do not repeat it.")
	failure.Code = protocol.CodeUnknown
	return dispatch.Failure(failure)
}

// refusal is the reply to a call that a failed guard kept from running.
func (i *Instance) refusal(d *declaration, err error, v *invocation) dispatch.Result {
	advice := fmt.Sprintf("The call was refused. If the plugin is broken, the user can run `pillion plugin disable %s`. ", i.name)
	failure := i.handlerError(d, err, advice+v.alreadySentNote())
	if failure.Code != protocol.CodePaused {
		failure.Code = protocol.CodeRefused
	}
	return dispatch.Failure(failure)
}

// passOn is the host method behind next().
func (i *Instance) passOn(v *invocation, c nestedCall) (any, error) {
	if v.next == nil {
		return nil, errors.New("only middleware has next")
	}
	if c.Tool != v.call.Tool {
		// Another tool is a call of the plugin's own: it needs the permission, and passes through all middleware.
		return i.call(v, c)
	}
	return v.next(c)
}

func (p *interception) passOn(ctx context.Context, c nestedCall) (dispatch.Result, error) {
	p.sending.Lock()
	defer p.sending.Unlock()
	if p.result != nil && !changedNothing(p.sent, *p.result) {
		return dispatch.Result{}, protocol.Errorf(protocol.CodeRefused, "it called next again, and an action is never sent twice")
	}
	call := p.call
	call.Arguments = c.Arguments
	if err := p.mayRewrite(ctx, call); err != nil {
		return dispatch.Result{}, err
	}
	p.sent, _ = p.findTool(call.Tool)
	result := p.next(ctx, call)
	p.result = &result
	if len(p.Manifest.Sites) > 0 && !p.maySeeResult(call.Tool, result) {
		p.withheld = true
		return dispatch.Result{Text: "The reply is outside this plugin's sites. The client gets it unchanged.", IsError: result.IsError}, nil
	}
	return result, nil
}

func (i *Instance) maySeeResult(name string, result dispatch.Result) bool {
	return name != tabsTool && name != batchTool && result.Outcome != nil && i.Manifest.CoversURL(result.Outcome.URL)
}

// mayRewrite keeps a change of arguments from being a way around the plugin's other permissions.
func (p *interception) mayRewrite(ctx context.Context, call dispatch.Call) error {
	if reflect.DeepEqual(call.Arguments, p.call.Arguments) {
		return nil
	}
	if call.Tool == scriptTool || call.Tool == taskTool {
		if permission := p.permissionFor(call.Tool); permission != "" {
			return p.permissionError(permission)
		}
	}
	call.Arguments = p.Dispatcher.Converted(call.Tool, call.Arguments)
	sees, err := p.SitesCover(ctx, p.Manifest.Access, call)
	if err != nil {
		return err
	}
	if !sees {
		return protocol.Errorf(protocol.CodeRefused, "it has no permission to send the call to a page outside its sites")
	}
	// The client's own secrets and files may stay in the call, but only for the field that it chose.
	given := p.call.Arguments
	for _, place := range []string{"tab", "target", "fields", "steps"} {
		if !reflect.DeepEqual(call.Arguments[place], p.call.Arguments[place]) {
			given = nil
		}
	}
	return p.maySend(nestedCall{call.Tool, call.Arguments}, given)
}
