package daemonctl

import (
	"os"
	"testing"
)

func TestAStrippedRuntimeFolderIsRestored(t *testing.T) {
	usual := t.TempDir()
	for _, c := range []struct{ inherited, usual, want string }{{"", usual, usual}, {"/mine", usual, "/mine"}, {"", usual + "/none", ""}} {
		t.Setenv("XDG_RUNTIME_DIR", c.inherited)
		if restoreRuntimeDir(c.usual); os.Getenv("XDG_RUNTIME_DIR") != c.want {
			t.Errorf("%+v: got %q", c, os.Getenv("XDG_RUNTIME_DIR"))
		}
	}
}
