package browser

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// linkPatience is short, because leaving a page that hangs must still work.
const linkPatience = time.Second

// linksTo returns the facts about the page's links to an address, or none if the page cannot say.
func (t *Tab) linksTo(ctx context.Context, address string) []protocol.Facts {
	ctx, cancel := context.WithTimeout(ctx, linkPatience)
	defer cancel()
	links, _ := Ask[[]protocol.Facts](ctx, t, protocol.Query{Name: "linksTo", Args: map[string]string{"address": address}})
	return links
}
