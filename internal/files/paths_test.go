package files

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// Only Windows shows what this setting does, so the other systems check that it is still there.
func TestJunctionsCountAsLinks(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if !slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "DefaultGODEBUG" && strings.Contains(s.Value, "winsymlink=0")
	}) {
		t.Error("go.mod must set winsymlink=0, or a junction leads out of a permitted folder unseen")
	}
}

func TestContainsTakesLetterCaseAsTheDiskDoes(t *testing.T) {
	root := RealPath(t.TempDir())
	folder, shouted := filepath.Join(root, "own"), filepath.Join(root, "OWN")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	_, err := os.Stat(shouted)
	if ignoresCase := err == nil; Contains(folder, filepath.Join(shouted, "file")) != ignoresCase {
		t.Errorf("Contains disagrees with a disk that ignores case: %t", ignoresCase)
	}
}
