package clientcmd

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/server"
	"github.com/pillion-mcp/pillion/daemon/internal/server/isolated"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
)

type mcpFlags struct {
	profile, toolsets, privateHome string
	isolated, headless             bool
}

func mcpCommand() *cobra.Command {
	var flags mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on stdio, for Claude Desktop and other clients",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return serveStdio(cmd.Context(), flags) },
	}
	cmd.Flags().StringVar(&flags.profile, "profile", "", "the browser profile, when several are connected")
	cmd.Flags().StringVar(&flags.toolsets, "toolsets", "", "offer only these: read, act, debug, plugins, tasks, default or all")
	cmd.Flags().BoolVar(&flags.isolated, "isolated", false, "use a private daemon and a throwaway browser, with approvals off")
	cmd.Flags().BoolVar(&flags.headless, "headless", false, "with --isolated, show no window")
	cmd.Flags().StringVar(&flags.privateHome, "private-home", "", "with --isolated, the folder of the private daemon; the caller removes it")
	_ = cmd.Flags().MarkHidden("private-home")
	cmd.MarkFlagsMutuallyExclusive("isolated", "profile")
	return cmd
}

func serveStdio(ctx context.Context, flags mcpFlags) error {
	toolsets, err := mcp.ParseToolsets(flags.toolsets)
	if err != nil {
		return err
	}
	relay := &mcp.Relay{BuiltIn: server.BuiltInTools(), Profile: flags.profile, Toolsets: toolsets}
	home, err := config.FindHome()
	switch {
	case flags.isolated:
		if err != nil {
			home.Settings = "" // A container may have no home folder.
		}
		private, err := isolated.Start(ctx, isolated.Options{Data: flags.privateHome, Settings: home.Settings, Headless: flags.headless})
		if err != nil {
			return err
		}
		defer private.Close()
		go func() { _, _ = private.Browser() }() // The first call reports a failure.
		relay.Daemon = private.Client
		relay.Ready = func(context.Context) error { _, err := private.Browser(); return err }
		relay.Start = func(context.Context) error { return private.AwaitStart() }
	case err != nil:
		return err
	case flags.headless:
		return command.ErrHeadlessAlone
	default:
		relay.Daemon = control.NewClient(home)
		relay.Start = func(ctx context.Context) error { return daemonctl.Start(ctx, home) }
	}
	if command.Interactive() {
		fmt.Fprintln(os.Stderr, "This command waits for an MCP client on stdin. From a shell, try `pillion call`. Ctrl+C ends it.")
	}
	return relay.Serve(ctx, os.Stdin, os.Stdout)
}
