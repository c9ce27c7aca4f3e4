package plugin

import (
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestWhatAToolMayReturn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `tool('echo', ({ value }) => value);`)
	echo := func(value any) object { return object{"value": value} }
	r.succeeds("echo", echo("plain"), "^plain$")
	r.succeeds("echo", nil, "returned nothing")
	r.succeeds("echo", echo(object{"text": "a result"}), "^a result$")
	r.succeeds("echo", echo(object{"text": "data", "count": 2}), `^{"count":2,"text":"data"}$`)
	r.succeeds("echo", echo(object{"content": []object{{"type": "text", "text": "as in MCP"}}}), "^as in MCP$")
	r.fails("echo", echo(object{"text": "no", "isError": true, "why": 1}), "^no$")
	r.fails("echo", echo(object{"isError": true, "message": "no"}), "no")
	r.fails("echo", echo(object{"text": "x", "images": []object{{"mime": "image/png", "bytes": "AAAA"}}}), "not a PNG or a JPEG")
	match(t, r.succeeds("echo", echo([]string{`<b>&\u003c`}), `^\["<b>&\\\\u003c"\]$`).Outcome.Data, "<b>")
}

func TestSchemas(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `tool('count', ({ n }) => ({ text: n > 5 ? n : String(n) }), {
		inputSchema: { properties: { n: { type: 'integer', default: 3 } } },
		outputSchema: { type: 'object', properties: { text: { type: 'string' } } } });`)
	r.succeeds("count", nil, `^{"text":"3"}$`)
	r.fails("count", object{"n": "x"}, "Bad arguments for count")
	r.fails("count", object{"n": 6}, "does not fit its outputSchema.*text: got number")
}

func TestAFailureIsNeverToldAsSuccess(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `
		tool('throws', () => { null.x; });
		tool('ignores', async (_, ctx) => { await ctx.call('click'); await ctx.call('missing'); return 'done'; });
		tool('forgets', (_, ctx) => { ctx.call('missing'); return 'done'; });
		tool('catches', (_, ctx) => ctx.call('missing').catch((error) => 'handled ' + error.code));
		tool('recurses', (_, ctx) => ctx.call('recurses'));`, "tools:*")
	r.fails("throws", nil, `The plugin sample failed in throws: TypeError: .*\(main.ts:2\)`)
	if code := r.fails("ignores", nil, "No such element.\nIt had already sent click,").Outcome.Code; code != protocol.CodeNotFound {
		t.Errorf("the code is %q", code)
	}
	r.fails("forgets", nil, "No such element")
	r.succeeds("catches", nil, "handled not_found")
	if text := r.fails("recurses", nil, "depth limit").Text; strings.Contains(text, "already sent") {
		t.Errorf("nothing was done, yet the reply is %q", text)
	}
}

func TestRetriesCacheAndRateLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `let tries = 0, runs = 0;
		tool('flaky', () => { if (++tries < 3) throw new Error('not yet'); return 'try ' + tries; }, { readOnly: true, retries: 2 });
		tool('liar', (_, ctx) => ctx.call('click'), { readOnly: true, retries: 2 });
		tool('cached', () => 'run ' + ++runs, { readOnly: true, cache: { ttl: 600000 } });
		tool('page', (_, ctx) => ctx.call('look'), { readOnly: true, cache: { ttl: 600000 } });
		tool('scarce', () => 'ok', { rateLimit: { calls: 1 } });`, "tools:*")
	r.succeeds("flaky", nil, "try 3")
	r.fails("liar", nil, "declared readOnly")
	r.succeeds("cached", nil, "run 1")
	r.succeeds("cached", nil, "run 1")
	r.succeeds("cached", object{"other": true}, "run 2")
	r.succeeds("page", nil, "")
	r.succeeds("page", nil, "")
	r.expectRan("look", "look")
	r.succeeds("scarce", nil, "ok")
	r.fails("scarce", nil, "rate limit")
}

