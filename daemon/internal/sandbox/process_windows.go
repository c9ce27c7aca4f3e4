package sandbox

import "syscall"

// A daemon has no console, so Windows would open a window for its child.
func processAttributes() *syscall.SysProcAttr {
	const createNoWindow = 0x08000000
	return &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
