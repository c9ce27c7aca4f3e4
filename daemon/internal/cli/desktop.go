package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/panel"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/server/metrics"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/nativehost"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/protocol"
)

type linkParts struct{ hub *bridge.Hub }

func desktopCommands() []*cobra.Command {
	return []*cobra.Command{installCommand(), uninstallCommand(), serviceCommand(), doctorCommand(), trayCommand(), pairCommand()}
}

func (d *daemon) startLinks(ctx context.Context) error {
	if err := d.refreshExtension(); err != nil {
		slog.Warn("the extension was not refreshed", "error", err)
	}
	keys := pairingKeys{secrets.Open(d.home)}
	d.hub = bridge.NewHub(ctx, bridge.Options{
		Port: d.port, Origin: extension.Origin, ProfilesFile: d.home.Path("profiles.json"), ExtensionDir: d.home.Extension(), Bus: d.bus, Keys: keys,
	})
	d.links = d.hub
	d.web.Handle("GET /bridge", d.hub)
	control.Ticket.Serve(d.control, func(context.Context, control.None) (protocol.Ticket, error) { return d.hub.Ticket(), nil })
	control.GetLinks.Serve(d.control, func(context.Context, control.None) (control.Links, error) {
		return control.Links{Build: extension.Build(), Mismatch: d.hub.Mismatch(), Paired: d.hub.Paired()}, nil
	})
	d.servePairing(keys)
	return nil
}

// refreshExtension runs before the daemon listens, so after an upgrade the extension finds the new files
// when it reconnects, and reloads itself.
func (d *daemon) refreshExtension() error {
	// A Claude Desktop bundle has no install step.
	if os.Getenv("PILLION_BUNDLE") != "" {
		return prepareBrowser(d.home, "")
	}
	if _, err := os.Stat(d.home.Extension()); err == nil {
		return writeExtension(d.home)
	}
	return nil
}

func (d *daemon) startDesktop(ctx context.Context) error {
	problems := problemsOf(d.home)
	board := panel.Start(ctx, panel.Sources{
		Bus: d.bus, Hub: d.hub, Gate: d.gate, Clients: d.sessions.List, ProfileOf: d.kit.Browser.ProfileOf,
		Problems: func() []protocol.Finding {
			if d.isolated {
				return nil
			}
			return problems(ctx)
		},
	})
	control.WatchPanel.Serve(d.control, board.Watch)
	d.web.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, doctor.Healthy) })
	counted := metrics.New(d.bus, d.plugins.Metrics, d.gauges()...)
	d.web.Handle("GET /metrics", d.authenticated(func(w http.ResponseWriter, r *http.Request, _ dispatch.Caller) { counted.ServeHTTP(w, r) }))
	return nil
}

func (d *daemon) gauges() []metrics.Gauge {
	started := time.Now()
	return []metrics.Gauge{
		{Name: "pillion_browsers", Help: "Connected browser profiles.", Read: func() float64 { return float64(len(d.browsers())) }},
		{Name: "pillion_clients", Help: "Connected clients.", Read: func() float64 { return float64(len(d.sessions.List())) }},
		{Name: "pillion_approvals_pending", Help: "Questions that wait for the user.", Read: func() float64 { return float64(len(d.gate.Pending())) }},
		{Name: "pillion_paused", Help: "1 while every call is refused.", Read: func() float64 { return map[bool]float64{true: 1}[d.paused()] }},
		{Name: "process_start_time_seconds", Help: "When the daemon started.", Read: func() float64 { return float64(started.Unix()) }},
		{Name: "go_goroutines", Help: "Goroutines that exist now.", Read: func() float64 { return float64(runtime.NumGoroutine()) }},
	}
}

func (d *daemon) browsers() []protocol.Browser { return d.hub.Browsers() }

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
