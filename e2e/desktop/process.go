package desktop

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Process is a running process, as Linux's /proc describes it. Other systems have none to list.
type Process struct {
	PID, Parent int
	// Line is the command line, with spaces between the arguments.
	Line string
}

// Processes lists the live processes that wanted accepts.
func Processes(wanted func(Process) bool) (found []Process) {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		stat, _ := os.ReadFile(folder + "/stat")
		line, _ := os.ReadFile(folder + "/cmdline")
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		if len(fields) < 2 || fields[0] == "Z" {
			continue
		}
		number := func(text string) int { n, _ := strconv.Atoi(text); return n }
		process := Process{
			PID: number(filepath.Base(folder)), Parent: number(fields[1]), Line: strings.ReplaceAll(string(line), "\x00", " "),
		}
		if wanted(process) {
			found = append(found, process)
		}
	}
	return found
}

// Family returns a process and its descendants.
func Family(pid int) []Process {
	parents := map[int]int{}
	all := Processes(func(p Process) bool { parents[p.PID] = p.Parent; return true })
	var family []Process
	for _, process := range all {
		for ancestor := process.PID; ancestor != 0; ancestor = parents[ancestor] {
			if ancestor == pid {
				family = append(family, process)
			}
		}
	}
	return family
}

// PSS is a process's memory in MiB, with each shared page split among the processes that share it.
func PSS(pid int) float64 {
	rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, rest, _ := strings.Cut(string(rollup), "\nPss:")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}
