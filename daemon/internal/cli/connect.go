package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/detach"
)

// startWait is how long a daemon may take to answer after it was started.
const startWait = 15 * time.Second

func findHome() (config.Home, error) { return config.FindHome() }

// inHome makes a command's RunE from a function that needs the home.
func inHome(run func(cmd *cobra.Command, args []string, home config.Home) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		home, err := findHome()
		if err != nil {
			return err
		}
		return run(cmd, args, home)
	}
}

// connect returns a client of the home's daemon, and starts the daemon if need be.
func connect(ctx context.Context) (*control.Client, error) {
	home, err := findHome()
	if err != nil {
		return nil, err
	}
	client := control.NewClient(home)
	return client, ensureDaemon(ctx, home, client)
}

// ensureDaemon starts the daemon unless it runs: through the service if there is one, and else detached.
func ensureDaemon(ctx context.Context, home config.Home, client *control.Client) error {
	if client.Running(ctx) {
		return nil
	}
	turn, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	defer control.TakeTurnToStart(turn, home)()
	if client.Running(ctx) {
		return nil
	}
	// A service would only fail on a bad file, out of sight.
	if _, err := config.Load(home); err != nil {
		return fmt.Errorf("the daemon cannot start: %w", err)
	}
	if started, err := startService(home); started && err == nil {
		patience, cancel := context.WithTimeout(ctx, startWait/3)
		defer cancel()
		if client.AwaitRunning(patience) {
			return nil
		}
	}
	return startDetached(ctx, home, client)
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
	lastWords := home.Path("logs", "stderr.log")
	if file, err := os.Create(lastWords); err == nil {
		defer func() { _ = file.Close() }()
		cmd.Stderr = file
	}
	exited, err := detach.Start(cmd)
	if err != nil {
		return fmt.Errorf("the daemon cannot start: %w", err)
	}
	patience, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	go func() {
		select {
		case <-exited:
			cancel()
		case <-patience.Done():
		}
	}()
	// Of two daemons that start at once, one exits, and only after the other answers.
	if client.AwaitRunning(patience) || client.Running(ctx) {
		return nil
	}
	said, _ := os.ReadFile(lastWords)
	if cause := strings.TrimSpace(strings.TrimPrefix(string(said), "pillion:")); cause != "" {
		return fmt.Errorf("the daemon cannot start: %.600s", cause)
	}
	return fmt.Errorf("the daemon did not start within %s; run `pillion serve` to see why", startWait)
}
