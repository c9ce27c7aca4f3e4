package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/collect"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/panel"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/settingspage"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch/middleware"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/host"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/redact"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/script"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/daemon/internal/server/metrics"
	"github.com/pillion-mcp/pillion/daemon/internal/task/manager"
	"github.com/pillion-mcp/pillion/daemon/internal/task/runner"
	"github.com/pillion-mcp/pillion/daemon/internal/task/trajectory"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/protocol"
)

// routes are what the daemon serves: control on the per-user socket, and web on the loopback port.
type routes struct{ control, web *http.ServeMux }

// BuiltInTools lists Pillion's own tools without a daemon. Their handlers must not be called.
func BuiltInTools() []dispatch.Tool {
	return slices.Concat(tools.All(&tools.Deps{}), (&script.Runner{}).Tools(), (&collect.Collector{}).Tools(), (&routine.Service{}).Group().Tools, (&manager.Manager{}).Tools())
}

// wire makes every part of the daemon, each after those that it needs.
func (s *Server) wire(cfg Config, live *config.Live) (routes, error) {
	ctx, home, bus, settings, port := s.services, cfg.Home, s.bus, live.Current, s.portNumber()
	r := routes{control: http.NewServeMux(), web: http.NewServeMux()}

	// The link to the browser, and the gate that every call to it passes.
	installProblem := refreshExtension(cfg)
	if installProblem != nil {
		slog.Warn("the extension was not refreshed", "error", installProblem)
	}
	redactor := redact.New()
	keyring := secrets.Open(home, redactor.AddStored)
	hub := bridge.NewHub(ctx, bridge.Options{
		Port: port, Origin: extension.Origin, ProfilesFile: home.Path("profiles.json"), ExtensionDir: home.Extension(), Bus: bus, Keys: keyring.Pairings(),
		OnlyKey: cfg.BrowserKey, InstallProblem: installProblem,
	})
	hub.OnNotice(protocol.NoticeOtherNumbers, func(_ bridge.Link, data json.RawMessage) {
		var numbers []string
		if json.Unmarshal(data, &numbers) == nil {
			redactor.AddOtherNumbers(numbers)
		}
	})
	historyLog := history.Open(home)
	context.AfterFunc(ctx, func() { _ = historyLog.Close() })
	guard, err := gate.New(gate.Options{Home: home, Settings: settings, Bus: bus, Secrets: keyring, Redactor: redactor, History: historyLog, Port: port, Isolated: cfg.Isolated})
	if err != nil {
		return r, err
	}
	tabs := browser.New(hub, guard, bus, settings)

	// The dispatcher, with the tools, the tasks and the plugins that it runs.
	dispatcher := dispatch.New(bus, guard)
	deps := &tools.Deps{Home: home, Settings: settings, Browser: tabs, Gate: guard, Dispatcher: dispatcher, Menus: tools.NewMenuMemory(bus)}
	scripts := script.New(ctx, deps)
	routines := routine.NewStore(home.Routines())
	sessions := control.NewSessions(s.running, home, bus)
	tasks, taskGroup := startTasks(ctx, cfg, settings, deps, sessions)
	err = errors.Join(
		dispatcher.Registry.Set("Pillion", dispatch.Group{Tools: slices.Concat(tools.All(deps), scripts.Tools(), collect.New(ctx, deps).Tools()), Strategies: tools.Strategies(deps)}),
		dispatcher.Registry.Set("Pillion's routines", routine.NewService(ctx, deps, scripts, routines).Group()),
		dispatcher.Registry.Set("Pillion's tasks", taskGroup),
		dispatcher.Registry.Set("Pillion's middleware", dispatch.Group{Middleware: []dispatch.Middleware{
			middleware.Logging(slog.Default()),
			middleware.RateLimit(settings),
			middleware.Cache(dispatcher.Registry, bus, settings, deps.PageVersion),
		}}),
	)
	if err != nil {
		return r, err
	}
	plugins := plugin.Start(host.Services{
		Deps: deps, Port: port, Scrub: guard.Scrub,
		Secret: func(ctx context.Context, name string) (string, error) { return keyring.Get(ctx, secrets.Site, name) },
	})
	bus.On(dispatch.EventServerStop, func(dispatch.Event) { plugins.Close() })

	// The control socket, for the command line, the tray, the native host and `pillion mcp`.
	control.Serve(r.control, control.Deps{
		Dispatcher: dispatcher, Sessions: sessions, Stop: s.stop, ProfileOf: tabs.ProfileOf,
		Describe: func(status *control.Status) {
			status.Port, status.Paused, status.Browsers = port, guard.Paused(), hub.Browsers()
			if problem := live.Problem(); problem != nil {
				status.ConfigProblem = problem.Error()
			}
		},
	})
	serveBridge(r.control, hub, keyring)
	serveSafety(r.control, guard)
	recorder := routine.NewRecorder(deps, hub, routines)
	serveRecorder(r.control, recorder)
	plugins.ServeControl(r.control)
	control.TrajectorySaved.Serve(r.control, func(_ context.Context, dir string) (control.None, error) {
		return control.None{}, trajectory.Announce(bus, dir)
	})
	settingsPage := &settingspage.Page{
		Home: home, Config: live, Isolated: cfg.Isolated, Grants: guard, Secrets: keyring, Routines: routines, Plugins: plugins, History: historyLog,
	}
	board := panel.Start(ctx, panel.Sources{
		Bus: bus, Hub: hub, Gate: guard, Recorder: recorder, Clients: sessions.List, ProfileOf: tabs.ProfileOf,
		Work: panelWork{dispatcher, sessions, routines, tasks}, IsTask: runner.IsClient, Settings: settingsPage.Handle,
		Problems: func() []protocol.Finding {
			if cfg.Isolated {
				return nil
			}
			return doctor.Problems(ctx, home)
		},
	})
	control.WatchPanel.Serve(r.control, board.Watch)
	if err := dispatcher.Registry.Set("Pillion's side panel", dispatch.Group{Middleware: []dispatch.Middleware{board.TakenTabsMiddleware(host.MaxPriority + 1)}}); err != nil {
		return r, err
	}

	// The loopback port, for the extension and for HTTP clients.
	counters := metrics.New(bus, plugins.Metrics, gauges(hub, sessions, guard)...)
	r.web.Handle("GET /bridge", hub)
	r.web.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, doctor.Healthy) })
	r.web.Handle("/mcp", mcp.Authenticated(home, mcp.NewHTTP(dispatcher, sessions).Serve))
	r.web.Handle(host.RoutePrefix, mcp.Authenticated(home, plugins.ServeTransport))
	r.web.Handle("GET /metrics", mcp.Authenticated(home, func(w http.ResponseWriter, r *http.Request, _ dispatch.Caller) { counters.ServeHTTP(w, r) }))
	return r, nil
}

