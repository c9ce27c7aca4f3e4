package throwaway

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/internal/detach"
)

// Folder makes a temporary folder. It goes when remove is called, or else when this process ends, even by SIGKILL.
func Folder() (path string, remove func(), err error) {
	if path, err = os.MkdirTemp("", "pillion-"); err != nil {
		return "", nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	dismiss, err := afterExit(removeFolderCommand(path))
	if err != nil {
		_ = os.Remove(path)
		return "", nil, err
	}
	return path, sync.OnceFunc(func() {
		// A browser's helpers write to its profile for a moment after it exits.
		for tries := 0; os.RemoveAll(path) != nil && tries < 40; tries++ {
			time.Sleep(50 * time.Millisecond)
		}
		dismiss()
	}), nil
}

// afterExit starts a cleanup process: a shell that waits on a pipe from this process. The system closes the
// pipe when this process ends, and the cleanup process then does its job. A line on the pipe dismisses it.
func afterExit(cleaner *exec.Cmd) (dismiss func(), err error) {
	pipe, err := cleaner.StdinPipe()
	if err != nil {
		return nil, err
	}
	exited, err := detach.Start(cleaner)
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell that cleans up: %w", err)
	}
	return func() {
		fmt.Fprintln(pipe, "dismissed")
		<-exited
	}, nil
}
