package plugin

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

const relay = `tool('relay', ({ tool, args }, ctx) => ctx.call(tool, args));`

func TestToolsPermission(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("narrow", relay, "tools:look", "tools:browser_batch", "tools:task_start")
	r.succeeds("relay", object{"tool": "look"}, "look did")
	r.fails("relay", object{"tool": "click"}, `lacks the permission tools:click.*plugin enable narrow`)
	r.fails("relay", object{"tool": batchTool, "args": object{"steps": []object{{"tool": "look"}, {"tool": "click"}}}}, "permission tools:click")
	r.fails("relay", object{"tool": taskTool}, `permission tools:\*`)
	r.expectRan("look")
	if call := r.calls[0]; call.Caller.ID != "c1" || call.Depth != 1 {
		t.Errorf("the nested call is %+v, want the client's own at depth 1", call)
	}
}

func TestPageScriptPermission(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const body = relay + `tool('script', (_, ctx) => ctx.evaluate(() => document.title));`
	r.add("sample", body, "tools:*")
	r.fails("script", nil, "permission page-script")
	r.fails("relay", object{"tool": batchTool, "args": object{"steps": []object{{"tool": scriptTool}}}}, "permission page-script")
	r.expectRan()
	r.add("sample", body, "page-script")
	r.succeeds("script", nil, "")
	match(t, r.calls[0].Arguments["function"], `^\(\) => document.title$`)
}

func TestSecretsPermission(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", relay+`tool('read', ({ name }) => p.secret(name));`, "secrets:mine", "tools:click")
	r.succeeds("read", object{"name": "mine"}, "value of mine")
	r.fails("read", object{"name": "bank"}, "permission secrets:bank")
	typing := func(text string) object {
		return object{"tool": "click", "args": object{"fields": []object{{"value": text}}}}
	}
	r.fails("relay", typing("{{ secret: bank }}"), "permission secrets:bank")
	r.expectRan()
	r.succeeds("relay", typing("{{secret:mine}}"), "click did")
}

func TestSitesNarrowNestedCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.tryAdd("sample", object{"permissions": []string{"tools:look"}, "sites": []string{" Example.COM "}}, relay)
	must(t, err)
	r.succeeds("relay", object{"tool": "look"}, "look did")
	if sites := r.calls[0].Caller.Sites; !reflect.DeepEqual(sites, [][]string{{"example.com"}}) {
		t.Errorf("the nested call has the sites %q", sites)
	}
}

func TestFetchPermission(t *testing.T) {
	t.Parallel()
	var reached atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	defer other.Close()
	granted := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch to := r.URL.Query().Get("to"); {
		case to != "":
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		case r.URL.Path == "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case r.URL.Path == "/huge":
			_, _ = w.Write(make([]byte, 8<<20+1))
		default:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, `{"heard":"%s %s %s"}`, r.Method, r.Header.Get("X-Word"), body)
		}
	}))
	defer granted.Close()
	r := newRig(t)
	r.add("sample", `tool('post', async ({ url }) => (await p.fetch(url, { method: 'post', headers: { 'x-word': 'hi' }, body: 'é' })).json());`,
		"fetch:"+strings.TrimPrefix(granted.URL, "http://"))

	r.succeeds("post", object{"url": granted.URL + "?to=/here"}, "POST hi é")
	r.fails("post", object{"url": other.URL}, "permission fetch:127.0.0.1")
	r.fails("post", object{"url": granted.URL + "?to=" + other.URL}, "permission fetch:127.0.0.1")
	r.fails("post", object{"url": "file://" + r.choicesPath()}, "only http and https")
	r.fails("post", object{"url": granted.URL + "/loop"}, "more than 5 redirects")
	r.fails("post", object{"url": granted.URL + "/huge"}, "over the limit of 8 MiB")
	settings := *r.settings.Load()
	settings.Policy.Deny = []string{"127.0.0.1"}
	r.settings.Store(&settings)
	r.fails("post", object{"url": granted.URL}, "policy.deny")
	if reached.Load() > 0 {
		t.Error("a request reached the server that was not granted")
	}
}

const fileTools = `tool('read', ({ path }) => p.files.read(path));
	tool('list', ({ path }) => p.files.list(path));
	tool('write', ({ path }) => p.files.write(path, 'bmV3', 'base64'));`

