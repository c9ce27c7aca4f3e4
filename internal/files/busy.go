package files

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// busyWait is how long a file may stay in use by a reader, an indexer or a virus scanner.
const busyWait = 2 * time.Second

// Rename is os.Rename, but waits a moment for a file that is in use. Windows will not replace or move one.
func Rename(from, to string) error {
	return whileBusy(func() error { return os.Rename(from, to) })
}

func whileBusy(try func() error) error {
	deadline := time.Now().Add(busyWait)
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if err := try(); !isBusy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

func isBusy(err error) bool {
	const accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	return runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
}
