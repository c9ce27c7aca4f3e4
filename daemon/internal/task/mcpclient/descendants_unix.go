//go:build unix

package mcpclient

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// descendants maps the ids of a server's descendants to when they started, which tells a reused id from theirs.
// Browsers start in process groups of their own, so a signal to the server's group misses them.
type descendants map[int]string

type process struct {
	parent  int
	started string
}

func (f *descendants) note(leader int) {
	if *f == nil {
		*f = descendants{}
	}
	table := processes()
	for queue := []int{leader}; len(queue) > 0; queue = queue[1:] {
		for pid, each := range table {
			if each.parent == queue[0] {
				(*f)[pid], queue = each.started, append(queue, pid)
			}
		}
	}
}

func (f *descendants) end(leader int, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader, signal)
	table := processes()
	for pid, started := range *f {
		if table[pid].started == started {
			_ = syscall.Kill(pid, signal)
		}
	}
}

// processes reads /proc, or asks ps where there is none. Containers often have no ps.
func processes() map[int]process {
	table := map[int]process{}
	add := func(pid, parent, started string) {
		id, _ := strconv.Atoi(pid)
		if parentID, err := strconv.Atoi(parent); err == nil && id > 0 {
			table[id] = process{parentID, started}
		}
	}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		stat, _ := os.ReadFile(path + "/stat")
		// After the name come the state, the parent and, as the twentieth field, the start.
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) >= 20 {
			add(filepath.Base(path), fields[1], fields[19])
		}
	}
	if len(paths) == 0 {
		listing, _ := exec.Command("ps", "-A", "-o", "pid=,ppid=,lstart=").Output()
		for line := range strings.Lines(string(listing)) {
			if fields := strings.Fields(line); len(fields) > 2 {
				add(fields[0], fields[1], strings.Join(fields[2:], " "))
			}
		}
	}
	return table
}
