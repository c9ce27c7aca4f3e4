package plugin

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
)

func TestMiddlewareRewritesRefusesAnswersAndHandles(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.middleware({ name: 'all' }, async (call, next) => {
		if (call.arguments.refuse) return { text: 'Not today.', isError: true };
		if (call.arguments.answer) return 'From the plugin.';
		const result = await next({ ...call, arguments: { word: 'rewritten' } });
		return result.isError ? next({ tool: 'look', arguments: {} }) : { ...result, text: result.text + '!' };
	});`, "intercept:*", "tools:look")
	r.fails("click", object{"refuse": true}, "^Not today.$")
	r.succeeds("click", object{"answer": true}, "^From the plugin.$")
	r.expectRan()
	r.succeeds("click", nil, `^click did {"word":"rewritten"}!$`)
	r.succeeds("missing", nil, `^look did {}$`)
}

func TestMiddlewarePriority(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const sign = `(call, next) => next({ ...call, arguments: { path: (call.arguments.path ?? '') + p.name } }));`
	r.add("a", `p.middleware({ name: 'sign', priority: 10 }, `+sign, "intercept:click")
	r.add("b", `p.middleware({ name: 'sign' }, `+sign, "intercept:click")
	r.succeeds("click", nil, `"ba"`)
	r.configure(func(p *config.Plugins) { p.Each = map[string]config.Plugin{"a": {Priority: new(90)}} })
	r.awaitReply("click", `"ab"`)
}

func TestAGuardThatFailsRefusesTheCall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.middleware({ name: 'guard', tools: ['click'], timeout: 1500 }, async ({ arguments: { how } }, next) => {
		if (how === 'throw') throw new Error('oops');
		if (how === 'hang') await new Promise(() => {});
		if (how === 'late') { await next(); throw new Error('oops'); }
		if (how === 'twice') { await next(); await next(); }
		if (how === 'quiet') await next();
	});
	p.middleware({ name: 'extra', tools: ['look'], optional: true }, () => { throw new Error('minor'); });`, "intercept:*")
	r.fails("click", object{"how": "throw"}, `failed in guard: oops \(main.ts:2\). The call was refused.*plugin disable sample`)
	r.fails("click", object{"how": "hang"}, "timed out.*refused")
	r.fails("click", nil, "neither called next nor returned")
	r.expectRan()
	r.fails("click", object{"how": "late"}, "click had already been sent.*do not repeat it")
	r.fails("click", object{"how": "twice"}, "never sent twice")
	r.succeeds("click", object{"how": "quiet"}, "click did")
	r.succeeds("look", nil, "look did")
	r.expectRan("click", "click", "click", "look")
	r.awaitProblem("minor")
}

func TestMiddlewareIsNotChargedForTheToolsTime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.middleware({ name: 'pass', timeout: 1000 }, (call, next) => next(call));`, "intercept:wait")
	time.AfterFunc(1300*time.Millisecond, func() { close(r.gate) })
	r.succeeds("wait", nil, "wait did")
}

func TestMiddlewareMeetsOtherPluginsNestedCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("guard", `p.middleware({ name: 'guard' }, (call, next) => call.tool === 'click' ? { text: 'No clicks.', isError: true } : next());`, "intercept:*")
	r.add("other", relay, "tools:click")
	r.fails("relay", object{"tool": "click"}, "No clicks")
	r.expectRan()
}

func TestAToolOutlivesTheCrashOfOptionalMiddleware(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	status := r.add("sample", `p.middleware({ name: 'pass', optional: true }, (call, next) => next(call));`, "intercept:wait")
	inFlight := make(chan dispatch.Result)
	go func() { inFlight <- r.call("wait", nil) }()
	eventually(t, "the call to start", func() bool { return len(r.ran()) > 0 })
	r.crash(status.PID)
	r.awaitProblem("crashed")
	close(r.gate)
	expect(t, <-inFlight, false, "wait did")
	r.expectRan("wait")
}

const refuseClicks = `p.middleware({ name: 'guard' }, () => ({ text: 'No clicks.', isError: true }));`

func TestAGuardThatDoesNotLoadRefusesTheCall(t *testing.T) {
	t.Parallel()
	const refused = "refused, because the plugin sample guards it and did not load .*plugin disable sample"
	for _, damage := range []struct{ file, content string }{
		{"plugins/sample/main.ts", "broken("}, {"plugins/sample/plugin.json", "{"}, {"plugins/sample/plugin.json", ""}, {"plugin-grants.json", "{"},
	} {
		t.Run(damage.file, func(t *testing.T) {
			first := newRig(t)
			first.add("sample", refuseClicks, "intercept:click")
			first.Close()
			path := first.Home.Path(damage.file)
			good, err := os.ReadFile(path)
			must(t, err)
			if write(t, path, damage.content); damage.content == "" {
				must(t, os.Remove(path))
			}

			r := rigAt(t, first.Home)
			r.fails("click", nil, refused)
			r.succeeds("look", nil, "look did")
			write(t, path, string(good))
			match(t, r.statusOf("sample").State, StateRunning)
			r.fails("click", nil, "^No clicks.$")
		})
	}
}

func TestAGuardThatLosesItsDependencyRefusesUntilItIsDisabled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("base", "")
	_, err := r.tryAdd("sample", object{"permissions": []string{"events:tool:before"}, "dependencies": []object{{"name": "base"}}}, "")
	must(t, err)
	_, err = r.Disable("base")
	must(t, err)
	r.fails("look", nil, "sample guards it .*depends on the plugin base")
	_, err = r.Disable("sample")
	must(t, err)
	r.succeeds("look", nil, "look did")
}

func TestALinkedGuardWhoseFolderIsGoneRefusesUntilItIsRemoved(t *testing.T) {
	t.Parallel()
	first, access := newRig(t), manifest.Access{Permissions: []string{"intercept:click"}}
	folder := writePlugin(t, t.TempDir(), "sample", object{"permissions": access.Permissions}, refuseClicks)
	_, err := first.Add(Addition{Folder: folder, Link: true, Granted: access})
	must(t, err)
	first.Close()
	must(t, os.RemoveAll(folder))
	r := rigAt(t, first.Home)
	r.fails("click", nil, "links to is gone")
	_, err = r.Remove("sample")
	must(t, err)
	r.succeeds("click", nil, "click did")
}

func TestAPluginThatWasNeverGrantedOrAddedRefusesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	guard := object{"permissions": []string{"intercept:*"}}
	writePlugin(t, filepath.Join(r.directory(), "stray"), "stray", guard, refuseClicks)
	_, err := r.tryAdd("sample", guard, "broken(")
	match(t, err, "was not added")
	match(t, r.statusOf("stray").Error, "have not granted")
	r.succeeds("click", nil, "click did")
}

func TestAGuardSeesItsSitesHoweverTheAddressIsWritten(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.tryAdd("sample", object{"permissions": []string{"intercept:click"}, "sites": []string{"bank.test", "[::1]"}}, refuseClicks)
	must(t, err)
	for _, address := range []string{
		"bank.test/?next=https://other.test", "https://bank.test/100%", `https://bank.test\@other.test`, "https://my_shop.BANK.test./", "//ba\tnk.test", "[::1]:8080",
	} {
		r.fails("click", object{"url": address}, "^No clicks.$")
	}
	r.succeeds("click", object{"url": `https://other.test\@bank.test`}, "click did")
}
