package daemonctl

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheSupervisorGivesUpOnlyOnADaemonThatCannotStart(t *testing.T) {
	const stoppedAtRun = 30
	for lifetime, wantRuns := range map[time.Duration]int{0: maxQuickFailures, time.Hour: stoppedAtRun} {
		synctest.Test(t, func(t *testing.T) {
			runs := 0
			err := keepRunning(t.Context(), func() error {
				time.Sleep(lifetime)
				if runs++; runs == stoppedAtRun {
					return nil
				}
				return errors.New("exit status 1")
			})
			if runs != wantRuns || (err == nil) != (runs == stoppedAtRun) {
				t.Errorf("a daemon that lasts %s ran %d times: %v", lifetime, runs, err)
			}
		})
	}
}
