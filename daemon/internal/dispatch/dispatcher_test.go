package dispatch

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
)

type openGuard struct{}

func (openGuard) Before(ctx context.Context, _ Call) (context.Context, context.CancelFunc, error) {
	return ctx, func() {}, nil
}

func (openGuard) After(_ Call, result Result) Result { return result }

func dispatcherWith(t *testing.T, handler Handler, middleware ...Middleware) *Dispatcher {
	t.Helper()
	bus := &Bus{}
	d := New(bus, openGuard{})
	echo := Tool{
		Name: "echo", Toolset: SetAct, Gating: GateNested, Handler: handler, Aliases: map[string]string{"words": "text", "note": ""},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"],"additionalProperties":false}`),
	}
	if err := d.Registry.Set("test", Group{Tools: []Tool{echo}, Middleware: middleware}); err != nil {
		t.Fatal(err)
	}
	return d
}

func echo(_ context.Context, call Call) Result {
	return Result{Text: call.Caller.ID + call.Arguments["text"].(string)}
}

func TestArgumentsAreCheckedAndNamed(t *testing.T) {
	d := dispatcherWith(t, echo)
	var deep any = "x"
	for range MaxArgumentDepth {
		deep = []any{deep}
	}
	for _, c := range []struct {
		arguments map[string]any
		want      string
	}{
		{map[string]any{"words": "hello", "note": 1, "other": nil}, "hello"},
		{nil, "missing property 'text'"},
		{map[string]any{"text": []any{}}, "text: got array, want string"},
		{map[string]any{"text": "", "words": 12, "wait_for_previous": true}, "12"},
		{map[string]any{"text": "", "txet": ""}, "'txet' not allowed. It takes: text."},
		{map[string]any{"text": strings.Repeat("x", MaxArgumentBytes)}, "limit of 1 MiB"},
		{map[string]any{"text": deep}, "limit of 32 levels"},
	} {
		if got := d.Call(t.Context(), Call{Tool: "echo", Arguments: c.arguments}).Text; !strings.Contains(got, c.want) {
			t.Errorf("got %.200q, want %q in it", got, c.want)
		}
	}
}

func TestMiddlewareRunsByPriorityAndCannotChangeTheCaller(t *testing.T) {
	appending := func(priority int, suffix string) Middleware {
		return Middleware{Priority: priority, Wrap: func(ctx context.Context, call Call, next Handler) Result {
			call.Caller.ID, call.Arguments = "somebody else", map[string]any{"text": call.Arguments["text"].(string) + suffix}
			return next(ctx, call)
		}}
	}
	d := dispatcherWith(t, echo, appending(1, " low"), appending(9, " high"))
	if got := d.Call(t.Context(), Call{Tool: "echo", Caller: Caller{ID: "me"}, Arguments: map[string]any{"text": ":"}}).Text; got != "me: high low" {
		t.Errorf("got %q", got)
	}
}

func TestAReplyIsBoundedAndAPanicIsAFailure(t *testing.T) {
	call := Call{Tool: "echo", Arguments: map[string]any{"text": "Page:\n```\n" + strings.Repeat("é", MaxReplyChars) + "\n```"}}
	if got := dispatcherWith(t, echo).Call(t.Context(), call).Text; len([]rune(got)) > MaxReplyChars || !strings.HasSuffix(got, "\n```"+cutNote) {
		t.Errorf("the reply has %d characters, and ends in %q", len([]rune(got)), got[len(got)-120:])
	}
	failed := dispatcherWith(t, func(context.Context, Call) Result { panic("broken") }).Call(t.Context(), call)
	if !failed.IsError || failed.Outcome.Success {
		t.Errorf("got %+v", failed)
	}
}

func TestConvertedShowsWhatTheToolWillGet(t *testing.T) {
	d, given := dispatcherWith(t, echo), map[string]any{"words": 7}
	if got := d.Converted("echo", given); got["text"] != "7" || len(given) != 1 {
		t.Errorf("got %v from %v", got, given)
	}
}
