package bench

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is what a process has used so far, or 0 if it has ended.
func cpuTime(pid int) time.Duration {
	// This is the id that clock_getcpuclockid gives. The figures in /proc are in steps of 10 ms.
	const schedulerClock = 2
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano())
}
