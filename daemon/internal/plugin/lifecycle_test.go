package plugin

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
)

func TestABrokenEditKeepsTheOldVersion(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", `tool('say', () => 'one');`).Folder
	for text, pattern := range map[string]string{
		source("\n\nconst = 1;"):                  `^main.ts:3:7: Expected identifier`,
		source("\nmissing();"):                    `ReferenceError: missing is not defined \(main.ts:2\)`,
		"\n\n\nthrow new Error('at the top');":    `^main.ts:4: Error: at the top`,
		"const deep = () => deep() + 1;\ndeep();": `main.ts:1: a function calls itself without end`,
		"export const other = 1;":                 `export default function`,
	} {
		write(t, filepath.Join(folder, "main.ts"), text)
		r.awaitProblem(pattern)
		r.succeeds("say", nil, "one")
		match(t, r.statusOf("sample").Error, pattern)
	}
	write(t, filepath.Join(folder, manifest.FileName), "{\n\"name\": \"sample\",\n}")
	r.awaitProblem(`plugin.json:3: `)
	r.succeeds("say", nil, "one")

	write(t, filepath.Join(folder, "lib/word.ts"), `export const word = 'two';`)
	writePlugin(t, folder, "sample", nil, `tool('say', () => require('./lib/word').word);`)
	r.awaitReply("say", "two")
	write(t, filepath.Join(folder, "lib/word.ts"), "\xff\xfee\x00x\x00p\x00o\x00r\x00t\x00s\x00.\x00w\x00o\x00r\x00d\x00=\x003\x00\r\x00\n\x00")
	r.awaitReply("say", "^3$")
	match(t, r.statusOf("sample").Error, "^$")
}

func TestAPluginWithASubfolderIsReplacedAndStillWatched(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var installed Status
	for _, word := range []string{"one", "two"} {
		folder := writePlugin(t, t.TempDir(), "sample", nil, `tool('say', () => require('./lib/word').word);`)
		write(t, filepath.Join(folder, "lib/word.ts"), `export const word = '`+word+`';`)
		var err error
		installed, err = r.addFolder(folder)
		must(t, err)
		r.succeeds("say", nil, word)
	}
	write(t, filepath.Join(installed.Folder, "lib/word.ts"), `export const word = 'three';`)
	r.awaitReply("say", "three")
}

func TestAReleasedFolderHasNoWatchBelowIt(t *testing.T) {
	t.Parallel()
	w, root := newWatcher(), t.TempDir()
	defer func() { _ = w.system.Close() }()
	for _, name := range []string{"notes/src/deep/a.ts", "notes-2/a.ts"} {
		write(t, filepath.Join(root, name), "")
	}
	digestFolder(root, w.add)
	w.release(filepath.Join(root, "notes"))
	if left := slices.Sorted(slices.Values(w.system.WatchList())); !slices.Equal(left, []string{root, filepath.Join(root, "notes-2")}) {
		t.Errorf("still watching %q", left)
	}
}

func TestCallsInFlightSurviveAReload(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", `tool('say', async ({ slow }, ctx) => { if (slow) { await ctx.call('wait'); await ctx.call('look'); } return 'old'; });`, "tools:*").Folder
	old := r.Live()[0]
	inFlight := make(chan dispatch.Result)
	go func() { inFlight <- r.call("say", object{"slow": true}) }()
	eventually(t, "the call to start", func() bool { return len(r.ran()) > 0 })

	write(t, filepath.Join(folder, "main.ts"), source(`tool('say', () => 'new');`))
	r.awaitReply("say", "new")
	close(r.gate)
	expect(t, <-inFlight, false, "^old$")
	eventually(t, "the old process to end", func() bool { return old.PID() == 0 })
}

func TestNoCallFailsOrSkipsAGuardAcrossReloads(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `tool('say', ({ signed }) => signed);
		p.middleware({ name: 'sign' }, (call, next) => next({ ...call, arguments: { signed: 'yes' } }));`, "intercept:say")
	done := make(chan struct{})
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			for !t.Failed() {
				select {
				case <-done:
					return
				default:
					r.succeeds("say", nil, "^yes$")
				}
			}
		})
	}
	for range 8 {
		if _, err := r.Reload(""); err != nil {
			t.Error(err)
		}
	}
	close(done)
	callers.Wait()
}

func TestMorePermissionsNeedANewGrant(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", relay, "tools:look").Folder
	writePlugin(t, folder, "sample", object{"permissions": []string{"tools:look", "tools:click"}}, relay)
	r.awaitProblem(`have not granted: tools:click .*plugin enable sample`)
	r.fails("relay", object{"tool": "click"}, "permission tools:click")

	_, err := r.Enable(Enabling{Name: "sample", Granted: manifest.Access{Permissions: []string{"tools:look", "tools:click"}}})
	must(t, err)
	r.succeeds("relay", object{"tool": "click"}, "click did")

	// The folder changed between the question and the answer.
	_, err = r.Add(Addition{Folder: writePlugin(t, t.TempDir(), "sample", object{"permissions": []string{"route"}}, "")})
	match(t, err, "was not added.*have not granted: route")
	r.succeeds("relay", object{"tool": "click"}, "click did")
}

