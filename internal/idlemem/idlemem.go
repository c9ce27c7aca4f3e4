// Package idlemem gives memory back to the system when a long-lived process falls idle.
package idlemem

import (
	"runtime/debug"
	"sync"
	"time"
)

// idleTime is longer than the gaps in a burst of calls.
const idleTime = 2 * time.Second

var timer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(idleTime, debug.FreeOSMemory) })

// ReleaseSoon collects garbage and returns its pages, unless it is called again soon. An idle process allocates
// nothing, so Go by itself would hold on for minutes to what the last large reply needed.
func ReleaseSoon() { timer().Reset(idleTime) }
