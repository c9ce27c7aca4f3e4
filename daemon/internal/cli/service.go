package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

func serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "service",
		Short: "Start, stop or show the background daemon",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	add := func(name, short string, steps ...func(context.Context, config.Home) error) {
		cmd.AddCommand(&cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			for _, step := range steps {
				if err := step(cmd.Context(), home); err != nil {
					return err
				}
			}
			if running := describeService(cmd.Context(), cmd.OutOrStdout(), home); !running && name == "status" {
				return exitError{code: 3} // As systemctl does.
			}
			return nil
		})})
	}
	start := func(ctx context.Context, home config.Home) error {
		return ensureDaemon(ctx, home, control.NewClient(home))
	}
	add("start", "Start the daemon, through the service if one is installed", start)
	add("stop", "Stop the daemon, until the next login or a client's next call", stopDaemon)
	add("restart", "Stop the daemon and start it again", stopDaemon, start)
	add("status", "Say whether the service is installed and the daemon runs")
	cmd.AddCommand(withHomeFlag(&cobra.Command{Use: "supervise", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return supervise(cmd.Context())
	}}))
	return cmd
}

func describeService(ctx context.Context, out io.Writer, home config.Home) (running bool) {
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	status, err := control.GetStatus.Call(ctx, control.NewClient(home), control.None{})
	if running = err == nil; running {
		fmt.Fprintf(out, "The daemon is running (process %d).\n", status.PID)
	} else {
		fmt.Fprintln(out, "The daemon is stopped.")
	}
	switch setup, _ := newInstaller(home); {
	case !setup.HasServiceManager():
		fmt.Fprintln(out, "There is no service manager for this user, so clients start the daemon on demand.")
	case !setup.HasService():
		fmt.Fprintln(out, "The service is not installed, so clients start the daemon on demand. `pillion install` installs it.")
	case running && !setup.ServiceRuns():
		fmt.Fprintln(out, "The service is installed, but did not start this daemon. `pillion service restart` hands it over.")
	default:
		fmt.Fprintln(out, "The service is installed, and starts at login.")
	}
	return running
}

// startService starts the home's daemon through its service, if it has one.
func startService(home config.Home) (started bool, err error) {
	setup, err := newInstaller(home)
	if err != nil || !setup.HasService() {
		return false, err
	}
	return true, setup.StartService()
}

// stopDaemon stops the daemon however it was started. The service goes first, or it could start another.
func stopDaemon(ctx context.Context, home config.Home) error {
	if setup, err := newInstaller(home); err == nil && setup.HasService() {
		_ = setup.StopService() // It may not be running.
	}
	ctx, cancel := context.WithTimeout(ctx, answerWait)
	defer cancel()
	client := control.NewClient(home)
	// A daemon that is on its way out may hang up without an answer.
	if err := client.Shutdown(ctx); err != nil && (ctx.Err() != nil || client.Running(ctx)) {
		return fmt.Errorf("the daemon did not stop (%w); end the `pillion serve` process by hand", err)
	}
	return nil
}

// withHomeFlag is for the commands that Windows starts at logon, where no variable can be set.
func withHomeFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("home", "the same as PILLION_HOME", func(dir string) error { return os.Setenv("PILLION_HOME", dir) })
	return cmd
}

// supervise runs the daemon again after a crash, and gives up on one that cannot start.
func supervise(ctx context.Context) error {
	const maxQuickFailures = 10
	self, err := os.Executable()
	for failures := 0; failures < maxQuickFailures && self != ""; failures++ {
		began := time.Now()
		if err = exec.CommandContext(ctx, self, "serve").Run(); err == nil || ctx.Err() != nil {
			return nil
		}
		if time.Since(began) > time.Minute {
			failures = 0
		}
		time.Sleep(time.Second)
	}
	return err
}
