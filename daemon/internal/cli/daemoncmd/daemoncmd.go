// Package daemoncmd holds the commands that run, inspect and stop the daemon.
package daemoncmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/server"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// Commands returns the package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{serveCommand(), statusCommand(), logsCommand(), stopCommand()}
}

func serveCommand() *cobra.Command {
	return command.New("serve", "Run the daemon in the foreground", cobra.NoArgs, func(c *command.Context) error {
		daemon, err := server.New(c, server.Config{Home: c.Home})
		if err == nil {
			daemon.Run()
		}
		return err
	})
}

func stopCommand() *cobra.Command {
	return command.New("stop", "Stop the daemon; a client's next call starts it again", cobra.NoArgs, func(c *command.Context) error {
		ctx, cancel := context.WithTimeout(c, daemonctl.AnswerTimeout)
		defer cancel()
		switch err := c.Daemon.Shutdown(ctx); {
		case errors.Is(err, control.ErrNotRunning):
			fmt.Println("The daemon is not running.")
		case err != nil:
			return fmt.Errorf("the daemon did not stop (%w); end the `pillion serve` process by hand", err)
		default:
			fmt.Println("The daemon has stopped.")
		}
		return nil
	})
}
