//go:build unix

package control

import (
	"context"
	"fmt"
	"net"
	"os"
	"syscall"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

// Listen opens the home's socket, for the user alone. The caller must hold the Lock.
func Listen(home config.Home) ([]net.Listener, error) {
	socket, err := listenOnSocket(home)
	if err != nil {
		return nil, err
	}
	return []net.Listener{socket}, nil
}

func dial(ctx context.Context, home config.Home) (net.Conn, error) { return dialSocket(ctx, home) }

// privateTempFolder ignores TMPDIR, which differs between a shell, a service and a browser.
func privateTempFolder() (string, error) {
	folder := fmt.Sprintf("/tmp/pillion-%d", os.Getuid())
	_ = os.Mkdir(folder, 0o700)
	info, err := os.Lstat(folder)
	if err != nil {
		return "", err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(owner.Uid) != os.Getuid() || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return "", fmt.Errorf("%s is not your private folder; remove it, or set PILLION_HOME to a shorter path", folder)
	}
	return folder, nil
}
