package safetycmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

func pauseCommand() *cobra.Command {
	return command.New("pause", "Stop every agent at once, until you resume", cobra.NoArgs, func(c *command.Context) error {
		_, err := command.Call(c, control.SetPaused, true)
		if err == nil {
			fmt.Println("Paused. No agent can read or act until you resume.")
		}
		return err
	})
}

func resumeCommand() *cobra.Command {
	return command.New("resume", "Let agents work again after a pause", cobra.NoArgs, func(c *command.Context) error {
		settings, err := config.Load(c.Home)
		if err != nil {
			return err
		}
		if !settings.Policy.CLIApprovals {
			return errors.New("resuming from the command line is off (policy.cli_approvals in config.toml); resume from Pillion's popup in the browser, or from the tray")
		}
		if _, err = command.Call(c, control.SetPaused, false); err == nil {
			fmt.Println("Resumed.")
		}
		return err
	})
}
