//go:build unix

package installer

import (
	"strconv"
	"syscall"
	"testing"
)

func TestAProgramsLeftoverChildDoesNotHoldTheInstall(t *testing.T) {
	said, err := run("sh", "-c", "sleep 60 & echo $!")
	must(t, err)
	child, err := strconv.Atoi(said)
	must(t, err)
	if err := syscall.Kill(child, syscall.SIGKILL); err != nil {
		t.Errorf("run waited for the child to end: %v", err)
	}
}
