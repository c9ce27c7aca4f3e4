// Package server is the daemon: it wires the other packages together, listens, and shuts down in order.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/version"
)

// shutdownTimeout is how long open requests get to report that they were cut off.
const shutdownTimeout = 2 * time.Second

// Config says which daemon to run.
type Config struct {
	Home config.Home
	// Isolated makes a private daemon for a throwaway browser: it takes a free port, and asks for no approvals.
	Isolated bool
	// BrowserKey is what an isolated daemon's browser must know. No other browser is let in.
	BrowserKey string
}

// Server is a daemon that holds its home's lock, its control socket and its loopback port.
type Server struct {
	// running ends when the daemon is asked to stop.
	running context.Context
	stop    context.CancelFunc
	// services ends later than running, so that plugins and tasks can still work while they shut down.
	services     context.Context
	stopServices context.CancelFunc
	bus          *dispatch.Bus
	port         net.Listener
	// sockets has the control socket first, then any that older versions look for.
	sockets []net.Listener
	routes  routes
	// release holds the steps that undo New, to be run in reverse order.
	release []func()
}

// New makes a daemon that is ready to answer. The caller must Run it. It stops when ctx ends.
func New(ctx context.Context, cfg Config) (_ *Server, err error) {
	unlock, err := control.Lock(ctx, cfg.Home)
	if err != nil {
		return nil, err
	}
	logLevel, closeLog := openLog(cfg)
	s := &Server{bus: &dispatch.Bus{}, release: []func(){unlock, closeLog}}
	s.running, s.stop = context.WithCancel(ctx)
	s.services, s.stopServices = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			slog.Error("the daemon failed", "error", err)
			s.close()
		}
	}()
	settings, err := loadSettings(s.services, cfg, s.bus, logLevel)
	if err != nil {
		return nil, err
	}
	if s.port, err = listenOnPort(cfg.Home, settings.Current().Port); err != nil {
		return nil, err
	}
	s.release = append(s.release, func() { _ = s.port.Close() })
	// The socket comes second, so that no client sends a call to a daemon that then fails for its port.
	if s.sockets, err = control.Listen(cfg.Home); err != nil {
		return nil, err
	}
	for _, socket := range s.sockets {
		s.release = append(s.release, func() { _ = socket.Close() })
	}
	s.routes, err = s.wire(cfg, settings)
	return s, err
}

// Run answers requests until the daemon is asked to stop, and returns once it has shut down.
func (s *Server) Run() {
	defer s.close()
	slog.Info("the daemon started", "version", version.Version, "port", s.portNumber(), "pid", os.Getpid())
	s.bus.Emit(dispatch.Event{Name: dispatch.EventServerStart, Data: map[string]any{"port": s.portNumber()}})
	web := mcp.LocalOnly(s.routes.web, map[string]string{"/bridge": extension.Origin, "/healthz": extension.Origin})
	// The socket closes last, because `pillion stop` takes that as the end.
	servers := []*http.Server{s.serve(s.port, web)}
	for _, socket := range slices.Backward(s.sockets) {
		servers = append(servers, s.serve(socket, s.routes.control))
	}

	control.AwaitRemoval(s.running, s.sockets[0])
	s.stop()
	s.bus.Emit(dispatch.Event{Name: dispatch.EventServerStop})
	s.stopServices()
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	for _, server := range servers {
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
	slog.Info("the daemon stopped")
}

func (s *Server) close() {
	s.stop()
	s.stopServices()
	for _, release := range slices.Backward(s.release) {
		release()
	}
}

func (s *Server) portNumber() int { return s.port.Addr().(*net.TCPAddr).Port }

func (s *Server) serve(listener net.Listener, handler http.Handler) *http.Server {
	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return s.services },
		ReadHeaderTimeout: 10 * time.Second,
		MaxHeaderBytes:    64 << 10,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			slog.Error("cannot listen any longer", "address", listener.Addr(), "error", err)
			s.stop()
		}
	}()
	return server
}

// listenOnPort falls back to a free port, unless an HTTP client or a paired browser expects the configured one.
func listenOnPort(home config.Home, port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err == nil || port == 0 {
		return listener, err
	}
	if tokens, _ := mcp.ListTokens(home); len(tokens) > 0 || len(secrets.Open(home).Pairings().Profiles()) > 0 {
		return nil, fmt.Errorf("port %d is taken (%w), and your tokens or paired browsers rely on it; stop the program that has it, or set another port in %s",
			port, err, home.ConfigFile())
	}
	slog.Warn("the port is taken, so a free one is used", "port", port, "error", err)
	return net.Listen("tcp", "127.0.0.1:0")
}
