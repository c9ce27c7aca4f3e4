package desktop

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// Options describe a private desktop. The zero value has a daemon and a connected browser, with approvals off.
type Options struct {
	// Settings are lines for the top of config.toml. They default to `port = 0`.
	Settings string
	// Policy are lines under [policy], which other tables may follow. They default to `approvals = "off"`.
	// Unless they set upload_dirs, it is the Files folder.
	Policy string
	// NoDaemon and NoBrowser leave those to the test. With no daemon, the browser is not started either.
	NoDaemon, NoBrowser bool
	// Extensions are folders of other extensions to load.
	Extensions   []string
	BrowserFlags []string
	// Screen gives the browser real windows there. Without one it is headless.
	Screen *Screen
	// Env adds NAME=VALUE entries for pillion's processes.
	Env []string
}

// Desktop is one test's handle on a desktop. Its methods fail that test when something goes wrong.
type Desktop struct {
	*machine
	t testing.TB
}

type machine struct {
	// Root holds everything. Home is PILLION_HOME. Files is where downloads land and uploads may come from.
	Root, Home, Files string
	// Profile is the user data folder of the first browser.
	Profile string
	options Options
	binary  string
	remove  func()
	daemon  *exec.Cmd
	exited  chan struct{}
	// browsers has the first browser first.
	browsers  []*throwaway.Browser
	installed []string
}

// Shared returns the desktop that all tests share, with the zero Options. Leave it as you found it.
func Shared(t testing.TB) *Desktop {
	t.Helper()
	Binary(t)
	suite.mu.Lock()
	defer suite.mu.Unlock()
	if suite.shared == nil {
		d := prepare(t, Options{})
		suite.cleanups = append(suite.cleanups, d.close)
		d.start()
		suite.shared = d.machine
	}
	d := &Desktop{suite.shared, t}
	t.Cleanup(d.explainFailure)
	return d
}

// New makes a desktop that lasts until the end of the test.
func New(t testing.TB, options Options) *Desktop {
	t.Helper()
	d := prepare(t, options)
	t.Cleanup(d.close)
	t.Cleanup(d.explainFailure)
	d.start()
	return d
}

// For returns a handle on the same desktop for a subtest.
func (d *Desktop) For(t testing.TB) *Desktop { return &Desktop{d.machine, t} }

func prepare(t testing.TB, options Options) *Desktop {
	t.Helper()
	d := &Desktop{&machine{options: options, binary: Binary(t), remove: func() {}}, t}
	var err error
	if os.Getenv("KEEP") != "" {
		d.Root, err = os.MkdirTemp("", "pillion-")
		t.Log("keeping", d.Root)
	} else {
		d.Root, d.remove, err = throwaway.Folder()
	}
	check(t, err)
	d.Home, d.Files, d.Profile = filepath.Join(d.Root, "home"), filepath.Join(d.Root, "files"), filepath.Join(d.Root, "profile")
	check(t, os.Mkdir(d.Files, 0o700))
	policy := cmp.Or(options.Policy, `approvals = "off"`)
	if !strings.Contains(policy, "upload_dirs") {
		policy = fmt.Sprintf("upload_dirs = [%q]\n%s", d.Files, policy)
	}
	WriteFile(t, d.ConfigFile(), fmt.Sprintf("%s\n[policy]\n%s\n", cmp.Or(options.Settings, "port = 0"), policy))
	return d
}

func (d *Desktop) start() {
	d.t.Helper()
	if d.options.NoDaemon {
		return
	}
	d.StartDaemon()
	if !d.options.NoBrowser {
		d.StartBrowser()
	}
}

// ConfigFile is the path of config.toml. The daemon loads it again when it is saved.
func (d *Desktop) ConfigFile() string { return filepath.Join(d.Home, "config.toml") }

// Log returns the daemon's log so far.
func (d *Desktop) Log() string { return d.ReadFile("logs/pillion.log") }

// ReadFile returns a file of the home, or "" if there is none.
func (d *Desktop) ReadFile(name string) string {
	text, _ := os.ReadFile(filepath.Join(d.Home, name))
	return string(text)
}

// Stderr returns what the daemons that StartDaemon ran have printed: a crash, or a report of the race detector.
func (d *Desktop) Stderr() string {
	text, _ := os.ReadFile(filepath.Join(d.Root, "stderr.log"))
	return string(text)
}

func (d *Desktop) explainFailure() {
	if d.t.Failed() {
		log := d.Log()
		d.t.Logf("the end of the daemon's log:\n%s%.6000s", log[max(0, len(log)-1500):], d.Stderr())
	}
}

// StartDaemon runs `pillion serve` and waits until it answers.
func (d *Desktop) StartDaemon() {
	d.t.Helper()
	stderr, err := os.OpenFile(filepath.Join(d.Root, "stderr.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(d.t, err)
	defer func() { _ = stderr.Close() }()
	cmd, exited := d.Command("serve"), make(chan struct{})
	cmd.Stderr = stderr
	check(d.t, cmd.Start())
	d.daemon, d.exited = cmd, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	Eventually(d.t, "the daemon to answer", func() bool {
		select {
		case <-exited:
			d.t.Fatalf("the daemon exited: %s", d.Stderr())
		default:
		}
		return d.Run("status").OK()
	})
}

// KillDaemon ends the daemon as a crash would, whoever started it.
func (d *Desktop) KillDaemon() {
	d.t.Helper()
	pid := d.Status().PID
	process, err := os.FindProcess(pid)
	check(d.t, err)
	check(d.t, process.Kill())
	if d.daemon != nil && d.daemon.Process.Pid == pid {
		<-d.exited
		return
	}
	Eventually(d.t, "the daemon to be gone", func() bool {
		status, running := d.TryStatus()
		return !running || status.PID != pid
	})
}

func (m *machine) close() {
	for _, browser := range slices.Backward(m.browsers) {
		browser.Kill()
	}
	_ = m.Command("stop").Run()
	if m.daemon != nil {
		_ = m.daemon.Process.Kill()
		<-m.exited
	}
	m.remove()
}
