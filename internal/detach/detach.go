// Package detach starts processes that do not share their parent's terminal or its signals.
package detach

import "os/exec"

// Start runs cmd in a session of its own, so that it outlives Ctrl+C and its parent's process group.
// The returned channel is closed when the process has exited.
func Start(cmd *exec.Cmd) (exited <-chan struct{}, err error) {
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(done)
	}()
	return done, nil
}
