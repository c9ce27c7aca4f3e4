package control

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
)

// On Windows the control socket is a named pipe, because a packaged app's children, such as Claude Desktop's,
// cannot use Unix sockets under AppData. Version 0.1.0 knows only the Unix socket, so both sides still try that too.

const pipeBufferBytes = 64 << 10

var currentUser = sync.OnceValues(func() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return user.User.Sid, nil
})

// pipeName is the same for every spelling of the home's path. All users share one list of pipes.
func pipeName(home config.Home, user *windows.SID) string {
	return fmt.Sprintf(`\\.\pipe\pillion-%.12x`, sha256.Sum256([]byte(user.String()+"\n"+strings.ToLower(files.RealPath(home.Data)))))
}

// Listen opens the home's pipe, for the user alone, and its Unix socket where that works. The caller must hold the Lock.
func Listen(home config.Home) ([]net.Listener, error) {
	user, err := currentUser()
	if err != nil {
		return nil, err
	}
	pipe, err := winio.ListenPipe(pipeName(home, user), &winio.PipeConfig{
		// The owner is named, because an administrator's objects would belong to the Administrators group.
		SecurityDescriptor: fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", user),
		InputBufferSize:    pipeBufferBytes, OutputBufferSize: pipeBufferBytes,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the control pipe (%w); end the program that holds it, or set PILLION_HOME to another folder", err)
	}
	// A client or a native host that was started before an upgrade may run for days.
	if socket, err := listenOnSocket(home); err == nil {
		return []net.Listener{pipe, socket}, nil
	}
	return []net.Listener{pipe}, nil
}

func dial(ctx context.Context, home config.Home) (net.Conn, error) {
	user, err := currentUser()
	if err != nil {
		return nil, err
	}
	conn, err := dialPipe(ctx, pipeName(home, user), user)
	if !errors.Is(err, ErrNotRunning) {
		return conn, err
	}
	if conn, err = dialSocket(ctx, home); err != nil {
		return nil, ErrNotRunning
	}
	return conn, nil
}

// dialPipe checks the pipe's owner before anything is sent, because any user can make a pipe of any free name.
func dialPipe(ctx context.Context, name string, owner *windows.SID) (net.Conn, error) {
	conn, err := winio.DialPipeContext(ctx, name)
	switch {
	case err == nil && isOwnedBy(conn, owner):
		return conn, nil
	case err == nil:
		_ = conn.Close()
	case !errors.Is(err, fs.ErrPermission):
		return nil, ErrNotRunning
	}
	return nil, fmt.Errorf("%s belongs to another user; set PILLION_HOME to another folder", name)
}

func isOwnedBy(pipe net.Conn, user *windows.SID) bool {
	file, ok := pipe.(interface{ Fd() uintptr })
	if !ok {
		return false
	}
	security, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := security.Owner()
	return err == nil && owner != nil && owner.Equals(user)
}

// privateTempFolder is the user's own on Windows.
func privateTempFolder() (string, error) { return os.TempDir(), nil }
