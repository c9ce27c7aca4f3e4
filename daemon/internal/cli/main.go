// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/internal/version"
)

// exitError ends the program with its code. With no err, nothing is printed.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string {
	if e.err == nil {
		return ""
	}
	return e.err.Error()
}

func (e exitError) Unwrap() error { return e.err }

// Main runs the command that the arguments name, and exits if it fails.
func Main() {
	// The browser starts the native host with arguments of its own, which are no command line.
	handled, err := runNativeHost(os.Args[1:])
	if !handled {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		// The first signal ends the command's context. A second one ends the process.
		context.AfterFunc(ctx, stop)
		err = rootCommand().ExecuteContext(ctx)
	}
	if err == nil {
		return
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(os.Stderr, "pillion:", printable.Text(message))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		os.Exit(exit.code)
	}
	os.Exit(1)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "pillion",
		Short: "Let an AI agent ride along in your own browser",
		Long: "Pillion lets an AI agent ride along in your own logged-in browser, while you keep the controls.\n" +
			"Try it with `pillion demo`, set it up with `pillion install`, and check it with `pillion doctor`.",
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(misuse)
	root.AddCommand(demoCommand(), serveCommand(), stopCommand(), statusCommand(), logsCommand(), mcpCommand(), toolsCommand(), callCommand(), tokenCommand())
	root.AddCommand(slices.Concat(desktopCommands(), safetyCommands(), taskCommands(), pluginCommands())...)
	groupCommands(root)
	explainMisuse(root)
	return root
}

// interactive reports whether a person can see a question and type its answer.
func interactive() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}
