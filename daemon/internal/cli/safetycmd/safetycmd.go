// Package safetycmd holds the commands that keep the user in control: pause, approvals, grants, history and secrets.
package safetycmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{pauseCommand(), resumeCommand(), approvalsCommand(), approveCommand(), denyCommand(), grantsCommand(), historyCommand(), secretCommand()}
}
