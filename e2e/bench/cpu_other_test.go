//go:build !linux

package bench

import "time"

// cpuTime is measured only on Linux.
func cpuTime(int) time.Duration { return 0 }