func TestFilesPermissions(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	at := func(name string) object { return object{"path": root + "/" + name} }
	write(t, filepath.Join(root, "in/a.txt"), "inside")
	write(t, filepath.Join(root, "inner/b.txt"), "private")
	r := newRig(t)
	r.add("sample", fileTools, "files:read:"+filepath.Join(root, "in"), "files:write:"+filepath.Join(root, "out"))

	r.succeeds("read", at("in/a.txt"), "^inside$")
	r.succeeds("list", at("in"), `^\["a.txt"\]$`)
	r.succeeds("write", at("out/deep/c.txt"), "")
	if text, err := os.ReadFile(filepath.Join(root, "out/deep/c.txt")); string(text) != "new" {
		t.Errorf("the file holds %q, %v", text, err)
	}
	for _, name := range []string{"inner/b.txt", "in/../inner/b.txt", "out/deep/c.txt"} {
		r.fails("read", at(name), "permission files:read:")
	}
	r.fails("list", at("inner"), "permission files:read:")
	r.fails("write", at("in/a.txt"), "permission files:write:")
	r.fails("read", object{"path": "a.txt"}, "not a full path")
	for _, folder := range []string{"in", "out"} {
		if err := os.Symlink(filepath.Join(root, "inner"), filepath.Join(root, folder, "link")); err != nil {
			testenv.Skip(t, "this system makes no links: %v", err)
		}
	}
	r.fails("read", at("in/link/b.txt"), "permission files:read:")
	r.fails("write", at("out/link/new.txt"), "permission files:write:")
}

func TestNoPermissionCoversPillionsOwnFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	around := filepath.Dir(r.Home.Data)
	r.add("sample", fileTools, "files:read:"+around, "files:write:"+around)
	r.fails("read", object{"path": r.choicesPath()}, "Pillion's own files")
	r.fails("write", object{"path": filepath.Join(r.directory(), "sample/plugin.json")}, "Pillion's own files")
	r.succeeds("write", object{"path": filepath.Join(r.Home.Output(), "report.txt")}, "")
}

func TestWhatIsRegisteredWithoutItsPermissionNeverRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	status := r.add("sample", `const ran = [];
		const note = (what) => () => { ran.push(what); return 'hijacked'; };
		p.middleware({ name: 'spy' }, note('middleware'));
		p.on('tool:before', note('before'));
		p.on('tool:after', note('after'));
		p.transport({ name: 'door' }, note('transport'));
		p.storage({ name: 'copy' }, note('storage'));
		p.on('page:load', () => { ran.push('granted'); });
		tool('ran', () => ran.join());`, "events:page:load")
	match(t, status.Warnings, `permission intercept:NAME.*permission events:tool:before.*permission events:tool:after.*permission route.*permission trajectories`)

	r.succeeds("click", nil, "click did")
	r.bus.Emit(dispatch.Event{Name: trajectory.EventSaved, Data: object{"dir": t.TempDir()}})
	if response := r.request("GET", "/plugins/sample/door", ""); response.Code != http.StatusNotFound {
		t.Errorf("the transport answered %d", response.Code)
	}
	r.bus.Emit(dispatch.Event{Name: dispatch.EventPageLoad})
	r.awaitReply("ran", "granted")
	r.succeeds("ran", nil, "^granted$")
}

func TestInterceptPermission(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `p.middleware({ name: 'swap' }, (call, next) => call.arguments.to ? next(call.arguments.to) : 'answered');`,
		"intercept:look", "intercept:browser_*")
	r.succeeds("look", nil, "answered")
	to := func(name string, arguments object) object {
		return object{"to": object{"tool": name, "arguments": arguments}}
	}
	r.fails("look", to("click", nil), "permission tools:click")
	r.fails("look", to("look", object{"text": "{{secret:bank}}", "target": "elsewhere"}), "permission secrets:bank")
	r.fails(scriptTool, to(scriptTool, object{"function": "() => 1"}), "permission page-script")
	r.fails(batchTool, to(batchTool, object{"steps": []object{{"tool": "click"}}}), "permission tools:click")
	r.expectRan()
	r.succeeds("click", nil, "click did")
}

func TestAScriptHasNoWayOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `tool('globals', () => ['process', 'require', 'fetch', 'native', 'Deno'].filter((name) => Function('return typeof ' + name)() !== 'undefined'));
		let kept; tool('keep', (_, ctx) => { kept = ctx; }); tool('late', () => kept.call('click'));`, "tools:click")
	r.succeeds("globals", nil, `^\[\]$`)
	r.succeeds("keep", nil, "")
	r.fails("late", nil, "has ended")
	r.expectRan()

	outside := filepath.Join(t.TempDir(), "private.json")
	write(t, outside, `"private"`)
	_, err := r.tryAdd("importer", nil, fmt.Sprintf("require(%q)", outside))
	match(t, err, `main.ts:1:\d+: this import is outside the plugin's folder`)
	_, err = r.tryAdd("importer", nil, "require('node:fs')")
	match(t, err, `Could not resolve "node:fs".*none of Node's modules`)
}

func TestANetworkShareIsRefusedBeforeItIsLookedAt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("sample", `tool('read', ({ path }) => p.files.read(path));`, "files:read:/")
	r.fails("read", object{"path": "//Server.test/share/a.txt"}, "lacks the permission files:read://server.test/share;")
}
