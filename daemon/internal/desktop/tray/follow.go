package tray

import (
	"context"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// follow sends each new panel until ctx ends. While no daemon runs, it sends one with only the problems.
func (t *Tray) follow(ctx context.Context, panels chan<- protocol.Panel) {
	const retry, longestPause = time.Second, time.Minute
	// The first check may catch a daemon that is still stopping, so the next ones come soon.
	var pause time.Duration
	var panel protocol.Panel
	var examined time.Time
	for ctx.Err() == nil {
		next, err := control.WatchPanel.Call(ctx, t.Client, panel.Revision)
		switch {
		case err == nil:
			panel, pause = next, 0
		case time.Since(examined) >= pause:
			panel, examined = protocol.Panel{Problems: t.Problems(ctx)}, time.Now()
			pause = min(2*pause+retry, longestPause)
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
