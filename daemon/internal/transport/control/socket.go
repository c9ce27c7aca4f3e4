package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

// maxSocketPath is under the limit of every system: macOS allows 104 bytes.
const maxSocketPath = 100

// lockWait lets a daemon that is on its way out finish.
const lockWait = 3 * time.Second

// ErrRunning means that the home has its daemon already.
var ErrRunning = errors.New("a Pillion daemon already runs for this home; `pillion status` shows it and `pillion stop` stops it")

// socketPath is in the home, or in a private temporary folder when the home's path is too long for a socket.
func socketPath(home config.Home) (string, error) {
	path := home.Path("control.sock")
	if len(path) <= maxSocketPath {
		return path, nil
	}
	folder, err := privateTempFolder()
	return filepath.Join(folder, fmt.Sprintf("%.8x.sock", sha256.Sum256([]byte(path)))), err
}

// Lock makes this process the home's one daemon, until it calls unlock or exits.
func Lock(ctx context.Context, home config.Home) (unlock func(), err error) {
	if err := os.MkdirAll(home.Data, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make Pillion's folder (%w); set PILLION_HOME to a folder that you can write to", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(home.Path("daemon.lock"))
	for {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("cannot lock Pillion's folder (%w); set PILLION_HOME to a folder that you can write to", err)
		}
		if locked {
			return func() { _ = lock.Unlock() }, nil
		}
		if NewClient(home).Running(ctx) || ctx.Err() != nil {
			return nil, ErrRunning
		}
		time.Sleep(pollInterval)
	}
}

// AwaitRemoval returns when ctx ends or the socket's file is deleted. Nothing can reach a daemon with no
// socket, so it should exit and let a new one take the lock.
func AwaitRemoval(ctx context.Context, socket net.Listener) {
	if socket.Addr().Network() != "unix" { // A named pipe cannot be deleted.
		<-ctx.Done()
		return
	}
	ticker := time.NewTicker(lockWait / 2)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if _, err := os.Lstat(socket.Addr().String()); errors.Is(err, fs.ErrNotExist) {
				slog.Warn("the control socket was deleted")
				return
			}
		}
	}
}

func dialSocket(ctx context.Context, home config.Home) (net.Conn, error) {
	path, err := socketPath(home)
	if err != nil {
		return nil, err
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, "unix", path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%s belongs to another user; set PILLION_HOME to a folder of your own", path)
	}
	if err != nil {
		return nil, ErrNotRunning
	}
	return conn, nil
}

func listenOnSocket(home config.Home) (net.Listener, error) {
	path, err := socketPath(home)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(path) // A daemon that was killed leaves its socket behind.
	listener, err := net.Listen("unix", path)
	if err == nil {
		if err = os.Chmod(path, 0o600); err != nil {
			_ = listener.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the control socket (%w); set PILLION_HOME to a folder on a local disk", err)
	}
	return listener, nil
}
