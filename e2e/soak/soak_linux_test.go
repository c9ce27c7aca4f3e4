// Package soak breaks things under working clients, and checks that no reply lies. Run it with `make soak`.
package soak

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

var (
	full       = flag.Bool("full", false, "run 10,000 actions and the long scenarios, and hold recovery to its time limit")
	actions    = flag.Int("actions", 0, "the number of actions, in place of 400 or 10,000")
	seed       = flag.Uint64("seed", 1, "decides the order of actions and faults")
	onlyFaults = flag.String("faults", "", "inject only the faults whose names contain one of these words")
)

const (
	clientCount = 8
	// restartLimit is how soon calls must work again after the daemon is killed.
	restartLimit = 2 * time.Second
	// recoveryLimit is past the 30 s after which an alarm wakes a stopped worker.
	recoveryLimit = time.Minute
	// detachedStderr is started afresh by each daemon that a client starts.
	detachedStderr = "logs/stderr.log"
)

func TestMain(m *testing.M) {
	testenv.OptIn(full, "TestSixIdleMinutes|TestAHundredOpenTabs|TestABusyComputer")
	desktop.Main(m)
}

type soak struct {
	t       *testing.T
	desktop *desktop.Desktop
	random  *rand.Rand
	ledger  *ledger
	workers []*worker
	// holder has a request held through each fault.
	holder *worker
	done   atomic.Int64
	// lastSuccess is when the latest call to succeed was begun, in nanoseconds.
	lastSuccess atomic.Int64
	recoveries  map[string][]time.Duration
	// crashes is what the killed daemons had printed.
	crashes string
}

func newSoak(t *testing.T) *soak {
	s := &soak{t: t, desktop: desktop.New(t, desktop.Options{Policy: `wait = "1ms"`}), random: rand.New(rand.NewPCG(*seed, 0)), ledger: newLedger(t), recoveries: map[string][]time.Duration{}}
	desktop.WriteFile(t, filepath.Join(s.desktop.Home, "routines", "steps.js"), stepsRoutine())
	for n := range clientCount {
		s.workers = append(s.workers, newWorker(s, n))
	}
	s.holder = newWorker(s, clientCount)
	s.keepPanelOpen()
	return s
}

// keepPanelOpen opens the side panel again after a reload of the extension, or a new browser, has closed it.
func (s *soak) keepPanelOpen() {
	if user := s.desktop.User(); len(user.Find("/panel.html")) == 0 {
		user.Panel()
	}
}

// Calls may be slow, but no reply may be false, and none may blame the page for the computer.
func TestABusyComputer(t *testing.T) {
	s, loops := newSoak(t), 4*runtime.NumCPU()
	for range loops {
		loop := exec.CommandContext(t.Context(), "sh", "-c", "while :; do :; done")
		if err := loop.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = loop.Wait() })
	}
	s.phase(cmp.Or(*actions, 1000), 0, nil)
	report := fmt.Sprintf("%d clients made %d actions beside %d endless loops, on %d cores.\n\n", clientCount, s.done.Load(), loops, runtime.NumCPU()) + s.ledger.audit()
	fmt.Printf("\n%s\n", report+s.ledger.auditWrites())
	if *actions == 0 {
		desktop.Publish(t, "busy", report)
	}
}

func TestFaults(t *testing.T) {
	total, faultEvery := 400, 30
	if *full {
		total, faultEvery = 10_000, 150
	}
	if *actions > 0 {
		total = *actions
	}
	began := time.Now()
	s := newSoak(t)
	// A restart would hide a leak, so the last part has none, and is measured at both ends.
	s.phase(total*6/10, faultEvery, slices.Concat(s.restarts(), s.mishaps()))
	s.phase(total/10, faultEvery, nil)
	before := s.gauge()
	s.phase(total-int(s.done.Load()), faultEvery, s.mishaps())
	s.phase(2*clientCount, faultEvery, nil)
	after := s.gauge()

	report := fmt.Sprintf("%d clients made %d actions in %s, with seed %d.\n\n", clientCount, s.done.Load(), time.Since(began).Round(time.Second), *seed) +
		s.ledger.audit() + s.ledger.auditWrites() + s.judgeRecoveries() + s.judgeGrowth(before, after)
	fmt.Printf("\n%s\n", report)
	if crash := s.desktop.Stderr() + s.crashes + s.desktop.ReadFile(detachedStderr); crash != "" {
		t.Errorf("a daemon crashed or raced:\n%s", crash)
	}
	for _, w := range s.workers {
		if err := w.client.Session.Close(); err != nil {
			t.Errorf("the stdio process of %s crashed or raced: %v", w.name, err)
		}
	}
	if *full && *actions == 0 && *onlyFaults == "" {
		desktop.Publish(t, "soak", report)
	}
}

