//go:build windows

package task

import (
	"os/exec"
	"strconv"
)

// descendants is empty, because taskkill finds them by itself.
func descendants(int) []int { return nil }

func endFamily(leader int, _ []int, force bool) {
	if !force {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
	}
}
