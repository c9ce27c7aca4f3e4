package cli

import (
	"context"
	"net/http"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/bridge"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// daemon is what the features share while `pillion serve` runs.
type daemon struct {
	home config.Home
	// isolated is true for a private daemon with a throwaway browser.
	isolated bool
	port     int
	settings func() *config.Config
	bus      *dispatch.Bus
	// dispatcher gets its Guard, and kit its Gate, from startSafety.
	dispatcher *dispatch.Dispatcher
	kit        *tools.Kit
	links      bridge.Links
	sessions   *control.Sessions
	// control serves the socket. web serves the loopback port, behind the Host and Origin checks.
	control, web *http.ServeMux
	// authenticated wraps a web handler in the bearer token check, and tells it who calls.
	authenticated func(func(http.ResponseWriter, *http.Request, dispatch.Caller)) http.Handler
	linkParts
	safetyParts
	pluginParts
}

// startFeatures starts each feature after those that it needs. They all stop when ctx ends.
func (d *daemon) startFeatures(ctx context.Context) error {
	for _, start := range []func(context.Context) error{
		d.startLinks, d.startSafety, d.startBrowser, d.startTasks, d.startPlugins, d.startDesktop,
	} {
		if err := start(ctx); err != nil {
			return err
		}
	}
	return nil
}
