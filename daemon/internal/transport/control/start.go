package control

import (
	"context"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

// pollInterval is how often a command looks for a daemon that is starting or stopping.
const pollInterval = 10 * time.Millisecond

// LockStart keeps several clients that find no daemon from each starting one. It only saves work, so failing
// to get the lock is no error: the daemon's own Lock still lets just one run.
func LockStart(ctx context.Context, home config.Home) (unlock func()) {
	_ = os.MkdirAll(home.Data, 0o700)
	lock := flock.New(home.Path("start.lock"))
	_, _ = lock.TryLockContext(ctx, pollInterval)
	return func() { _ = lock.Unlock() }
}

// Running reports whether a daemon answers.
func (c *Client) Running(ctx context.Context) bool {
	_, err := GetStatus.Call(ctx, c, None{})
	return err == nil
}

// AwaitRunning reports whether a daemon answered before ctx ended.
func (c *Client) AwaitRunning(ctx context.Context) bool {
	for !c.Running(ctx) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pollInterval):
		}
	}
	return true
}

// AwaitBrowser returns the first browser profile that is connected, or connects in time.
func (c *Client) AwaitBrowser(ctx context.Context, timeout time.Duration) (_ protocol.Browser, err error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var status Status
	for len(status.Browsers) == 0 {
		if status, err = Watch.Call(ctx, c, status.Revision); err != nil {
			return protocol.Browser{}, err
		}
	}
	return status.Browsers[0], nil
}

// Shutdown stops the daemon and waits until it has let go of its socket and its port.
// It returns ErrNotRunning if there was none.
func (c *Client) Shutdown(ctx context.Context) error {
	stopped, err := GetStatus.Call(ctx, c, None{})
	if err != nil {
		return err
	}
	_, _ = Stop.Call(ctx, c, None{}) // The answer may lose the race with the exit.
	for ctx.Err() == nil {
		if now, err := GetStatus.Call(ctx, c, None{}); ctx.Err() == nil && (err != nil || now.PID != stopped.PID) {
			return nil
		}
		time.Sleep(pollInterval)
	}
	return ctx.Err()
}
