// Package taskcmd holds the commands that run tasks and manage recipes.
package taskcmd

import (
	"github.com/spf13/cobra"
)

// Commands returns the package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{runCommand(), cancelCommand(), replayCommand(), recipesCommand()}
}