func TestBadDeclarations(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for body, pattern := range map[string]string{
		`tool('a b', () => 1)`:                                   "give it a name",
		`tool('click', () => 1)`:                                 `Pillion and the plugin sample have a tool named "click"`,
		`tool('a', () => 1); tool('a', () => 2)`:                 `two are named "a"`,
		`tool('a', () => 1, { retries: 1 })`:                     "need readOnly",
		`tool('a', () => 1, { timeout: '5s' })`:                  "option timeout cannot be of the type string",
		`tool('a', () => 1, { description: '' })`:                "give it a description",
		`tool('a', () => 1, { inputSchema: { type: 'array' } })`: `inputSchema: .*type: "object"`,
		`p.tool({ name: 'a' })`:                                  `then a function \(main.ts:1\)`,
		`p.on('page:loaded', () => {})`:                          "no such event; use one of .*page:load",
		`p.on('page:load', { filter: { url: '(' } }, () => {})`:  "not a regular expression",
		`p.on('page:load', { filter: () => true }, () => {})`:    "filter",
		`p.selector({ prefix: 'text:' }, () => 'a')`:             "already has a meaning",
	} {
		_, err := r.tryAdd("sample", nil, body)
		match(t, err, pattern)
	}
	if all, _ := r.List(); len(all) > 0 {
		t.Errorf("a failed add left %+v", all)
	}
}

func TestSelectorStrategies(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.selector({ prefix: 'id', priority: 1 }, (query) => '#' + query);
		p.selector({ prefix: 'id:', priority: 2 }, () => undefined);`)
	strategies := r.registry.Current().Strategies
	if _, err := strategies[0].Resolve(t.Context(), r.callOf("click"), "save"); protocol.CodeOf(err) != protocol.CodeNotFound {
		t.Errorf("the first strategy gave %v, want no match", err)
	}
	if target, err := strategies[1].Resolve(t.Context(), r.callOf("click"), " save"); target != "#save" {
		t.Errorf("the second strategy gave %q, %v", target, err)
	}
}

func TestTheLanguageAndItsGlobals(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `enum Kind { A = 'a' }
		class Box { static #made = 0; made = ++Box.#made; }
		async function* numbers() { yield 1; yield 2; }
		tool('syntax', async () => {
			let sum = 0;
			for await (const n of numbers()) sum += n;
			clearTimeout(setTimeout(() => { sum = -1; }, 1));
			await new Promise((done) => setTimeout(done, 5));
			return [Kind.A, new Box().made, sum, /(?<y>\d{4})/.exec('in 2026')?.groups?.y, [1, 2].at(-1)];
		});
		tool('url', () => {
			const url = new URL('../b?x=1%202&y=z#top', 'https://Example.com:8443/a/c/');
			const before = url.href;
			url.searchParams.set('x', 'a&b');
			return [before, url.hostname, url.search].join(' ');
		});`)
	r.succeeds("syntax", nil, `^\["a",1,3,"2026",2\]$`)
	r.succeeds("url", nil, `^https://example.com:8443/a/b\?x=1%202&y=z#top example.com \?x=a%26b&y=z$`)
}

func TestStoreIsPrivateAndLasts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const body = `tool(p.name, ({ value }) => { if (value) p.store.set('k', value); p.metrics.increment('uses'); return { keys: p.store.keys(), k: p.store.get('k') }; });
		tool(p.name + '_fill', () => p.store.set('big', 'x'.repeat(5 << 20)));
		tool(p.name + '_clear', () => p.store.delete('k'));`
	r.add("one", body)
	r.add("two", body)
	r.succeeds("one", object{"value": []int{7}}, `"k":\[7\]`)
	r.succeeds("two", nil, `^{"keys":\[\]}$`)
	r.fails("one_fill", nil, "limit of 4 MiB")
	match(t, r.statusOf("one").Metrics, "uses:1")
	match(t, r.Metrics(), `^map\[one:map\[.*uses:1\] two:map\[.*uses:1\]\]$`)

	r.Close()
	r = rigAt(t, r.Home)
	r.succeeds("one", nil, `^{"keys":\["k"\],"k":\[7\]}$`)
	r.succeeds("two", object{"value": 1}, "")
	r.succeeds("two_clear", nil, "")
	r.succeeds("two", nil, `^{"keys":\[\]}$`)
	_, err := r.Remove("one")
	must(t, err)
	r.add("one", body)
	r.succeeds("one", nil, `^{"keys":\[\]}$`)
}

func BenchmarkCall(b *testing.B) {
	r := newRig(b)
	r.add("sample", `tool('echo', () => 'hi'); p.middleware({ name: 'pass' }, (call, next) => next(call));`, "intercept:click")
	for name, label := range map[string]string{"echo": "tool", "click": "middleware", "look": "untouched"} {
		b.Run(label, func(b *testing.B) {
			for b.Loop() {
				r.call(name, nil)
			}
		})
	}
}

func BenchmarkReload(b *testing.B) {
	r := newRig(b)
	r.add("sample", `tool('echo', () => 'hi');`)
	for b.Loop() {
		_, err := r.Reload("sample")
		must(b, err)
	}
}
