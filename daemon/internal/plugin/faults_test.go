package plugin

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestARunawayPluginIsRestartedAndHarmsNoOther(t *testing.T) {
	for name, c := range map[string]struct{ body, pattern string }{
		"loop":      {`() => { for (;;); }, { timeout: 200 }`, "timed out after 200ms, stuck in a loop"},
		"promises":  {`async () => { for (;;) await 0; }, { timeout: 200 }`, "stuck in a loop"},
		"no limit":  {`() => { for (;;); }`, "computed for 5 s"},
		"leak":      {`() => { const kept = []; for (;;) kept.push('x'.repeat(1 << 20) + kept.length); }`, "more than 256 MiB"},
		"recursion": {`function deep() { return deep() + 1; }`, "main.ts:1: a function calls itself without end"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			bystander := r.add("bystander", `tool('other', () => 'fine');`)
			r.add("sample", `tool('bad', `+c.body+`); tool('good', () => 'back');`)
			r.fails("bad", nil, c.pattern)
			r.succeeds("good", nil, "back")
			r.succeeds("other", nil, "fine")
			match(t, r.statusOf("sample").Metrics, "restarts:1")
			match(t, r.statusOf("bystander").PID, fmt.Sprintf("^%d$", bystander.PID))
		})
	}
}

func TestOneHugeAllocation(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the kernel's ceiling")
	}
	r := newRig(t)
	r.add("sample", `tool('bad', async () => { const kept = new ArrayBuffer(1500 << 20); await new Promise((done) => setTimeout(done, 9000)); return kept.byteLength; });`)
	r.fails("bad", nil, "more than 256 MiB")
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
	r := newRig(t)
	before := r.add("sample", `tool('hang', () => new Promise(() => {}), { timeout: 1 }); tool('say', () => 'fine');`)
	for range 300 {
		r.fails("hang", nil, `timed out after 1ms\.$`)
	}
	r.succeeds("say", nil, "fine")
	match(t, r.statusOf("sample").PID, fmt.Sprintf("^%d$", before.PID))
}

func TestTheProcessHasAnEmptyEnvironment(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("this reads /proc")
	}
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", newRig(t).add("sample", "").PID))
	if err != nil || len(environment) > 0 {
		t.Errorf("the environment has %d bytes, %v", len(environment), err)
	}
}
