// Package cli is the command line. Each subpackage holds the flags and the printing of one group of commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/clientcmd"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/daemoncmd"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/plugincmd"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/safetycmd"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/setupcmd"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/taskcmd"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/nativehost"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/internal/version"
	"github.com/pillion-mcp/pillion/protocol"
)

// Main runs the command that the arguments name, and exits if it fails.
func Main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(os.Stderr, "pillion:", printable.Text(message))
	}
	if exit, ok := errors.AsType[command.ExitError](err); ok {
		os.Exit(exit.Code)
	}
	os.Exit(1)
}

func run(args []string) error {
	// The browser starts the native host with the calling extension's origin as the first argument.
	if len(args) > 0 && strings.HasPrefix(args[0], "chrome-extension://") {
		return serveNativeHost(args[0])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the command's context. A second one ends the process.
	context.AfterFunc(ctx, stop)
	return rootCommand().ExecuteContext(ctx)
}

func serveNativeHost(origin string) error {
	if origin != extension.Origin+"/" {
		return fmt.Errorf("%s is not the Pillion extension", origin)
	}
	home, err := config.FindHome()
	if err != nil {
		return err
	}
	client := control.NewClient(home)
	return nativehost.Serve(os.Stdin, os.Stdout, nativehost.Daemon{
		Ticket: func(ctx context.Context) (protocol.Ticket, error) {
			return control.Ticket.Call(ctx, client, control.None{})
		},
		Start: func(ctx context.Context) error { return daemonctl.Start(ctx, home) },
	})
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pillion",
		Short: "Let an AI agent work in your own browser",
		Long: "Pillion lets an AI agent work in your own logged-in browser, and asks you before risky actions.\n" +
			"Try it with `pillion demo`, set it up with `pillion install`, and check it with `pillion doctor`.",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addGroup := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	addGroup("Getting started:", setupcmd.Commands()...)
	addGroup("Safety and approvals:", safetycmd.Commands()...)
	addGroup("Clients and tools:", append(clientcmd.Commands(), plugincmd.Command())...)
	addGroup("Tasks:", taskcmd.Commands()...)
	addGroup("The daemon:", daemoncmd.Commands()...)
	root.AddCommand(&cobra.Command{Use: sandbox.Command, Hidden: true, RunE: func(_ *cobra.Command, args []string) error { return sandbox.Serve(args) }})
	root.SetFlagErrorFunc(usageError)
	addUsageToErrors(root)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	return command.ExitError{Code: 2, Err: fmt.Errorf("%w\nUsage: %s\nSee `%s --help`.", err, cmd.UseLine(), cmd.CommandPath())}
}

// addUsageToErrors makes every command answer wrong arguments with the right ones.
func addUsageToErrors(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				if err := check(cmd, args); err != nil {
					return usageError(cmd, err)
				}
				return nil
			}
		}
		addUsageToErrors(cmd)
	}
}
