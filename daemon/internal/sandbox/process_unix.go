//go:build unix

package sandbox

import "syscall"

// In a group of its own the child misses the terminal's Ctrl+C, and lives to run its clean-up.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
