// Package clientcmd holds the commands through which clients reach the tools.
package clientcmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{mcpCommand(), tokenCommand(), toolsCommand(), callCommand(), scriptCommand(), routineCommand()}
}
