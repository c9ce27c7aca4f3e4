package plugin

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

func TestARunawayPluginIsRestartedAndHarmsNoOther(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		body, pattern string
		limits        sandbox.Limits
	}{
		"loop":      {`() => { for (;;); }, { timeout: 200 }`, "timed out after 200ms, stuck in a loop", sandbox.Limits{}},
		"promises":  {`async () => { for (;;) await 0; }, { timeout: 200 }`, "stuck in a loop", sandbox.Limits{}},
		"no limit":  {`() => { for (;;); }`, "computed for 0.5 s", sandbox.Limits{MemoryBytes: 256 << 20, BusyTime: 500 * time.Millisecond}},
		"leak":      {`() => { const kept = []; for (;;) kept.push('x'.repeat(1 << 20) + kept.length); }`, "more than 32 MiB", sandbox.Limits{MemoryBytes: 32 << 20, BusyTime: time.Minute}},
		"recursion": {`function deep() { return deep() + 1; }`, "main.ts:1: a function calls itself without end", sandbox.Limits{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			bystander := r.add("bystander", `tool('other', () => 'fine');`)
			match(t, r.Limits, `^\{268435456 5s false\}$`)
			r.Limits = cmp.Or(c.limits, r.Limits)
			r.add("sample", `tool('bad', `+c.body+`); tool('good', () => 'back');`)
			r.fails("bad", nil, c.pattern)
			r.succeeds("good", nil, "back")
			r.succeeds("other", nil, "fine")
			match(t, r.statusOf("sample").Metrics, "restarts:1")
			match(t, r.statusOf("bystander").PID, fmt.Sprintf("^%d$", bystander.PID))
		})
	}
}

func (r *rig) crash(pid int) {
	if pid <= 0 {
		r.t.Fatal("the plugin has no process")
	}
	process, err := os.FindProcess(pid)
	must(r.t, err)
	must(r.t, process.Kill())
}

func TestACrashRestartsTheLastGoodVersionWithBackOff(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	folder := r.add("sample", `tool('say', () => 'good');`).Folder
	write(t, filepath.Join(folder, "main.ts"), "broken(")
	for _, pause := range []string{"100ms", "200ms", "400ms"} {
		r.crash(r.statusOf("sample").PID)
		r.awaitProblem("its process crashed.*restarts in " + pause)
		r.succeeds("say", nil, "good")
	}
}

func TestCallsThatNeverAnswerDoNotUseThePluginUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	before := r.add("sample", `tool('hang', () => new Promise(() => {}), { timeout: 1 }); tool('say', () => 'fine');`)
	for range 300 {
		r.fails("hang", nil, `timed out after 1ms\.$`)
	}
	r.succeeds("say", nil, "fine")
	match(t, r.statusOf("sample").PID, fmt.Sprintf("^%d$", before.PID))
}
