package setupcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func pairCommand() *cobra.Command {
	var forget bool
	cmd := command.New("pair", "Connect a browser that cannot reach the native host, such as a Flatpak", cobra.NoArgs, func(c *command.Context) error {
		if err := daemonctl.Start(c, c.Home); err != nil {
			return err
		}
		if !forget {
			return pair(c, c.Home, c.Daemon)
		}
		count, err := control.Unpair.Call(c, c.Daemon, control.None{})
		fmt.Printf("Pairings forgotten: %d.\n", count)
		return err
	})
	cmd.Flags().BoolVar(&forget, "forget", false, "disconnect every paired browser, and delete its key")
	return cmd
}

func pair(ctx context.Context, home config.Home, client *control.Client) error {
	code, err := control.PairingCode.Call(ctx, client, control.None{})
	if err = errors.Join(err, daemonctl.Installer(home).WriteExtension()); err != nil {
		return err
	}
	fmt.Printf("Load the extension from %s, open its popup and enter this code:\n\n    %s\n\nIt works once, within %.0f minutes.\n",
		printable.Line(home.Extension()), code, bridge.CodeTTL.Minutes())
	if settings, err := config.Load(home); err == nil && settings.Port == 0 {
		fmt.Printf("Warning: with `port = 0` the browser loses the daemon when it restarts. Set a port in %s.\n", printable.Line(home.ConfigFile()))
	}
	if !command.Interactive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, bridge.CodeTTL)
	defer cancel()
	var status control.Status
	for {
		if status, err = control.Watch.Call(ctx, client, status.Revision); err != nil {
			return errors.New("no browser used the code; run `pillion pair` for a new one")
		}
		if links, _ := control.GetLinks.Call(ctx, client, control.None{}); links.Paired != "" {
			fmt.Printf("Paired with the profile %q.\n", links.Paired)
			return nil
		}
	}
}
