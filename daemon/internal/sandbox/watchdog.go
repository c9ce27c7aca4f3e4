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
	maxMemory     = 256 << 20
	tooMuchMemory = "it used more than 256 MiB of memory, and was stopped"
	maxBusy       = 5 * time.Second
	tooBusy       = "it computed for 5 s without answering a call, and was stopped"
	// exitReasonPrefix starts the line in which the process says why it ends.
	exitReasonPrefix = "stopping: "
	sampleInterval   = 20 * time.Millisecond
)

// watchdog ends the process when the script loops for ever or uses too much memory. The interpreter cannot stop either:
// it has no memory limit, and its built-in functions cannot be interrupted.
type watchdog struct {
	working atomic.Bool
	// busyTime grows while the script works and shrinks while it rests, so a loop cut up by timers counts too.
	busyTime atomic.Int64
	wake     chan struct{}
}

func startWatchdog() *watchdog {
	setKernelMemoryLimit()
	debug.SetMemoryLimit(maxMemory + maxMemory/2)
	debug.SetMaxStack(maxMemory)
	w := &watchdog{wake: make(chan struct{}, 1)}
	go func() {
		for range w.wake {
			for w.sample() {
			}
		}
	}()
	return w
}

// watch runs one turn of the script. An idle plugin costs no samples.
func (w *watchdog) watch(turn func()) {
	w.working.Store(true)
	defer w.working.Store(false)
	select {
	case w.wake <- struct{}{}:
	default:
	}
	turn()
}

// answered resets the busy time, because a script that answers is not stuck.
func (w *watchdog) answered() { w.busyTime.Store(0) }

// sample counts samples and not the clock, so a machine that slept is not taken for a loop.
func (w *watchdog) sample() (again bool) {
	time.Sleep(sampleInterval)
	if heapBytes() > maxMemory {
		if runtime.GC(); heapBytes() > maxMemory {
			die(tooMuchMemory)
		}
	}
	change := -sampleInterval
	if w.working.Load() {
		change = sampleInterval
	}
	busyTime := time.Duration(w.busyTime.Add(int64(change)))
	if busyTime >= maxBusy {
		die(tooBusy)
	}
	if busyTime < 0 {
		w.busyTime.Store(0)
	}
	return busyTime > 0
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func die(reason string) {
	fmt.Fprintln(os.Stderr, exitReasonPrefix+reason)
	os.Exit(1)
}
