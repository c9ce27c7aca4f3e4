// Package plugincmd holds `pillion plugin`.
package plugincmd

import (
	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
)

// Command returns `pillion plugin` with its subcommands.
func Command() *cobra.Command {
	return command.Group("plugin", "Write, install and manage plugins",
		newCommand(), testCommand(), addCommand(), listCommand(), enableCommand(), disableCommand(), reloadCommand(), removeCommand())
}
