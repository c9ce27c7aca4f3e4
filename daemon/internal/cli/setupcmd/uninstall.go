package setupcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/installer"
)

func uninstallCommand() *cobra.Command {
	var purge, dryRun bool
	cmd := command.New("uninstall", "Undo `pillion install`, and keep your settings and data", cobra.NoArgs, func(c *command.Context) error {
		setup := daemonctl.Installer(c.Home)
		var err error
		if setup.DryRun = dryRun; !dryRun {
			err = errors.Join(daemonctl.Stop(c, c.Home), tray.Close(c, c.Home))
		}
		err = errors.Join(err, setup.Uninstall())
		kept := fmt.Sprintf("Your settings and data stay in %s; --purge removes them too.", folders(c.Home))
		if purge && err == nil {
			kept, err = purgeHome(c, c.Home, setup)
		}
		printChanges(setup, kept, "Remove Pillion on chrome://extensions, which only you can do.")
		return err
	})
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete your settings, recipes, plugins, history, logs and stored secrets")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list the changes, and make none")
	return cmd
}

func folders(home config.Home) string {
	if home.Settings == home.Data {
		return home.Data
	}
	return home.Settings + " and " + home.Data
}

// purgeHome deletes the keyring's secrets first, because the only list of them is in the home.
func purgeHome(ctx context.Context, home config.Home, setup *installer.Installer) (summary string, err error) {
	store := secrets.Open(home)
	entries, err := store.List()
	for _, entry := range entries {
		if !setup.DryRun && err == nil {
			if err = store.Delete(ctx, entry.Namespace, entry.Name); errors.Is(err, secrets.ErrNotFound) {
				err = nil
			}
		}
		if err == nil {
			setup.Changes = append(setup.Changes, installer.Change{Verb: "remove", What: "a secret in the keyring", Where: entry.Name})
		}
	}
	if err != nil {
		return "Your settings and data were kept.", err
	}
	foreign, err := setup.Purge(!home.Explicit, home.Settings, home.Data)
	if len(foreign) > 0 {
		return fmt.Sprintf("%s stays, because Pillion did not make %q in it.", home.Data, foreign), err
	}
	return "The backups of your clients' settings (*.bak) stay beside them.", err
}
