package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestTheKernelRefusesOneHugeAllocation(t *testing.T) {
	got := run(t, `export default async () => { const kept = new ArrayBuffer(1500 << 20); await new Promise((done) => setTimeout(done, 9000)); return kept.byteLength; }`)
	if !strings.Contains(got, "more than 256 MiB") {
		t.Errorf("got %s", got)
	}
}

func TestTheProcessHasAnEmptyEnvironment(t *testing.T) {
	process, err := load(t, "")
	environment, readErr := os.ReadFile(fmt.Sprintf("/proc/%d/environ", process.ID))
	if err := errors.Join(err, readErr); err != nil || len(environment) > 0 {
		t.Errorf("the environment has %d bytes, %v", len(environment), err)
	}
}
