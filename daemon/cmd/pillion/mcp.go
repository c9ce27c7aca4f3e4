package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/control"
	"github.com/pillion-mcp/pillion/daemon/internal/mcpserver"
	"github.com/pillion-mcp/pillion/daemon/internal/tool"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
)

func mcpCommand() *cobra.Command {
	var profile, toolsets string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on stdio, for Claude Desktop and other clients",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) (err error) {
			relay := &mcpserver.Relay{BuiltIn: builtInTools(), Profile: profile}
			if relay.Toolsets, err = mcpserver.ParseToolsets(toolsets); err != nil {
				return err
			}
			if interactive() {
				fmt.Fprintln(cmd.ErrOrStderr(), "This command waits for an MCP client on stdin. From a shell, try `pillion call`. Ctrl+C ends it.")
			}
			relay.Daemon = control.NewClient(home)
			relay.Start = func(ctx context.Context) error { return ensureDaemon(ctx, home, relay.Daemon) }
			return relay.Serve(cmd.Context(), os.Stdin, os.Stdout)
		}),
	}
	cmd.Flags().StringVar(&profile, "profile", "", "the browser profile, when several are connected")
	cmd.Flags().StringVar(&toolsets, "toolsets", "", "offer only these: read, act, debug, plugins, tasks, default or all")
	return cmd
}

// builtInTools is for listing only: their handlers have no daemon.
func builtInTools() []tool.Tool { return tools.All(&tools.Kit{}) }
