// Package metrics counts calls, and writes them in Prometheus's text format. It does without the
// Prometheus client, whose start-up cost every command and every native host would pay.
package metrics

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// bounds are the duration buckets, in seconds.
var bounds = [...]float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}

// Gauge is a value that is read at each scrape.
type Gauge struct {
	Name, Help string
	Read       func() float64
}

// PluginValues returns the plugins' own numbers, by plugin and by name.
type PluginValues func() map[string]map[string]float64

// Metrics serves /metrics.
type Metrics struct {
	gauges  []Gauge
	plugins PluginValues

	mu      sync.Mutex
	started map[string]time.Time
	// calls and durations are keyed by their labels.
	calls     map[string]int
	durations map[string]*histogram
}

type histogram struct {
	within [len(bounds)]int
	count  int
	sum    float64
}

// New starts to count the calls on bus.
func New(bus *dispatch.Bus, plugins PluginValues, gauges ...Gauge) *Metrics {
	m := &Metrics{gauges: gauges, plugins: plugins, started: map[string]time.Time{}, calls: map[string]int{}, durations: map[string]*histogram{}}
	bus.On(dispatch.EventToolBefore, func(event dispatch.Event) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.started[event.Call.ID] = time.Now()
	})
	bus.On(dispatch.EventToolAfter, m.count)
	bus.On(dispatch.EventToolError, m.count)
	return m
}

func (m *Metrics) count(event dispatch.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	began, ran := m.started[event.Call.ID]
	delete(m.started, event.Call.ID)
	// A call that was turned away may name any tool, and each name would be a series for ever.
	labels, outcome := label("tool", "(not run)"), "ok"
	if ran {
		labels = label("tool", event.Call.Tool)
		if m.durations[labels] == nil {
			m.durations[labels] = &histogram{}
		}
		m.durations[labels].add(time.Since(began).Seconds())
	}
	if event.Result.IsError {
		outcome = cmp.Or(string(event.Result.Outcome.Code), "error")
	}
	m.calls[labels+","+label("outcome", outcome)]++
}

func (h *histogram) add(seconds float64) {
	h.count++
	h.sum += seconds
	for i, bound := range bounds {
		if seconds <= bound {
			h.within[i]++
		}
	}
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string { return name + `="` + labelEscapes.Replace(value) + `"` }

func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var out bytes.Buffer
	family := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP %[1]s %[3]s\n# TYPE %[1]s %[2]s\n", name, kind, help)
	}
	for _, gauge := range m.gauges {
		family(gauge.Name, "gauge", gauge.Help)
		fmt.Fprintln(&out, gauge.Name, gauge.Read())
	}
	const calls, duration, plugins = "pillion_tool_calls_total", "pillion_tool_duration_seconds", "pillion_plugin_metric"
	// A plugin may count a number up and then set it, so it is neither a counter nor a gauge.
	family(plugins, "untyped", "The numbers that plugins keep, and those kept about them.")
	byPlugin := m.plugins()
	for _, plugin := range slices.Sorted(maps.Keys(byPlugin)) {
		for _, name := range slices.Sorted(maps.Keys(byPlugin[plugin])) {
			fmt.Fprintf(&out, "%s{%s,%s} %g\n", plugins, label("plugin", plugin), label("name", name), byPlugin[plugin][name])
		}
	}
	m.mu.Lock()
	family(calls, "counter", "Tool calls, by outcome.")
	for _, labels := range slices.Sorted(maps.Keys(m.calls)) {
		fmt.Fprintf(&out, "%s{%s} %d\n", calls, labels, m.calls[labels])
	}
	family(duration, "histogram", "How long tool calls took.")
	for _, labels := range slices.Sorted(maps.Keys(m.durations)) {
		h := m.durations[labels]
		for i, bound := range bounds {
			fmt.Fprintf(&out, "%s_bucket{%s,le=\"%g\"} %d\n", duration, labels, bound, h.within[i])
		}
		fmt.Fprintf(&out, "%[1]s_bucket{%[2]s,le=\"+Inf\"} %[3]d\n%[1]s_sum{%[2]s} %[4]g\n%[1]s_count{%[2]s} %[3]d\n", duration, labels, h.count, h.sum)
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = out.WriteTo(w)
}
