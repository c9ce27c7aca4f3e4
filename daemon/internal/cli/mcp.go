package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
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
	relay := &mcp.Relay{BuiltIn: builtInTools(), Profile: flags.profile, Toolsets: toolsets}
	home, err := findHome()
	switch {
	case flags.isolated:
		if err != nil {
			home.Settings = "" // A container may have no home folder.
		}
		private, err := isolate(ctx, flags.privateHome, home.Settings, flags.headless)
		if err != nil {
			return err
		}
		defer private.close()
		go func() { _ = private.ready(ctx) }() // The first call reports a failure.
		relay.Daemon, relay.Ready = private.client, private.ready
		relay.Start = func(context.Context) error { return private.awaitDaemon() }
	case err != nil:
		return err
	case flags.headless:
		return errors.New("--headless is for a throwaway browser; add --isolated")
	default:
		relay.Daemon = control.NewClient(home)
		relay.Start = func(ctx context.Context) error { return ensureDaemon(ctx, home, relay.Daemon) }
	}
	if interactive() {
		fmt.Fprintln(os.Stderr, "This command waits for an MCP client on stdin. From a shell, try `pillion call`. Ctrl+C ends it.")
	}
	return relay.Serve(ctx, os.Stdin, os.Stdout)
}

// builtInTools is for listing only: their handlers have no daemon.
func builtInTools() []dispatch.Tool {
	return append(tools.All(&tools.Kit{}), (&runner.Manager{}).Tools()...)
}
