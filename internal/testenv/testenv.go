// Package testenv decides which tests run on this machine. Tests skip only through it.
package testenv

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// Skip skips a test that this machine cannot run. With PILLION_TEST_ALL set, as in CI, it fails the test instead.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("PILLION_TEST_ALL") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Symlink makes a link, or skips the test. Windows asks for a privilege, and Wine only pretends to make one.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	err := os.Symlink(target, link)
	if err == nil {
		_, err = os.Readlink(link)
	}
	if err != nil {
		Skip(t, "this account cannot make links: %v", err)
	}
}

// OptIn leaves out the long runs whose names match pattern, unless their flag is set. They do not show as
// skipped. Call it from TestMain.
func OptIn(enabled *bool, pattern string) {
	flag.Parse()
	if skip := flag.Lookup("test.skip").Value; !*enabled {
		_ = skip.Set(strings.TrimPrefix(skip.String()+"|"+pattern, "|"))
	}
}
