// Package throwaway runs a browser with a profile of its own, and leaves no process or folder behind.
package throwaway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	launchWait = 45 * time.Second
	closeWait  = 5 * time.Second
	// maxTempPath leaves room for the socket that Chrome makes in its temporary folder.
	maxTempPath = 55
)

// Options describe a browser to launch.
type Options struct {
	// Profile is the user data folder. The caller removes it.
	Profile string
	// Downloads is where a new profile saves files.
	Downloads string
	Headless  bool
	// DeveloperMode lets an unpacked extension reload itself. It works on Linux only: elsewhere Chrome resets the setting.
	DeveloperMode bool
	// Extensions are folders, loaded as unpacked extensions.
	Extensions []string
	Flags      []string
	// Env is the browser's environment; nil means this process's.
	Env []string
}

// Browser is a running browser.
type Browser struct {
	devtools
	// PID is the main process, which on Unix also leads a process group.
	PID int
	// Kill ends the browser and its helpers at once.
	Kill   func()
	exited chan struct{}
}

// Launch starts a browser. Branded Chrome ignores --load-extension, so extensions are loaded over a DevTools
// pipe, which unlike a debugging port is out of other programs' reach.
func Launch(ctx context.Context, options Options) (*Browser, error) {
	program, err := Find()
	if err != nil {
		return nil, err
	}
	if err := writePreferences(options); err != nil {
		return nil, err
	}
	logPath := filepath.Join(options.Profile, "stderr.log")
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(program, flags(options)...)
	cmd.Env, cmd.Stderr = options.Env, log
	if len(options.Profile) <= maxTempPath {
		cmd.Env = append(cmd.Environ(), "TMPDIR="+options.Profile) // A killed browser leaves files there.
	}
	browser, err := startWithPipes(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", program, err)
	}
	if err := browser.load(ctx, options.Extensions); err != nil {
		browser.Kill()
		said, _ := os.ReadFile(logPath)
		return nil, fmt.Errorf("cannot use %s (%w); set PILLION_BROWSER to a current Chrome or Chromium that is not a Snap or Flatpak. It said: %s",
			program, err, strings.TrimSpace(string(said[max(0, len(said)-500):])))
	}
	return browser, nil
}

func startWithPipes(cmd *exec.Cmd) (*Browser, error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirCommands.Close() }()
	answers, theirAnswers, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commands.Close())
	}
	defer func() { _ = theirAnswers.Close() }()
	kill, err := start(cmd, theirCommands, theirAnswers)
	if err != nil {
		return nil, errors.Join(err, commands.Close(), answers.Close())
	}
	kill = sync.OnceFunc(kill)
	browser := &Browser{devtools: devtools{commands: commands, closed: make(chan struct{})}, PID: cmd.Process.Pid, exited: make(chan struct{})}
	browser.Kill = func() {
		kill()
		<-browser.exited
	}
	go browser.read(answers)
	go func() {
		_ = cmd.Wait()
		kill()
		_, _ = commands.Close(), answers.Close()
		close(browser.exited)
	}()
	return browser, nil
}

func (b *Browser) load(ctx context.Context, extensions []string) error {
	ctx, cancel := context.WithTimeout(ctx, launchWait)
	defer cancel()
	for _, folder := range extensions {
		if err := b.Send(ctx, "", "Extensions.loadUnpacked", map[string]any{"path": folder}, nil); err != nil {
			return err
		}
	}
	return b.Send(ctx, "", "Browser.getVersion", nil, nil)
}

// Exited is closed when the browser is gone.
func (b *Browser) Exited() <-chan struct{} { return b.exited }

// Close quits the browser as a user would, so that its profile is saved.
func (b *Browser) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeWait)
	defer cancel()
	_ = b.Send(ctx, "", "Browser.close", nil, nil)
	select {
	case <-b.exited:
	case <-ctx.Done():
		b.Kill()
	}
}

func flags(options Options) []string {
	list := []string{
		"--user-data-dir=" + options.Profile, "--remote-debugging-pipe", "--enable-unsafe-extension-debugging",
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen", "--window-size=1280,860",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--password-store=basic", "--use-mock-keychain",
		// Preloading the address bar's popups takes as much CPU as all the rest of a start.
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,Translate,MediaRouter,OptimizationHints",
		// Without this, Debian's launcher switches off every extension that is not on the command line.
		"--enable-remote-extensions",
		// Started by an administrator on Windows, Chrome would start itself again with fewer rights, and without the pipes.
		"--do-not-de-elevate",
	}
	if options.Headless {
		list = append(list, "--headless", "--disable-gpu")
	}
	if os.Geteuid() == 0 {
		list = append(list, "--no-sandbox") // Chrome does not start as root with its sandbox.
	}
	if _, err := os.Stat("/.dockerenv"); err == nil {
		list = append(list, "--disable-dev-shm-usage") // Docker's /dev/shm is too small for a large page.
	}
	return slices.Concat(list, options.Flags, []string{"about:blank"})
}

// writePreferences sets up a new profile.
func writePreferences(options Options) error {
	path := filepath.Join(options.Profile, "Default", "Preferences")
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	raw, err := json.Marshal(map[string]any{
		"download":   map[string]any{"default_directory": options.Downloads},
		"extensions": map[string]any{"ui": map[string]any{"developer_mode": options.DeveloperMode}},
	})
	if err != nil {
		return err
	}
	return files.Write(path, raw, 0o600)
}
