package cli

import (
	"context"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/content/visual"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
)

func (d *daemon) startBrowser(context.Context) error {
	d.kit.Browser = browser.New(d.links, d.kit.Gate, d.bus, d.settings)
	return d.dispatcher.Registry.Set("Pillion", dispatch.Group{Tools: tools.All(d.kit), Strategies: visual.Strategies(d.kit, d.settings)})
}
