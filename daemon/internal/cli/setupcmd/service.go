package setupcmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

func serviceCommand() *cobra.Command {
	subcommand := func(name, short string, steps ...func(context.Context, config.Home) error) *cobra.Command {
		return command.New(name, short, cobra.NoArgs, func(c *command.Context) error {
			for _, step := range steps {
				if err := step(c, c.Home); err != nil {
					return err
				}
			}
			if running := describeService(c, c.Home); !running && name == "status" {
				return command.ExitError{Code: 3} // As systemctl does.
			}
			return nil
		})
	}
	return command.Group("service", "Start, stop or show the background daemon",
		subcommand("start", "Start the daemon, through the service if one is installed", daemonctl.Start),
		subcommand("stop", "Stop the daemon, until the next login or a client's next call", daemonctl.Stop),
		subcommand("restart", "Stop the daemon and start it again", daemonctl.Stop, daemonctl.Start),
		subcommand("status", "Say whether the service is installed and the daemon runs"),
		withHomeFlag(&cobra.Command{Use: "supervise", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			return daemonctl.Supervise(cmd.Context())
		}}))
}

func describeService(ctx context.Context, home config.Home) (running bool) {
	ctx, cancel := context.WithTimeout(ctx, daemonctl.AnswerTimeout)
	defer cancel()
	status, err := control.GetStatus.Call(ctx, control.NewClient(home), control.None{})
	if running = err == nil; running {
		fmt.Printf("The daemon is running (process %d).\n", status.PID)
	} else {
		fmt.Println("The daemon is stopped.")
	}
	switch setup := daemonctl.Installer(home); {
	case !setup.HasServiceManager():
		fmt.Println("There is no service manager for this user, so clients start the daemon on demand.")
	case !setup.HasService():
		fmt.Println("The service is not installed, so clients start the daemon on demand. `pillion install` installs it.")
	case running && !setup.ServiceRuns():
		fmt.Println("The service is installed, but did not start this daemon. `pillion service restart` hands it over.")
	default:
		fmt.Println("The service is installed, and starts at login.")
	}
	return running
}

// withHomeFlag is for the commands that Windows starts at logon, where no variable can be set.
func withHomeFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("home", "the same as PILLION_HOME", func(dir string) error { return os.Setenv("PILLION_HOME", dir) })
	return cmd
}
