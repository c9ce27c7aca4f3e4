package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/host"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

// TestMain lets the test binary be the plugins' process too, so these tests run the real sandbox.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == sandbox.Command {
		_ = sandbox.Serve(os.Args[2:])
		return
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

const scriptTool, batchTool, taskTool = "browser_evaluate", "browser_batch", "task_start"

type object = map[string]any

// rig is a manager on a real dispatcher, whose built-in tools only record their calls. e2e has the browser.
type rig struct {
	*Manager
	t        testing.TB
	settings atomic.Pointer[config.Config]
	// gate holds each call of the tool "wait" until it is sent to.
	gate chan struct{}

	recording sync.Mutex
	calls     []dispatch.Call
	problems  []string
}

type openGuard struct{}

func (openGuard) Before(ctx context.Context, _ dispatch.Call) (context.Context, context.CancelFunc, error) {
	return ctx, func() {}, nil
}
func (openGuard) After(_ dispatch.Call, result dispatch.Result) dispatch.Result { return result }

func newRig(t testing.TB) *rig {
	home, err := config.HomeAt(t.TempDir())
	must(t, err)
	return rigAt(t, home)
}

func rigAt(t testing.TB, home config.Home) *rig {
	r := &rig{t: t, gate: make(chan struct{})}
	settings := config.Default()
	settings.Plugins.Directory = home.Plugins()
	r.settings.Store(settings)
	bus := &dispatch.Bus{}
	bus.On(dispatch.EventPluginError, func(e dispatch.Event) { r.record(func() { r.problems = append(r.problems, e.Data["error"].(string)) }) })
	dispatcher := dispatch.New(bus, openGuard{})
	var builtIn []dispatch.Tool
	for _, name := range []string{"click", "look", "missing", "wait", scriptTool, batchTool, taskTool} {
		builtIn = append(builtIn, dispatch.Tool{
			Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Gating: dispatch.GateEffect, ReadOnly: name == "look", Handler: r.builtIn,
		})
	}
	must(t, dispatcher.Registry.Set("Pillion", dispatch.Group{Tools: builtIn}))
	r.Manager = Start(host.Services{
		Deps:   &tools.Deps{Home: home, Dispatcher: dispatcher, Settings: r.settings.Load},
		Secret: func(_ context.Context, name string) (string, error) { return "value of " + name, nil },
		Scrub:  func(text string) string { return text },
	})
	t.Cleanup(r.Close)
	return r
}

func (r *rig) builtIn(ctx context.Context, call dispatch.Call) dispatch.Result {
	r.record(func() { r.calls = append(r.calls, call) })
	switch call.Tool {
	case "missing":
		return dispatch.Failure(protocol.Errorf(protocol.CodeNotFound, "No such element."))
	case "wait":
		select {
		case <-r.gate:
		case <-ctx.Done():
			return dispatch.Failure(ctx.Err())
		}
	}
	arguments, _ := json.Marshal(call.Arguments)
	return dispatch.Result{Text: fmt.Sprintf("%s did %s", call.Tool, arguments)}
}

func (r *rig) record(change func()) {
	r.recording.Lock()
	defer r.recording.Unlock()
	change()
}

// ran lists the built-in tools that were reached.
func (r *rig) ran() (names []string) {
	r.record(func() {
		for _, call := range r.calls {
			names = append(names, call.Tool)
		}
	})
	return names
}

func (r *rig) expectRan(names ...string) {
	r.t.Helper()
	if ran := r.ran(); !slices.Equal(ran, names) {
		r.t.Fatalf("the tools that ran are %q, want %q", ran, names)
	}
}

func (r *rig) awaitProblem(pattern string) {
	r.t.Helper()
	eventually(r.t, "a plugin:error like "+pattern, func() (found bool) {
		r.record(func() { found = slices.ContainsFunc(r.problems, regexp.MustCompile(pattern).MatchString) })
		return found
	})
}

// source wraps the body of a main function, on the file's first line. tool(NAME, RUN, OPTIONS) is a shorthand.
func source(body string) string {
	return `export default async function (p: any) { const tool = (name, run, more) => p.tool({ name, description: 'A test.', ...more }, run); ` + body + "\n}"
}

func writePlugin(t testing.TB, folder, name string, fields object, body string) string {
	all := object{"name": name, "version": "1.0.0", "main": "main.ts"}
	maps.Copy(all, fields)
	text, err := json.Marshal(all)
	must(t, err)
	write(t, filepath.Join(folder, "main.ts"), source(body))
	write(t, filepath.Join(folder, manifest.FileName), string(text))
	return folder
}

func (r *rig) tryAdd(name string, fields object, body string) (Status, error) {
	return r.addFolder(writePlugin(r.t, r.t.TempDir(), name, fields, body))
}

func (r *rig) addFolder(folder string) (Status, error) {
	wanted, err := manifest.Read(folder)
	must(r.t, err)
	return r.Add(Addition{Folder: folder, Granted: wanted.Access})
}

// add installs a plugin with the permissions, all granted.
func (r *rig) add(name, body string, permissions ...string) Status {
	r.t.Helper()
	status, err := r.tryAdd(name, object{"permissions": permissions}, body)
	must(r.t, err)
	return status
}

func (r *rig) configure(change func(*config.Plugins)) {
	settings := *r.settings.Load()
	change(&settings.Plugins)
	r.settings.Store(&settings)
	r.bus.Emit(dispatch.Event{Name: dispatch.EventConfigChanged})
}

func (r *rig) statusOf(name string) Status {
	all, err := r.List()
	must(r.t, err)
	for _, status := range all {
		if status.Name == name {
			return status
		}
	}
	return Status{}
}

func (r *rig) callOf(name string) dispatch.Call {
	return dispatch.Call{Tool: name, Caller: dispatch.Caller{ID: "c1", Name: "tester"}}
}

func (r *rig) call(name string, arguments object) dispatch.Result {
	call := r.callOf(name)
	call.Arguments = arguments
	return r.Dispatcher.Call(context.Background(), call)
}

func (r *rig) succeeds(name string, arguments object, pattern string) dispatch.Result {
	r.t.Helper()
	return expect(r.t, r.call(name, arguments), false, pattern)
}

func (r *rig) fails(name string, arguments object, pattern string) dispatch.Result {
	r.t.Helper()
	return expect(r.t, r.call(name, arguments), true, pattern)
}

func (r *rig) awaitReply(name, pattern string) {
	r.t.Helper()
	eventually(r.t, name+" to say "+pattern, func() bool { return regexp.MustCompile(pattern).MatchString(r.call(name, nil).Text) })
}

func expect(t testing.TB, result dispatch.Result, failed bool, pattern string) dispatch.Result {
	t.Helper()
	if result.IsError != failed {
		t.Errorf("isError is %v: %.500s", result.IsError, result.Text)
	}
	match(t, result.Text, pattern)
	return result
}

func match(t testing.TB, got any, pattern string) {
	t.Helper()
	if text := fmt.Sprint(got); !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("%.500q does not match %s", text, pattern)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	must(t, files.Write(path, []byte(content), 0o600))
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}
