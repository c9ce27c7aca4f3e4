//go:build unix

package throwaway

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func removeFolderCommand(path string) *exec.Cmd {
	const script = `read -r line && exit; for try in 1 2 3 4 5 6 7 8; do rm -rf -- "$1"; sleep 0.3; [ -e "$1" ] || exit; done`
	return exec.Command("/bin/sh", "-c", script, "pillion-janitor", path)
}

// start runs the browser with its DevTools pipes. kill ends it and all its helpers, and so does the end of this process.
func start(cmd *exec.Cmd, commands, answers *os.File) (kill func(), err error) {
	cmd.ExtraFiles = []*os.File{commands, answers}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	group := -cmd.Process.Pid
	dismiss, err := afterExit(exec.Command("/bin/sh", "-c", `read -r line || kill -s KILL -- "$1"`, "pillion-janitor", strconv.Itoa(group)))
	if err != nil {
		_ = syscall.Kill(group, syscall.SIGKILL)
		return nil, err
	}
	return func() {
		_ = syscall.Kill(group, syscall.SIGKILL)
		dismiss()
	}, nil
}
