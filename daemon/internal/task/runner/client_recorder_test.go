package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/internal/files"
)

func TestOnlyTheOldestRecordingsOfClientsMakeRoom(t *testing.T) {
	const ofTask, renamed, oldest, newer = "20200101-000000-aaaa", "20200102-000000-aaaa-client-mine", "20200103-000000-aaaa-client", "20200104-000000-aaaa-client"
	for limit, want := range map[int64][]string{0: {ofTask, renamed, oldest, newer}, 150_000: {ofTask, renamed, newer}, 1: {ofTask, renamed}} {
		dir, registry := t.TempDir(), dispatch.NewRegistry(&dispatch.Bus{})
		for _, id := range []string{ofTask, renamed, oldest, newer} {
			if err := files.Write(filepath.Join(dir, id, "report.html"), make([]byte, 100_000), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		_ = registry.Set("test", dispatch.Group{Tools: []dispatch.Tool{{Name: "look", ReadOnly: true, Gating: dispatch.GateSites}}})
		var saved []string
		recorder := &runner.ClientRecorder{
			Dir: dir, Registry: registry, Enabled: func() bool { return true }, Limit: func() int64 { return limit },
			Saved: func(dir string) { saved = append(saved, filepath.Base(dir)) },
		}
		// The second client's record is still open when the first one's ends.
		for _, id := range []string{"first", "second"} {
			recorder.Middleware().Wrap(t.Context(), dispatch.Call{Tool: "look", Caller: dispatch.Caller{ID: id}}, func(context.Context, dispatch.Call) dispatch.Result { return dispatch.Result{} })
		}
		recorder.End("first")

		entries, _ := os.ReadDir(dir)
		var left []string
		for _, entry := range entries {
			left = append(left, entry.Name())
		}
		if len(left) != len(want)+2 || !slices.Equal(left[:len(want)], want) || !slices.Contains(left, saved[0]) {
			t.Errorf("the limit %d leaves %q", limit, left)
		}
		recorder.EndAll()
	}
}