func TestFoldersThatAppearAndGo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := writePlugin(t, filepath.Join(r.directory(), "plain"), "plain", nil, `tool('say', () => 'here');`)
	r.awaitReply("say", "^here$")
	writePlugin(t, filepath.Join(r.directory(), "copy"), "plain", nil, "")
	r.awaitProblem("names it plain, and its folder is copy")
	writePlugin(t, filepath.Join(r.directory(), "rival"), "rival", nil, `tool('say', () => 'rival');`)
	r.awaitProblem(`the plugin plain and the plugin rival have a tool named "say"`)
	must(t, os.RemoveAll(folder))
	r.awaitReply("say", "^rival$")
}

func TestDependencies(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	needs := object{"permissions": []string{"tools:base"}, "dependencies": []object{{"name": "base", "version": "^1.0.0"}, {"name": "extra", "optional": true}}}
	const body = `tool('app', async (_, ctx) => (await ctx.call('base')).text + JSON.stringify(p.dependencies));`
	_, err := r.tryAdd("app", needs, body)
	match(t, err, "depends on the plugin base, which is not loaded")
	r.add("base", `tool('base', () => 'base');`)
	_, err = r.tryAdd("app", needs, body)
	must(t, err)
	r.succeeds("app", nil, `^base{"base":"1.0.0"}$`)
	r.add("extra", "")
	r.succeeds("app", nil, `"extra":"1.0.0"`)

	_, err = r.tryAdd("base", object{"dependencies": []object{{"name": "app"}}}, "")
	match(t, err, `cycle \(base -> app -> base\)`)
	r.succeeds("app", nil, "^base")
	_, err = r.tryAdd("base", object{"version": "2.0.0"}, "")
	must(t, err)
	match(t, r.statusOf("app").Error, `depends on base \^1.0.0, and 2.0.0 is loaded`)
	r.fails("app", nil, "no tool named")
}

func TestCompatibilityAndProvides(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.tryAdd("sample", object{"compatibility": ">=99"}, "")
	match(t, err, "asks for Pillion >=99")
	_, err = r.tryAdd("sample", object{"provides": object{"tools": []string{"promised"}}}, "")
	match(t, err, `lists "promised", which the code does not register`)
	_, err = r.tryAdd("sample", object{"provides": object{"tools": []string{}}}, `tool('hidden', () => 1)`)
	match(t, err, `registers "hidden"; add it to provides.tools`)
}

func TestSettings(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.addFolder("../../plugins/starter")
	must(t, err)
	set := func(settings config.Plugin) {
		r.configure(func(p *config.Plugins) { p.Each = map[string]config.Plugin{"starter": settings} })
	}
	r.succeeds("starter_greet", nil, "^Hello, world!$")
	set(config.Plugin{Options: object{"Greeting": "Hei"}})
	r.awaitReply("starter_greet", "^Hei, world!$")
	set(config.Plugin{Options: object{"greeting": 5}})
	r.awaitProblem(`greeting: got number.*\[plugins.starter.options\]`)
	r.succeeds("starter_greet", nil, "^Hei")
	set(config.Plugin{Enabled: new(false)})
	r.awaitReply("starter_greet", "no tool named")
	_, err = r.Enable(Enabling{Name: "starter"})
	match(t, err, "config.toml has enabled = false")

	elsewhere := t.TempDir()
	writePlugin(t, filepath.Join(elsewhere, "found"), "found", nil, `tool('found', () => 'found');`)
	r.configure(func(p *config.Plugins) { p.Directory, p.AutoLoad = elsewhere, false })
	match(t, r.statusOf("found").State, StateDisabled)
	r.configure(func(p *config.Plugins) { p.Each = map[string]config.Plugin{"found": {Enabled: new(true)}} })
	r.awaitReply("found", "^found$")
}

func TestAFailedAddKeepsTheVersionThatWasPutAside(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", "").Folder
	write(t, filepath.Join(folder, "notes.txt"), "mine")
	r.add("sample", "")
	_, err := r.tryAdd("sample", nil, "broken(")
	match(t, err, "was not added")
	if notes, err := os.ReadFile(filepath.Join(PreviousFolder(folder), "notes.txt")); string(notes) != "mine" {
		t.Errorf("the user's file holds %q, %v", notes, err)
	}
}

func TestNoEditIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", `tool('say', () => 'one');`).Folder
	write(t, filepath.Join(folder, "notes.txt"), "mine")
	_, err := r.tryAdd("sample", nil, "broken(")
	match(t, err, "sample was not added: main.ts:2")
	r.succeeds("say", nil, "one")
	previous, err := r.Remove("Sample")
	must(t, err)
	if notes, err := os.ReadFile(filepath.Join(previous, "notes.txt")); string(notes) != "mine" {
		t.Errorf("the user's file holds %q, %v", notes, err)
	}
	_, err = r.Remove("../sample")
	match(t, err, "there is no plugin named")
}
