package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func pairCommand() *cobra.Command {
	var forget bool
	cmd := &cobra.Command{
		Use:   "pair",
		Short: "Connect a browser that cannot reach the native host, such as a Flatpak",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			ctx, out := cmd.Context(), cmd.OutOrStdout()
			client, err := connect(ctx)
			if err != nil {
				return err
			}
			if !forget {
				return pair(ctx, out, home, client)
			}
			count, err := control.Unpair.Call(ctx, client, control.None{})
			fmt.Fprintf(out, "Pairings forgotten: %d.\n", count)
			return err
		}),
	}
	cmd.Flags().BoolVar(&forget, "forget", false, "disconnect every paired browser, and delete its key")
	return cmd
}

func pair(ctx context.Context, out io.Writer, home config.Home, client *control.Client) error {
	code, err := control.PairingCode.Call(ctx, client, control.None{})
	if err = errors.Join(err, writeExtension(home)); err != nil {
		return err
	}
	fmt.Fprintf(out, "Load the extension from %s, open its popup and enter this code:\n\n    %s\n\nIt works once, within %.0f minutes.\n",
		printable.Line(home.Extension()), code, bridge.CodeLife.Minutes())
	if settings, err := config.Load(home); err == nil && settings.Port == 0 {
		fmt.Fprintf(out, "Warning: with `port = 0` the browser loses the daemon when it restarts. Set a port in %s.\n", printable.Line(home.ConfigFile()))
	}
	if !interactive() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, bridge.CodeLife)
	defer cancel()
	var status control.Status
	for {
		if status, err = control.Watch.Call(ctx, client, status.Revision); err != nil {
			return errors.New("no browser used the code; run `pillion pair` for a new one")
		}
		if links, _ := control.GetLinks.Call(ctx, client, control.None{}); links.Paired != "" {
			fmt.Fprintf(out, "Paired with the profile %q.\n", links.Paired)
			return nil
		}
	}
}

func (d *daemon) servePairing(keys pairingKeys) {
	control.PairingCode.Serve(d.control, func(ctx context.Context, _ control.None) (string, error) {
		if err := keys.store.Check(ctx); err != nil {
			return "", fmt.Errorf("a pairing's key is kept in the keyring, and %w", err)
		}
		return d.hub.PairingCode(), nil
	})
	control.Unpair.Serve(d.control, func(ctx context.Context, _ control.None) (count int, err error) {
		defer d.hub.DropPaired()
		for _, entry := range keys.list() {
			if err := keys.store.Delete(ctx, secrets.Pairing, entry.Name); err != nil {
				return count, err
			}
			count++
		}
		return count, nil
	})
}

// pairingKeys keeps the keys of paired profiles in the keyring.
type pairingKeys struct{ store *secrets.Store }

func (k pairingKeys) list() []secrets.Entry {
	entries, _ := k.store.List()
	return slices.DeleteFunc(entries, func(entry secrets.Entry) bool { return entry.Namespace != secrets.Pairing })
}

// Key looks in the list first, so that a stranger's hello cannot make the keyring ask for its password.
func (k pairingKeys) Key(profileID string) (string, error) {
	if !slices.ContainsFunc(k.list(), func(entry secrets.Entry) bool { return entry.Name == profileID }) {
		return "", errors.New("this profile is not paired; run `pillion pair`")
	}
	return k.store.Get(context.Background(), secrets.Pairing, profileID)
}

func (k pairingKeys) SetKey(profileID, key string) error {
	return k.store.Set(context.Background(), secrets.Pairing, profileID, key)
}

// hasPairings reports whether a browser has been told the daemon's port.
func hasPairings(home config.Home) bool { return len(pairingKeys{secrets.Open(home)}.list()) > 0 }
