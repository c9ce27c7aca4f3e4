package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch/middleware"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
)

type pluginParts struct {
	plugins *plugin.Manager
}

func (d *daemon) startPlugins(context.Context) error {
	registry := d.dispatcher.Registry
	err := registry.Set("Pillion's middleware", dispatch.Group{Middleware: []dispatch.Middleware{
		middleware.Logging(slog.Default()),
		middleware.RateLimit(d.settings),
		middleware.Cache(registry, d.bus, d.settings, middleware.PageVersion(d.kit)),
	}})
	if err != nil {
		return err
	}
	d.plugins = plugin.Start(plugin.Services{
		Kit: d.kit, Settings: d.settings, Port: d.port, Scrub: d.gate.Scrub,
		Secret: func(ctx context.Context, name string) (string, error) { return d.secrets.Get(ctx, secrets.Site, name) },
	})
	d.plugins.ServeControl(d.control)
	d.web.Handle(plugin.RoutePrefix, d.authenticated(d.plugins.ServeTransport))
	d.bus.On(dispatch.EventServerStop, func(dispatch.Event) { d.plugins.Close() })
	return nil
}

func pluginCommands() []*cobra.Command {
	group := &cobra.Command{
		Use:   "plugin",
		Short: "Write, install and manage plugins",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	group.AddCommand(
		pluginNewCommand(), pluginTestCommand(), pluginAddCommand(), pluginListCommand(),
		pluginEnableCommand(), pluginDisableCommand(), pluginReloadCommand(), pluginRemoveCommand(),
	)
	process := &cobra.Command{Use: sandbox.Command, Hidden: true, RunE: func(*cobra.Command, []string) error { return sandbox.Serve() }}
	return []*cobra.Command{group, process}
}
