// Command pillion lets an AI agent ride along in the user's own browser.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "pillion", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(slices.Concat(desktopCommands(), safetyCommands(), taskCommands(), pluginCommands())...)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "pillion:", err)
		os.Exit(1)
	}
}
