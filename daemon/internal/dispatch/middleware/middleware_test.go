package middleware

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func callBy(client, name string, arguments map[string]any) dispatch.Call {
	return dispatch.Call{ID: "r1", Tool: name, Arguments: arguments, Caller: dispatch.Caller{ID: client, Name: client}}
}

func succeed(context.Context, dispatch.Call) dispatch.Result { return dispatch.Result{Text: "ok"} }

func TestLoggingHasIdsAndNoValues(t *testing.T) {
	var log strings.Builder
	logging := Logging(slog.New(slog.NewTextHandler(&log, nil)))
	logging.Wrap(t.Context(), callBy("a", "browser_batch", nil), func(ctx context.Context, _ dispatch.Call) dispatch.Result {
		step := callBy("a", "browser_type", map[string]any{"text": "hunter2"})
		step.ID = "r2"
		return logging.Wrap(ctx, step, func(context.Context, dispatch.Call) dispatch.Result {
			return dispatch.Failure(protocol.Errorf(protocol.CodeGone, "hunter2 was not typed"))
		})
	})
	for _, part := range []string{"request=r1 tool=browser_batch client=a", "request=r2 tool=browser_type client=a arguments=text within=r1", "ok=false code=gone"} {
		if !strings.Contains(log.String(), part) || strings.Contains(log.String(), "hunter2") {
			t.Errorf("want %q and no value in:\n%s", part, &log)
		}
	}
}

func TestRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings := config.Default()
		limit := RateLimit(func() *config.Config { return settings })
		expect := func(call dispatch.Call, want string) {
			t.Helper()
			if got := limit.Wrap(t.Context(), call, succeed).Text; !strings.HasSuffix(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		call := callBy("a", "browser_click", nil)
		for range 500 {
			expect(call, "ok")
		}
		settings.RateLimit.Calls = 2
		expect(call, "ok")
		time.Sleep(20 * time.Second)
		expect(call, "ok")
		expect(call, "Try again in 40s.")
		expect(call.Nested("browser_click", nil), "ok")
		expect(callBy("b", "browser_click", nil), "ok")
		time.Sleep(40 * time.Second)
		expect(call, "ok")
		expect(call, "Try again in 20s.")
	})
}

// cachedPage counts the reads that reach it.
type cachedPage struct {
	tab, reads, asked int
	version           string
	fails             bool
	bus               dispatch.Bus
	cache             dispatch.Middleware
}

func (p *cachedPage) call(call dispatch.Call) string {
	return p.cache.Wrap(context.Background(), call, func(context.Context, dispatch.Call) dispatch.Result {
		p.reads++
		return dispatch.Result{Text: fmt.Sprint("read ", p.reads), IsError: p.fails, Outcome: &protocol.Outcome{Tab: p.tab}}
	}).Text
}

func (p *cachedPage) versionOf(context.Context, dispatch.Call) (int, string) {
	p.asked++
	return p.tab, p.version
}

func TestCacheAnswersOnlyWhileNothingHasChanged(t *testing.T) {
	read := callBy("a", "browser_read", nil)
	for name, c := range map[string]struct {
		before, between func(*cachedPage)
		hit             bool
	}{
		"nothing":           {hit: true},
		"another read":      {hit: true, between: func(p *cachedPage) { p.call(callBy("a", "extract_semantic_data", nil)) }},
		"the page":          {between: func(p *cachedPage) { p.version = "v2" }},
		"the tab":           {between: func(p *cachedPage) { p.tab++ }},
		"an action":         {between: func(p *cachedPage) { p.call(callBy("b", "browser_hover", nil)) }},
		"the settings":      {between: func(p *cachedPage) { p.bus.Emit(dispatch.Event{Name: dispatch.EventConfigChanged}) }},
		"the time":          {between: func(*cachedPage) { time.Sleep(30 * time.Second) }},
		"an unsure page":    {before: func(p *cachedPage) { p.version = "" }},
		"a read that fails": {before: func(p *cachedPage) { p.fails = true }},
		"a full cache": {between: func(p *cachedPage) {
			for n := range config.Default().Cache.Size {
				p.call(callBy(fmt.Sprint(n), "browser_read", nil))
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				page := &cachedPage{tab: 1, version: "v1"}
				page.cache = Cache(dispatch.NewRegistry(&page.bus), &page.bus, config.Default, page.versionOf)
				if c.before != nil {
					c.before(page)
				}
				if page.call(read); page.asked > 0 {
					t.Error("a read that was not yet repeated asked for the page's version")
				}
				first := page.call(read)
				if c.between != nil {
					c.between(page)
				}
				if second := page.call(read); (second == first) != c.hit {
					t.Errorf("got %q and then %q", first, second)
				}
				if page.call(callBy("other", "browser_read", nil)) == first {
					t.Error("one client got another's reply")
				}
			})
		})
	}
}
