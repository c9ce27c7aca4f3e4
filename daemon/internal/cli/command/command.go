// Package command holds what every command shares: its context, its output and its exit code.
package command

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// Context is one run of a command. It ends at Ctrl+C.
type Context struct {
	context.Context
	Args []string
	Home config.Home
	// Daemon reaches the home's daemon, which may not be running.
	Daemon *control.Client
}

// New makes a command that works in Pillion's home.
func New(use, short string, args cobra.PositionalArgs, run func(*Context) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
		home, err := config.FindHome()
		if err != nil {
			return err
		}
		return run(&Context{Context: cmd.Context(), Args: args, Home: home, Daemon: control.NewClient(home)})
	}}
}

// Group makes a command that only holds subcommands.
func Group(use, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(subcommands...)
	return cmd
}

// Arg returns a positional argument, or "" if it was left out.
func (c *Context) Arg(index int) string {
	if index < len(c.Args) {
		return c.Args[index]
	}
	return ""
}

// Call calls one of the daemon's routes, and starts the daemon if need be.
func Call[In, Out any](c *Context, route control.Route[In, Out], in In) (out Out, err error) {
	if err := daemonctl.Start(c, c.Home); err != nil {
		return out, err
	}
	return route.Call(c, c.Daemon, in)
}

// ExitError ends the program with its code. With no Err, nothing is printed.
type ExitError struct {
	Code int
	Err  error
}

func (e ExitError) Error() string {
	if e.Err == nil {
		return ""
	}
	return e.Err.Error()
}

func (e ExitError) Unwrap() error { return e.Err }
