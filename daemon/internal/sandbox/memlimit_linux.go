//go:build !race

package sandbox

import "syscall"

// setKernelMemoryLimit has the kernel refuse one huge allocation, which the watchdog would see too late.
func setKernelMemoryLimit() {
	const ceiling = 4 * maxMemory
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: ceiling, Max: ceiling}) // A lower limit may be in force.
}
