package setupcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/protocol"
)

func trayCommand() *cobra.Command {
	return withHomeFlag(command.New("tray", "Show the tray icon", cobra.NoArgs, func(c *command.Context) error {
		err := (&tray.Tray{
			Home: c.Home, Client: c.Daemon,
			Start:    func(ctx context.Context) error { return daemonctl.Start(ctx, c.Home) },
			Problems: func(ctx context.Context) []protocol.Finding { return doctor.Problems(ctx, c.Home) },
		}).Run(c)
		// Exit with success, because launchd restarts a program that fails.
		if errors.Is(err, tray.ErrShown) {
			_, err = fmt.Println("The tray icon is shown already.")
		}
		return err
	}))
}
