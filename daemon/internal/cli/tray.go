package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/detach"
)

func trayCommand() *cobra.Command {
	return withHomeFlag(&cobra.Command{
		Use:   "tray",
		Short: "Show the tray icon",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			client := control.NewClient(home)
			err := (&tray.Tray{
				Home: home, Client: client,
				Start:    func(ctx context.Context) error { return ensureDaemon(ctx, home, client) },
				Problems: problemsOf(home),
			}).Run(cmd.Context())
			// Not a failure, or launchd would try again for ever.
			if errors.Is(err, tray.ErrShown) {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "The tray icon is shown already.")
			}
			return err
		}),
	})
}

// launchTray saves the user a new login. Where there is no tray, the process ends at once.
func launchTray(setup *installer.Installer) {
	_, _ = detach.Start(exec.Command(setup.Binary, "tray"))
}