// refreshExtension runs before the daemon answers, so after an upgrade the extension finds the new files
// when it reconnects, and reloads itself.
func refreshExtension(cfg Config) error {
	if cfg.Isolated {
		return nil // Its home is temporary, so the user's browsers must never be pointed at it.
	}
	home := cfg.Home
	setup := daemonctl.Installer(home)
	// A Claude Desktop bundle has no install step.
	if os.Getenv("PILLION_BUNDLE") != "" {
		// Inside a packaged app it cannot install, but it can use what `pillion install` has set up from outside.
		if err := setup.InstallHost(""); !errors.Is(err, installer.ErrPackaged) || extension.BuildIn(home.Extension()) == "" {
			return err
		}
	}
	if _, err := os.Stat(home.Extension()); err == nil {
		return setup.WriteExtension()
	}
	return nil
}

func gauges(hub *bridge.Hub, sessions *control.Sessions, guard *gate.Gate) []metrics.Gauge {
	started := time.Now()
	return []metrics.Gauge{
		{Name: "pillion_browsers", Help: "Connected browser profiles.", Read: func() float64 { return float64(len(hub.Browsers())) }},
		{Name: "pillion_clients", Help: "Connected clients.", Read: func() float64 { return float64(len(sessions.List())) }},
		{Name: "pillion_approvals_pending", Help: "Questions that wait for the user.", Read: func() float64 { return float64(len(guard.Pending())) }},
		{Name: "pillion_paused", Help: "1 while every call is refused.", Read: func() float64 { return map[bool]float64{true: 1}[guard.Paused()] }},
		{Name: "process_start_time_seconds", Help: "When the daemon started.", Read: func() float64 { return float64(started.Unix()) }},
		{Name: "go_goroutines", Help: "Goroutines that exist now.", Read: func() float64 { return float64(runtime.NumGoroutine()) }},
	}
}
