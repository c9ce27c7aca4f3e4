//go:build unix

package sandbox

import "syscall"

// In its own process group the child does not get the terminal's Ctrl+C, so it can still run its clean-up.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
