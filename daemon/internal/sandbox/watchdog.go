package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// exitReasonPrefix starts the line in which the process says why it ends.
	exitReasonPrefix = "stopping: "
	sampleInterval   = 20 * time.Millisecond
)

// Limits bound what one process may use. Past either, it ends and says why.
type Limits struct {
	MemoryBytes int64
	// BusyTime is how long the script may compute without answering a request.
	BusyTime time.Duration
	// Unbroken counts only the computing between two requests of the script's own.
	Unbroken bool
}

func (l Limits) memoryExceeded() string {
	return fmt.Sprintf("it used more than %d MiB of memory, and was stopped", l.MemoryBytes>>20)
}

func (l Limits) busyTimeExceeded() string {
	without := "answering a call"
	if l.Unbroken {
		without = "a break"
	}
	return fmt.Sprintf("it computed for %g s without %s, and was stopped", l.BusyTime.Seconds(), without)
}

// watchdog ends the process when the script loops for ever or uses too much memory. The interpreter cannot stop either:
// it has no memory limit, and its built-in functions cannot be interrupted.
type watchdog struct {
	limits  Limits
	working atomic.Bool
	// busyTime grows while the script works and shrinks while it rests, so a loop cut up by timers counts too.
	busyTime atomic.Int64
	wake     chan struct{}
}

func startWatchdog(limits Limits) *watchdog {
	setKernelMemoryLimit(limits.MemoryBytes)
	debug.SetMemoryLimit(limits.MemoryBytes * 3 / 2)
	if limits.Unbroken {
		// A script is short-lived, and at the default it spends a quarter of its time collecting garbage.
		debug.SetGCPercent(400)
	}
	debug.SetMaxStack(int(limits.MemoryBytes))
	w := &watchdog{limits: limits, wake: make(chan struct{}, 1)}
	go func() {
		for range w.wake {
			for w.sample() {
			}
		}
	}()
	return w
}

// watch runs one turn of the script. An idle script costs no samples.
func (w *watchdog) watch(turn func()) {
	w.work()
	defer w.working.Store(false)
	turn()
}

func (w *watchdog) work() {
	w.working.Store(true)
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// answered resets the busy time, because a script that answers is not stuck.
func (w *watchdog) answered() { w.busyTime.Store(0) }

// awaited notes that the script has waited for the daemon.
func (w *watchdog) awaited() {
	if w.limits.Unbroken {
		w.answered()
	}
}

// rest notes that the script is blocked on the daemon, until done is called.
func (w *watchdog) rest() (done func()) {
	if !w.limits.Unbroken {
		return func() {}
	}
	w.working.Store(false)
	return w.work
}

// sample counts samples and not the clock, so a machine that slept is not taken for a loop.
func (w *watchdog) sample() (again bool) {
	time.Sleep(sampleInterval)
	if heapBytes() > w.limits.MemoryBytes {
		if runtime.GC(); heapBytes() > w.limits.MemoryBytes {
			die(w.limits.memoryExceeded())
		}
	}
	change := -sampleInterval
	if w.working.Load() {
		change = sampleInterval
	}
	busyTime := time.Duration(w.busyTime.Add(int64(change)))
	if busyTime >= w.limits.BusyTime {
		die(w.limits.busyTimeExceeded())
	}
	if busyTime < 0 {
		w.busyTime.Store(0)
	}
	return busyTime > 0 || w.working.Load()
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func die(reason string) {
	fmt.Fprintln(os.Stderr, exitReasonPrefix+reason)
	os.Exit(1)
}
