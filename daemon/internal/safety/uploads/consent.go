package uploads

import (
	"context"
	"errors"
	"runtime"
	"syscall"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

const readWait = 15 * time.Second

// AwaitRead runs read, and gives up on it after a while. macOS holds a read of Downloads, Documents or Desktop
// until the user answers its question, and nothing can interrupt that. After an error, read may still be running.
func AwaitRead(ctx context.Context, read func() error) error {
	done := make(chan error, 1)
	go func() { done <- read() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	case <-time.After(readWait):
	}
	cause := "Their disk may be offline, or still downloading them. Try again."
	if runtime.GOOS == "darwin" {
		cause = "macOS may be asking whether pillion may use that folder. Ask the user to choose Allow, then try again."
	}
	return protocol.Errorf(protocol.CodeTimeout, "The files could not be read in time, so nothing was uploaded. %s", cause)
}

// Advice is a sentence to add to an error from reading a file, or "".
func Advice(err error) string {
	if runtime.GOOS == "darwin" && errors.Is(err, syscall.EPERM) {
		return " Ask the user to allow pillion that folder in System Settings, under Privacy & Security, Files & Folders."
	}
	return ""
}
