package testenv

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// A test that skipped itself in another way would pass unseen under PILLION_TEST_ALL.
func TestTestsSkipOnlyThroughThisPackage(t *testing.T) {
	skip := regexp.MustCompile(`\b(t|b|f|tb|test|it|describe|ctx|context)\.(Skip|Skipf|SkipNow|skip|skipIf|runIf|todo|only)\b`)
	project, checked := os.DirFS("../.."), 0
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == "node_modules" || name == "internal/testenv" || name != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, ".test.ts") {
			return nil
		}
		source, err := fs.ReadFile(project, name)
		if found := skip.Find(source); found != nil {
			t.Errorf("%s uses %s; a Go test skips with testenv.Skip, and a TypeScript test never does", name, found)
		}
		checked++
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
