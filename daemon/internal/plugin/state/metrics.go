package state

import (
	"fmt"
	"maps"
	"math"
	"sync"
)

const maxMetrics, maxMetricName = 100, 80

// Metrics holds a plugin's numbers, and those that the daemon keeps about it, in memory.
type Metrics struct {
	mu     sync.Mutex
	values map[string]float64
}

// Measurement sets a number, or with Add increases it.
type Measurement struct {
	Name  string
	Value float64
	Add   bool
}

// Add increases a number, unless that would pass a limit.
func (m *Metrics) Add(name string, value float64) { _, _ = m.Record(Measurement{name, value, true}) }

// Record takes a measurement from the plugin.
func (m *Metrics) Record(in Measurement) (any, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	old, checkInstalled := m.values[in.Name]
	if in.Add {
		in.Value += old
	}
	if !checkInstalled && len(m.values) >= maxMetrics || len(in.Name) > maxMetricName || math.IsInf(in.Value, 0) {
		return nil, fmt.Errorf("a plugin has at most %d metrics, with finite values and names of up to %d characters", maxMetrics, maxMetricName)
	}
	if m.values == nil {
		m.values = map[string]float64{}
	}
	m.values[in.Name] = in.Value
	return nil, nil
}

// Snapshot returns a copy of the numbers.
func (m *Metrics) Snapshot() map[string]float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.values)
}
