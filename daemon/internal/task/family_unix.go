//go:build unix

package task

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// descendants lists a process's children, their children, and so on. Browsers start in process groups
// of their own, so a signal to the server's group misses them.
func descendants(pid int) (family []int) {
	children := childrenByParent()
	for queue := children[pid]; len(queue) > 0; queue = queue[1:] {
		family, queue = append(family, queue[0]), append(queue, children[queue[0]]...)
	}
	return family
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	add := func(pid, parent string) {
		var ids [2]int
		if _, err := fmt.Sscan(pid+" "+parent, &ids[0], &ids[1]); err == nil {
			children[ids[1]] = append(children[ids[1]], ids[0])
		}
	}
	// Containers often have no ps, and macOS has no /proc.
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 {
			add(filepath.Base(filepath.Dir(path)), fields[1])
		}
	}
	if len(paths) == 0 {
		table, _ := exec.Command("ps", "-A", "-o", "pid=,ppid=").Output()
		for line := range strings.Lines(string(table)) {
			pid, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
			add(pid, parent)
		}
	}
	return children
}

func endFamily(leader int, family []int, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	for _, pid := range append([]int{-leader}, family...) {
		_ = syscall.Kill(pid, signal)
	}
}
