package setupcmd

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/internal/detach"
	"github.com/pillion-mcp/pillion/protocol"
)

func trayCommand() *cobra.Command {
	var retries int
	cmd := withHomeFlag(command.New("tray", "Show the tray icon", cobra.NoArgs, func(c *command.Context) error {
		err := (&tray.Tray{
			Home: c.Home, Client: c.Daemon,
			Start:       func(ctx context.Context) error { return daemonctl.Start(ctx, c.Home) },
			OpenBrowser: func(context.Context) error { return doctor.OpenBrowser(daemonctl.Installer(c.Home)) },
			Problems:    func(ctx context.Context) []protocol.Finding { return doctor.Problems(ctx, c.Home) },
		}).Run(c)
		switch {
		case errors.Is(err, tray.ErrShown):
			_, err = fmt.Println("The tray icon is shown already.")
		case errors.Is(err, tray.ErrNoIcon) && retries > 0 && c.Err() == nil:
			// The library can try only once in a process.
			_, err = detach.Start(exec.Command(daemonctl.Installer(c.Home).Binary, "tray", "--retries", strconv.Itoa(retries-1)))
			fmt.Println("The desktop did not accept the tray icon. Pillion tries again in the background.")
		}
		return err
	}))
	cmd.Flags().IntVar(&retries, "retries", 5, "how often to try again if the desktop refuses the icon")
	_ = cmd.Flags().MarkHidden("retries")
	return cmd
}
