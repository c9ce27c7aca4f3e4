package sandbox

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"time"
)

// TestMain lets the test binary be the sandbox's process too.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == Command {
		_ = Serve(os.Args[2:])
		return
	}
	m.Run()
}

// load runs a script whose requests are answered with their method and data.
func load(t *testing.T, script string) (*Process, error) {
	main, err := os.ReadFile("testdata/guest/main.ts")
	if err != nil {
		t.Fatal(err)
	}
	process, err := Start(Limits{MemoryBytes: 256 << 20, BusyTime: time.Minute}, func(method string, data json.RawMessage) (any, error) {
		return method + " " + string(data), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { process.Kill(errors.New("the test is over")) })
	bundle, err := process.Build(t.Context(), Source{Kind: "script", Main: "job.ts", Text: script})
	if err == nil {
		err = process.Prepare(t.Context(), Runtime{"guest/main.ts": string(main)})
	}
	if err == nil {
		err = process.Load(t.Context(), bundle)
	}
	return process, err
}

func run(t *testing.T, script string) string {
	process, err := load(t, script)
	var answer json.RawMessage
	if err == nil {
		answer, err = process.Run(t.Context(), 21)
	}
	if err != nil {
		return err.Error()
	}
	return string(answer)
}

func TestAScriptFromTextRunsOnTheCallersRuntime(t *testing.T) {
	for script, want := range map[string]string{
		`export default (n: number, ask) => ask('double', n * 2)`:                                               `"double 42"`,
		`export default () => new Promise((done) => setTimeout(done, 1, new URL('/b', 'http://a.test/').href))`: `"http://a.test/b"`,
		"export default () => {\n throw new Error('no') }":                                                      `"no (job.ts:2)"`,
		"\nconst = 1": `job.ts:2:7: Expected identifier but found "="`,
		`import { ask } from './guest/host'; export default ask`: `job.ts:1:21: Could not resolve "./guest/host" (a script has only its own folder, and none of Node's modules)`,
	} {
		if got := run(t, script); got != want {
			t.Errorf("%s gave %s, want %s", script, got, want)
		}
	}
}
