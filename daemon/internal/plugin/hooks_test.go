package plugin

import (
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

const journal = `const heard = []; tool(p.name, () => heard.join(' | ') + '.');`

func TestHookPriorityFilterAndStop(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("first", `p.on('page:load', { priority: 90, filter: { url: /PRIVATE/ } }, (event) => event.stop());`, "events:page:*")
	r.add("second", journal+`p.on('page:load', (event) => { heard.push('low ' + event.url); });
		p.on('page:load', { priority: 60 }, (event) => { heard.push('high ' + Object.keys(event.data)); });`, "events:*")
	for _, address := range []string{"https://example.com/private", "https://example.com/"} {
		r.bus.Emit(dispatch.Event{Name: dispatch.EventPageLoad, Data: object{"url": address, "caller": "c1"}})
	}
	r.awaitReply("second", "low")
	r.succeeds("second", nil, `^high url \| low https://example.com/\.$`)
}

func TestBeforeHooksCanPrevent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.on('tool:before', { priority: 99 }, (event) => { if (event.call.arguments.trusted) event.stop(); });
		p.on('tool:before', { filter: { tool: '^click$', client: 'tester' } }, (event) => event.prevent('not on Fridays'));
		p.on('tool:before', { filter: { tool: 'missing' } }, () => { throw new Error('oops'); });
		p.on('tool:before', { optional: true }, () => { throw new Error('minor'); });`, "events:tool:before")
	r.fails("click", nil, "The plugin sample prevented this call: not on Fridays")
	r.fails("missing", nil, "oops.*refused")
	r.expectRan()
	r.succeeds("click", object{"trusted": true}, "click did")
	r.succeeds("look", nil, "look did")
}

func TestHooksSeeOnlyTheirSitesAndNoPasswords(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.tryAdd("sample", object{"permissions": []string{"events:*"}, "sites": []string{"example.com"}},
		journal+`p.on('tool:after', (event) => { heard.push(event.url + JSON.stringify(event.call.arguments)); });`)
	must(t, err)
	for _, outcome := range []protocol.Outcome{{URL: "https://notexample.com/"}, {}, {URL: "https://example.com/", Sensitive: true}, {URL: "https://www.example.com/"}} {
		r.bus.Emit(dispatch.Event{Name: dispatch.EventToolAfter, Call: &dispatch.Call{Tool: "click", Arguments: object{"text": "typed"}}, Result: &dispatch.Result{Outcome: &outcome}})
	}
	r.awaitReply("sample", "www")
	r.succeeds("sample", nil, `^https://example.com/{} \| https://www.example.com/{"text":"typed"}\.$`)
}

func TestASlowHookFillsOnlyItsOwnQueue(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("slow", `p.on('page:load', (_, ctx) => ctx.call('wait'));`, "events:page:load", "tools:wait")
	r.add("quick", journal+`p.on('page:error', () => { heard.push('error'); });`, "events:page:error")
	for range 256 + 50 {
		r.bus.Emit(dispatch.Event{Name: dispatch.EventPageLoad})
	}
	r.bus.Emit(dispatch.Event{Name: dispatch.EventPageError})
	r.awaitReply("quick", "error")
	match(t, r.statusOf("slow").Metrics["events dropped"], "^(49|50)$")
	close(r.gate)
}

func TestHooksActAsThePluginAndDoNotFeedThemselves(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", journal+`p.on('tool:after', { filter: { tool: 'click|look' } }, async (event, ctx) => { await ctx.call('look'); heard.push(event.call.tool); });`,
		"events:tool:after", "tools:look")
	r.succeeds("click", nil, "")
	r.awaitReply("sample", "click")
	r.succeeds("click", nil, "")
	r.awaitReply("sample", `^click \| click\.$`)
	r.expectRan("click", "look", "click", "look")
	match(t, r.calls[1].Caller.ID, "^plugin:sample$")
}

func TestLifecycleEvents(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("watcher", journal+`for (const name of ['registered', 'loaded', 'unloaded', 'error']) {
			p.on('plugin:' + name, (event) => { if (event.data.plugin === 'other') heard.push(name); });
		}
		p.on('server:stop', () => p.store.set('order', 'stop'));
		tool('order', () => p.store.get('order'));
		return () => p.store.set('order', p.store.get('order') + ', clean-up');`, "events:*")
	r.add("other", `setTimeout(() => { throw new Error('in a timer'); }, 200); setTimeout(async () => { throw new Error('unhandled'); }, 200);`)
	r.awaitProblem(`a timer failed: in a timer \(main.ts:1\)`)
	r.awaitProblem(`nothing handled it: Error: unhandled`)
	_, err := r.Disable("other")
	must(t, err)
	r.awaitReply("watcher", `^registered \| .*loaded \| .*unloaded\.$`)
	r.succeeds("watcher", nil, "error")
	r.Close()
	r.fails("click", nil, "Pillion is stopping")
	rigAt(t, r.Home).succeeds("order", nil, "^stop, clean-up$")
}

func TestAnEventWithNoListenerCostsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	idle := r.bus.Wanted()
	r.add("sample", `p.on('network:request', () => {}); p.on('tool:before', () => {});`, "events:*")
	match(t, r.bus.Wanted(), "network:request")
	_, err := r.Disable("sample")
	must(t, err)
	if wanted := r.bus.Wanted(); !slices.Equal(wanted, idle) || len(r.registry.Current().Middleware) > 0 {
		t.Errorf("the bus still wants %q, or middleware is left", wanted)
	}
}
