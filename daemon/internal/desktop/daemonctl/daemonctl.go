// Package daemonctl starts and stops the daemon from another process: through the system's service manager
// if Pillion is installed there, and otherwise directly.
package daemonctl

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/detach"
)

// startTimeout is how long a daemon may take to answer after it was started.
const startTimeout = 15 * time.Second

// AnswerTimeout is how long a command waits for a daemon that may be stuck.
const AnswerTimeout = 10 * time.Second

// Start returns once the home's daemon answers, and starts it if need be.
func Start(ctx context.Context, home config.Home) error {
	client := control.NewClient(home)
	defer client.Close()
	if client.Running(ctx) {
		return nil
	}
	lockCtx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	defer control.LockStart(lockCtx, home)()
	if client.Running(ctx) {
		return nil
	}
	// Check the settings here, because the user would not see a service fail on them.
	if _, err := config.Load(home); err != nil {
		return fmt.Errorf("the daemon cannot start: %w", err)
	}
	if runtime.GOOS == "linux" {
		restoreRuntimeDir(fmt.Sprint("/run/user/", os.Getuid()))
	}
	if setup := Installer(home); setup.HasService() && setup.StartService() == nil {
		waiting, cancel := context.WithTimeout(ctx, startTimeout/3)
		defer cancel()
		if client.AwaitRunning(waiting) {
			return nil
		}
	}
	return startDetached(ctx, home, client)
}

// restoreRuntimeDir puts back the variable by which systemctl finds the user's manager. Some clients, such as
// Codex, start their servers without it.
func restoreRuntimeDir(usual string) {
	if _, err := os.Stat(usual); err == nil && os.Getenv("XDG_RUNTIME_DIR") == "" {
		_ = os.Setenv("XDG_RUNTIME_DIR", usual)
	}
}

func startDetached(ctx context.Context, home config.Home, client *control.Client) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(home.Path("logs"), 0o700); err != nil {
		return fmt.Errorf("the daemon cannot start: %w; set PILLION_HOME to a folder that you can write to", err)
	}
	cmd := exec.Command(self, "serve")
	cmd.Dir = home.Data
	if home.Explicit {
		cmd.Env = append(os.Environ(), "PILLION_HOME="+home.Data)
	}
	// A file and not a pipe, because the daemon outlives this process. It catches a crash, too.
	stderrPath := home.Path("logs", "stderr.log")
	if file, err := os.Create(stderrPath); err == nil {
		defer func() { _ = file.Close() }()
		cmd.Stderr = file
	}
	exited, err := detach.Start(cmd)
	if err != nil {
		return fmt.Errorf("the daemon cannot start: %w", err)
	}
	waiting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	go func() {
		select {
		case <-exited:
			cancel()
		case <-waiting.Done():
		}
	}()
	// Of two daemons that start at once, one exits, and only after the other answers.
	if client.AwaitRunning(waiting) || client.Running(ctx) {
		return nil
	}
	stderr, _ := os.ReadFile(stderrPath)
	if cause := strings.TrimSpace(strings.TrimPrefix(string(stderr), "pillion:")); cause != "" {
		return fmt.Errorf("the daemon cannot start: %.600s", cause)
	}
	return fmt.Errorf("the daemon did not start within %s; run `pillion serve` to see why", startTimeout)
}

// Stop stops the daemon however it was started. The service goes first, or it could start another.
func Stop(ctx context.Context, home config.Home) error {
	if setup := Installer(home); setup.HasService() {
		_ = setup.StopService() // It may not be running.
	}
	ctx, cancel := context.WithTimeout(ctx, AnswerTimeout)
	defer cancel()
	client := control.NewClient(home)
	// A daemon that is on its way out may hang up without an answer.
	if err := client.Shutdown(ctx); err != nil && (ctx.Err() != nil || client.Running(ctx)) {
		return fmt.Errorf("the daemon did not stop (%w); end the `pillion serve` process by hand", err)
	}
	return nil
}
