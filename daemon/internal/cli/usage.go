package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// groupCommands sorts the help's list of commands under headings, in the order in which people meet them.
func groupCommands(root *cobra.Command) {
	for _, group := range []struct{ title, names string }{
		{"Getting started:", "demo install doctor uninstall pair tray service"},
		{"Keeping the controls:", "pause resume approvals approve deny grants history secret"},
		{"Clients and tools:", "mcp token tools call plugin"},
		{"Tasks:", "run cancel replay recipes"},
		{"The daemon:", "serve status logs stop"},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range root.Commands() {
			if slices.Contains(strings.Fields(group.names), cmd.Name()) {
				cmd.GroupID = group.title
			}
		}
	}
}

func misuse(cmd *cobra.Command, err error) error {
	return exitError{2, fmt.Errorf("%w\nUsage: %s\nSee `%s --help`.", err, cmd.UseLine(), cmd.CommandPath())}
}

// explainMisuse makes wrong arguments show the right ones. Left alone, cobra answers an unknown subcommand with success.
func explainMisuse(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.Runnable() {
			cmd.Args = cobra.NoArgs
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				if err := check(cmd, args); err != nil {
					return misuse(cmd, err)
				}
				return nil
			}
		}
		explainMisuse(cmd)
	}
}
