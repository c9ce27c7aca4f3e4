// Package desktop gives a test one user's desktop in a temporary folder: the real binary, its daemon, a real
// browser with the extension, MCP clients on the official Go SDK, and a web site on loopback.
//
//	func TestClick(t *testing.T) {
//		agent := desktop.Shared(t).Agent(t)
//		agent.Open(`<button onclick="say('saved')">Save</button>`)
//		agent.Must("browser_click", desktop.Args{"target": agent.Ref(`button "Save"`)}).Match(`Clicked button "Save"`)
//		agent.Site.Heard("saved")
//	}
//
// Use Shared where you can, and New for a test that needs its own settings or breaks something.
// HEADED=1 shows the browser, KEEP=1 keeps the folders, PILLION names a binary to use in place of a fresh
// build, and PILLION_BROWSER names the browser. A test that fails prints the end of the daemon's log.
package desktop

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/internal/testenv"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// Patience is how long Eventually waits. It is generous, because only a failing test uses it up.
const Patience = 30 * time.Second

// suite holds what outlives single tests.
var suite struct {
	mu       sync.Mutex
	cleanups []func()
	shared   *machine
}

// Main runs a package's tests and then takes down what they shared. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	for _, cleanup := range slices.Backward(suite.cleanups) {
		cleanup()
	}
}

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Binary returns the path of pillion, built once, with the tests' own build tags and race detector.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	check(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	if given := os.Getenv("PILLION"); given != "" {
		return filepath.Abs(given)
	}
	folder, remove, err := throwaway.Folder()
	if err != nil {
		return "", err
	}
	suite.cleanups = append(suite.cleanups, remove)
	path := filepath.Join(folder, "pillion")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	arguments := []string{"build", "-ldflags=-w", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "-race" || setting.Key == "-tags" {
				arguments = append(arguments, setting.Key+"="+setting.Value)
			}
		}
	}
	cmd := exec.Command("go", append(arguments, "./daemon/cmd/pillion")...)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot build pillion: %w\n%s", err, output)
	}
	return path, nil
})

// Eventually waits until holds is true, and fails the test if Patience runs out.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	pause := 5 * time.Millisecond
	for deadline := time.Now().Add(Patience); !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(pause)
	}
}

// WriteFile writes a file, making its folder if need be, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Need skips a test that lacks a program or a file, and names the Debian packages that have it.
// With PILLION_TEST_ALL set, as in CI, it fails the test.
func Need(t testing.TB, programOrFile, packages string) {
	t.Helper()
	if _, err := exec.LookPath(programOrFile); err == nil {
		return
	}
	if _, err := os.Stat(programOrFile); err == nil && filepath.IsAbs(programOrFile) {
		return
	}
	testenv.Skip(t, "%s is missing; install it with: sudo apt-get install --no-install-recommends %s", programOrFile, packages)
}

// Publish replaces the figures between <!-- NAME --> and <!-- /NAME --> in docs/internals/evaluations.md.
func Publish(t testing.TB, name, figures string) {
	t.Helper()
	path := filepath.Join(Root(), "docs", "internals", "evaluations.md")
	page, err := os.ReadFile(path)
	check(t, err)
	opening, closing := "<!-- "+name+" -->\n", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		t.Fatalf("%s has no place marked %s", path, opening)
	}
	WriteFile(t, path, before+opening+figures+closing+after)
}
