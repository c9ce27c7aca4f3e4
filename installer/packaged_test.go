package installer

import (
	"errors"
	"maps"
	"os"
	"strings"
	"testing"
)

func TestAnInstallInsideAPackagedAppIsRefused(t *testing.T) {
	const private = "AppData/Local/Packages/Claude_abc/LocalCache/"
	const program = "Roaming/Claude/Claude Extensions/pillion/server/pillion.exe"
	d := newFakeDesktop(t, "windows", "AppData/Local/Google/Chrome/User Data", private+"Local")
	d.put(private+program, "")
	mkdirTemp = func(_, pattern string) (string, error) { return os.MkdirTemp(d.path(private+"Local"), pattern) }
	defer func() { mkdirTemp = os.MkdirTemp }()
	in, before := d.installer(), d.tree()
	in.Binary = d.path("AppData/" + program)

	err := in.InstallHost("")
	if want := "& '" + strings.ReplaceAll(d.path(private+program), "'", "''") + "' install"; !errors.Is(err, ErrPackaged) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s at its end", err, want)
	}
	if probes, _ := os.ReadDir(d.path(private + "Local")); len(probes)+len(d.registered) > 0 || !maps.Equal(d.tree(), before) {
		t.Errorf("left %v and %v", probes, d.registered)
	}
}
