package tray

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
)

// ErrShown means that another process shows the home's icon.
var ErrShown = errors.New("the tray icon is shown already")

// ErrNoIcon means that the desktop refused the icon, as Windows' taskbar may while it is busy at logon.
var ErrNoIcon = errors.New("the desktop did not accept the tray icon; run `pillion tray` to try again")

// lockInstance makes this process the home's one tray. The id has a file of its own, because Windows lets nobody read a locked one.
func lockInstance(home config.Home) (release func(), err error) {
	if err := os.MkdirAll(home.Data, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(home.Path("tray.lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, ErrShown
	}
	return func() { _ = lock.Unlock() }, files.Save(home.Path("tray.json"), 1, os.Getpid())
}

// Close ends the home's tray process, if there is one.
func Close(ctx context.Context, home config.Home) error {
	var pid int
	if err := files.Load(home.Path("tray.json"), 1, &pid); err != nil || pid <= 0 {
		return err
	}
	lock := flock.New(home.Path("tray.lock"))
	defer func() { _ = lock.Unlock() }()
	// While the lock is held, the id is still the tray's.
	if free, err := lock.TryLock(); free || err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err == nil && process.Signal(os.Interrupt) != nil {
		err = process.Kill()
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	return err
}
