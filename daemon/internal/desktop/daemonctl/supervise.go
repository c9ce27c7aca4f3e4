package daemonctl

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	maxQuickFailures = 10
	// A daemon that ran for longer than quickFailure did start, so its crash begins a new count.
	quickFailure = time.Minute
)

// Supervise runs the daemon again after a crash, and gives up on one that cannot start. Task Scheduler
// does not do the first, and launchd does not do the second.
func Supervise(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return keepRunning(ctx, func() error {
		cmd := exec.CommandContext(ctx, self, "serve")
		cmd.Stderr, cmd.WaitDelay = os.Stderr, AnswerTimeout
		cmd.Cancel = func() error {
			if cmd.Process.Signal(syscall.SIGTERM) == nil {
				return nil
			}
			return cmd.Process.Kill() // Windows has no such signal.
		}
		return cmd.Run()
	})
}

func keepRunning(ctx context.Context, run func() error) error {
	for failures := 1; ; failures++ {
		began := time.Now()
		err := run()
		if err == nil || ctx.Err() != nil {
			return nil
		}
		if time.Since(began) > quickFailure {
			failures = 0
		}
		if failures == maxQuickFailures {
			return fmt.Errorf("the daemon failed %d times in a row (%w); run `pillion serve` to see why", failures, err)
		}
		time.Sleep(time.Second)
	}
}