// phase runs at least that many actions, and each of the faults at least once.
func (s *soak) phase(count, faultEvery int, faults []fault) {
	faults = slices.DeleteFunc(faults, func(f fault) bool {
		return !slices.ContainsFunc(strings.Split(*onlyFaults, ","), func(word string) bool { return strings.Contains(f.name, word) })
	})
	var stop atomic.Bool
	var working sync.WaitGroup
	defer working.Wait()
	defer stop.Store(true)
	for _, w := range s.workers {
		working.Go(func() { w.work(&stop) })
	}
	end := s.done.Load() + int64(count)
	for round := 0; len(faults) > 0 && (round == 0 || s.done.Load() < end); round++ {
		for _, index := range s.random.Perm(len(faults)) {
			if round > 0 && s.done.Load() >= end {
				break
			}
			s.awaitActions(s.done.Load() + int64(faultEvery))
			s.suffer(faults[index])
		}
	}
	s.awaitActions(end)
}

func (s *soak) awaitActions(count int64) {
	for s.done.Load() < count {
		now := s.done.Load()
		s.await("any progress", func() bool { return s.done.Load() > now })
	}
}

func (s *soak) await(what string, holds func() bool) {
	for deadline := time.Now().Add(recoveryLimit); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s took more than %s; the last failure was: %s", what, recoveryLimit, s.ledger.lastFailure())
		}
	}
}

// suffer injects a fault, and times how long it is until a call that was begun after it succeeds.
func (s *soak) suffer(f fault) {
	defer s.holdThroughFault()()
	s.ledger.note(f.name)
	f.inject()
	over := time.Now()
	s.await("recovery from: "+f.name, func() bool { return s.lastSuccess.Load() > over.UnixNano() })
	s.recoveries[f.name] = append(s.recoveries[f.name], time.Since(over))
	s.keepPanelOpen()
}

func (s *soak) judgeRecoveries() string {
	text := "\n| Fault | Times | Median recovery | Slowest |\n|---|---|---|---|\n"
	for _, f := range slices.Concat(s.restarts(), s.mishaps()) {
		times := slices.Sorted(slices.Values(s.recoveries[f.name]))
		if len(times) == 0 {
			continue
		}
		slowest := times[len(times)-1]
		text += fmt.Sprintf("| %s | %d | %d ms | %d ms |\n", f.name, len(times), times[len(times)/2].Milliseconds(), slowest.Milliseconds())
		if *full && f.name == daemonKilled && slowest > restartLimit {
			s.t.Errorf("calls worked only %s after the daemon was killed", slowest)
		}
	}
	return text
}

// gauge is something that must not grow by more than its slack.
type gauge struct {
	name         string
	value, slack float64
}

// gauge first closes the clients' tabs, whose logs grow up to a limit by design. What stays after that is a leak.
func (s *soak) gauge() []gauge {
	for _, w := range s.workers {
		w.client.Must("browser_close", nil)
		w.next = buttonsPerPage
	}
	s.holder.client.Call("browser_close", nil)
	status := s.desktop.Status()
	var relays float64
	for _, w := range s.workers {
		relays += desktop.PSS(w.client.Cmd.Process.Pid)
	}
	user := s.desktop.User()
	return []gauge{
		{"Daemon's goroutines", float64(status.Goroutines), 2 * clientCount},
		{"Daemon's live heap, MiB", float64(status.HeapBytes) / (1 << 20), 3},
		{"Each stdio process (PSS), MiB", relays / clientCount, max(4, relays/clientCount/2)},
		{"Extension worker's heap, MiB", s.heapMiB(desktop.Worker), 2},
		{"Side panel's heap, MiB", s.heapMiB("/panel.html"), 2},
		{"Tabs left after each client has closed its own", float64(user.Chrome(`chrome.tabs.query({}).then((tabs) => tabs.length)`).Int()), 0},
	}
}

func (s *soak) heapMiB(target string) float64 {
	var heap struct{ UsedSize float64 }
	user := s.desktop.User()
	if err := errors.Join(user.SendTo(target, "HeapProfiler.collectGarbage", nil, nil), user.SendTo(target, "Runtime.getHeapUsage", nil, &heap)); err != nil {
		s.t.Fatal(err)
	}
	return heap.UsedSize / (1 << 20)
}

func (s *soak) judgeGrowth(before, after []gauge) string {
	text := "\n| Over the last three tenths, with no restart | Before | After |\n|---|---|---|\n"
	for i, first := range before {
		text += fmt.Sprintf("| %s | %.3g | %.3g |\n", first.name, first.value, after[i].value)
		if after[i].value > first.value+first.slack {
			s.t.Errorf("%s grew from %.3g to %.3g", first.name, first.value, after[i].value)
		}
	}
	return text
}
