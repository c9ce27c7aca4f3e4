package files

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/pillion-mcp/pillion/internal/testenv"
)

func TestAJunctionIsFollowed(t *testing.T) {
	permitted, outside := RealPath(t.TempDir()), RealPath(t.TempDir())
	junction := filepath.Join(permitted, "way out")
	if err := Write(filepath.Join(outside, "diary.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	said, _ := exec.Command("cmd", "/c", "mklink", "/J", junction, outside).CombinedOutput()
	if _, err := os.Stat(filepath.Join(junction, "diary.txt")); err != nil {
		testenv.Skip(t, "this system makes no junctions: %s", said)
	}
	for _, name := range []string{"diary.txt", "yet to be made.txt"} {
		if real := RealPath(filepath.Join(junction, name)); Contains(permitted, real) || !Contains(junction, real) {
			t.Errorf("%s leads to %s", name, real)
		}
	}
}
