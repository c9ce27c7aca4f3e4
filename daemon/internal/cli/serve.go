package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/version"
)

// shutdownWait is how long requests get to say that they were cut off.
const shutdownWait = 2 * time.Second

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon in the foreground",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			return (&daemon{home: home}).run(cmd.Context(), func() {})
		}),
	}
}

// run is the daemon's whole life. It calls ready once the daemon answers.
func (d *daemon) run(ctx context.Context, ready func()) error {
	unlock, err := control.Lock(ctx, d.home)
	if err != nil {
		return err
	}
	defer unlock()
	level, closeLog := d.openLog()
	defer closeLog()
	if err = d.serve(ctx, level, ready); err != nil {
		slog.Error("the daemon failed", "error", err)
	}
	return err
}

func (d *daemon) serve(ctx context.Context, level *slog.LevelVar, ready func()) error {
	live, err := config.NewLive(d.home, d.adjustSettings)
	if err != nil {
		return err
	}
	d.settings = live.Current
	socket, err := control.Listen(d.home)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	port, err := d.listenOnPort()
	if err != nil {
		return err
	}
	defer func() { _ = port.Close() }()
	d.port = port.Addr().(*net.TCPAddr).Port

	// Stopping is asked for through ctx. The features end with life, after they have heard of it.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	d.assemble(ctx, live, stop)
	d.followSettings(life, live, level)
	if err := d.startFeatures(life); err != nil {
		return err
	}
	web := mcp.LocalOnly(d.web, map[string]string{"/bridge": extension.Origin, "/healthz": extension.Origin})
	// The socket closes last, because `pillion stop` takes that as the end.
	servers := []*http.Server{serveOn(life, port, web, stop), serveOn(life, socket, d.control, stop)}
	slog.Info("the daemon started", "version", version.Version, "port", d.port, "pid", os.Getpid())
	d.bus.Emit(dispatch.Event{Name: dispatch.EventServerStart, Data: map[string]any{"port": d.port}})
	ready()

	control.AwaitRemoval(ctx, socket)
	stop()
	d.bus.Emit(dispatch.Event{Name: dispatch.EventServerStop})
	end()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownWait)
	defer cancel()
	for _, server := range servers {
		if server.Shutdown(patience) != nil {
			_ = server.Close()
		}
	}
	slog.Info("the daemon stopped")
	return nil
}

// assemble makes what the features share, and mounts the daemon's own routes.
func (d *daemon) assemble(ctx context.Context, live *config.Live, stop func()) {
	d.bus = &dispatch.Bus{}
	d.dispatcher = &dispatch.Dispatcher{Registry: dispatch.NewRegistry(d.bus), Bus: d.bus}
	d.kit = &tools.Kit{Home: d.home, Dispatcher: d.dispatcher}
	d.sessions = control.NewSessions(ctx, d.home, d.bus)
	d.control, d.web = http.NewServeMux(), http.NewServeMux()
	d.authenticated = func(next func(http.ResponseWriter, *http.Request, dispatch.Caller)) http.Handler {
		return mcp.Authenticated(d.home, next)
	}
	d.web.Handle("/mcp", d.authenticated(mcp.NewHTTP(d.dispatcher, d.sessions).Serve))
	(&control.Server{
		Dispatcher: d.dispatcher,
		Sessions:   d.sessions,
		Stop:       stop,
		ProfileOf:  func(caller string) string { return d.kit.Browser.ProfileOf(caller) },
		Describe: func(status *control.Status) {
			status.Port, status.Paused, status.Browsers = d.port, d.paused(), d.browsers()
			if problem := live.Problem(); problem != nil {
				status.ConfigProblem = problem.Error()
			}
		},
	}).Mount(d.control)
}

func serveOn(life context.Context, listener net.Listener, handler http.Handler, stop func()) *http.Server {
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return life },
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("cannot listen any longer", "address", listener.Addr(), "error", err)
			stop()
		}
	}()
	return server
}

// listenOnPort moves to a free port when the chosen one is taken, unless something has been told to look there.
func (d *daemon) listenOnPort() (net.Listener, error) {
	chosen := d.settings().Port
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", chosen))
	if err == nil || chosen == 0 {
		return listener, err
	}
	if tokens, _ := mcp.ListTokens(d.home); len(tokens) > 0 || hasPairings(d.home) {
		return nil, fmt.Errorf("port %d is taken (%w), and your tokens or paired browsers rely on it; stop the program that has it, or set another port in %s",
			chosen, err, d.home.ConfigFile())
	}
	slog.Warn("the port is taken, so a free one is used", "port", chosen, "error", err)
	return net.Listen("tcp", "127.0.0.1:0")
}

// adjustSettings keeps the user's rules for a private daemon, which has one browser and nobody to ask.
func (d *daemon) adjustSettings(settings *config.Config) {
	if d.isolated {
		settings.Port, settings.Profile, settings.Policy.Approvals = 0, "", config.ApprovalsOff
	}
}

func (d *daemon) followSettings(ctx context.Context, live *config.Live, level *slog.LevelVar) {
	setLevel := func() { _ = level.UnmarshalText([]byte(live.Current().LogLevel)) }
	setLevel()
	if d.isolated {
		return
	}
	port := live.Current().Port
	err := live.Follow(ctx, func(problem error) {
		if problem != nil {
			slog.Error("the earlier settings stay in force", "error", problem)
			d.bus.Emit(dispatch.Event{Name: dispatch.EventStateChanged})
			return
		}
		setLevel()
		slog.Info("the settings were loaded again")
		if live.Current().Port != port {
			slog.Warn("the new port applies after `pillion stop`")
		}
		d.bus.Emit(dispatch.Event{Name: dispatch.EventConfigChanged})
	})
	if err != nil {
		slog.Warn("changes to the settings apply only after `pillion stop`", "error", err)
	}
}

// openLog sends slog to the rotating file, and to the terminal of a daemon that runs in one.
func (d *daemon) openLog() (level *slog.LevelVar, closeLog func()) {
	_ = os.MkdirAll(d.home.Path("logs"), 0o700)
	file := &lumberjack.Logger{Filename: d.home.LogFile(), MaxSize: 5, MaxBackups: 3}
	var out io.Writer = file
	if !d.isolated && term.IsTerminal(int(os.Stderr.Fd())) {
		out = io.MultiWriter(os.Stderr, file)
	}
	level = &slog.LevelVar{}
	slog.SetDefault(slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})))
	return level, func() {
		// A late line would open the file again, and with it the folder of a private daemon.
		slog.SetDefault(slog.New(slog.DiscardHandler))
		_ = file.Close()
	}
}
