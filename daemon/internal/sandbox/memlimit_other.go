//go:build !linux || race

package sandbox

// setMemoryCeiling leaves memory to the watchdog. The race detector maps more than any limit allows.
func setMemoryCeiling() {}
