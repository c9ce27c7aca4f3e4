package tray

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// follow sends each new panel until ctx ends. While no daemon runs, it sends one with only the problems.
func (t *Tray) follow(ctx context.Context, panels chan<- protocol.Panel) {
	const retry, reexamine = time.Second, time.Minute
	var panel protocol.Panel
	var examined time.Time
	for ctx.Err() == nil {
		next, err := control.WatchPanel.Call(ctx, t.Client, panel.Revision)
		switch {
		case err == nil:
			panel, examined = next, time.Time{}
		case time.Since(examined) > reexamine:
			panel, examined = protocol.Panel{Problems: t.Problems(ctx)}, time.Now()
		default:
			time.Sleep(retry)
			continue
		}
		select {
		case panels <- panel:
		case <-ctx.Done():
		}
	}
}
