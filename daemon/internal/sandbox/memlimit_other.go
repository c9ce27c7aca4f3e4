//go:build !linux || race

package sandbox

// setKernelMemoryLimit leaves memory to the watchdog. The race detector maps more than any limit allows.
func setKernelMemoryLimit(int64) {}
