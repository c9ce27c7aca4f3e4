//go:build !race

package sandbox

import "syscall"

// setKernelMemoryLimit has the kernel refuse one huge allocation, which the watchdog would see too late.
func setKernelMemoryLimit(heapBytes int64) {
	// The margin is for the Go runtime and the bundler.
	ceiling := uint64(heapBytes) + 768<<20
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: ceiling, Max: ceiling}) // A lower limit may be in force.
}
