package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/control"
	"github.com/pillion-mcp/pillion/daemon/internal/nativehost"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/protocol"
)

type linkParts struct{ hub *bridge.Hub }

func desktopCommands() []*cobra.Command { return []*cobra.Command{installCommand()} }

func (d *daemon) startLinks(ctx context.Context) error {
	// After an upgrade, the extension finds the new files when it reconnects, and reloads itself.
	if _, err := os.Stat(d.home.Extension()); err == nil {
		if err := extension.Write(d.home.Extension()); err != nil {
			slog.Warn("the extension was not refreshed", "error", err)
		}
	}
	d.hub = bridge.NewHub(ctx, bridge.Options{
		Port: d.port, Origin: extension.Origin, ProfilesFile: d.home.Path("profiles.json"), Bus: d.bus, Keys: pairingKeys{},
	})
	d.links = d.hub
	d.web.Handle("GET /bridge", d.hub)
	control.Ticket.Serve(d.control, func(context.Context, control.None) (protocol.Ticket, error) { return d.hub.Ticket(), nil })
	return nil
}

type pairingKeys struct{}

func (pairingKeys) Key(string) (string, error)  { return "", errors.ErrUnsupported }
func (pairingKeys) SetKey(string, string) error { return errors.ErrUnsupported }

func hasPairings(config.Home) bool { return false }

func (d *daemon) startDesktop(context.Context) error { return nil }

func (d *daemon) browsers() []protocol.Browser { return d.hub.Browsers() }

func startService(config.Home) (started bool, err error) { return false, nil }

// runNativeHost serves the browser, which passes the calling extension's origin as the first argument.
func runNativeHost(args []string) (handled bool, err error) {
	if len(args) == 0 || !strings.HasPrefix(args[0], "chrome-extension://") {
		return false, nil
	}
	if args[0] != extension.Origin+"/" {
		return true, fmt.Errorf("%s is not the Pillion extension", args[0])
	}
	home, err := findHome()
	if err != nil {
		return true, err
	}
	client := control.NewClient(home)
	return true, nativehost.Serve(os.Stdin, os.Stdout, nativehost.Daemon{
		Ticket: func(ctx context.Context) (protocol.Ticket, error) {
			return control.Ticket.Call(ctx, client, control.None{})
		},
		Start: func(ctx context.Context) error { return ensureDaemon(ctx, home, client) },
	})
}
