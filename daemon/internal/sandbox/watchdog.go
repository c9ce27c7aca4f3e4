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
	// farewell starts the line in which the process says why it ends.
	farewell    = "stopping: "
	samplePause = 20 * time.Millisecond
)

// watchdog ends the process when the script spins or hoards memory. The interpreter can do neither:
// it has no memory limit, and its built-in functions cannot be interrupted.
type watchdog struct {
	working atomic.Bool
	// debt grows while the script works and shrinks while it rests, so a loop cut up by timers counts too.
	debt atomic.Int64
	wake chan struct{}
}

func startWatchdog() *watchdog {
	setMemoryCeiling()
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

// answered forgives the time spent, because it led somewhere.
func (w *watchdog) answered() { w.debt.Store(0) }

// sample counts samples and not the clock, so a machine that slept is not taken for a loop.
func (w *watchdog) sample() (again bool) {
	time.Sleep(samplePause)
	if heapBytes() > maxMemory {
		if runtime.GC(); heapBytes() > maxMemory {
			die(tooMuchMemory)
		}
	}
	change := -samplePause
	if w.working.Load() {
		change = samplePause
	}
	debt := time.Duration(w.debt.Add(int64(change)))
	if debt >= maxBusy {
		die(tooBusy)
	}
	if debt < 0 {
		w.debt.Store(0)
	}
	return debt > 0
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func die(reason string) {
	fmt.Fprintln(os.Stderr, farewell+reason)
	os.Exit(1)
}
