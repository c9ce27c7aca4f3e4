package plugin

import (
	"fmt"
	"maps"
	"math"
	"sync"
)

const maxMetrics, maxMetricName = 100, 80

// metrics holds a plugin's numbers, and those that the daemon keeps about it, in memory.
type metrics struct {
	mu     sync.Mutex
	values map[string]float64
}

type measurement struct {
	Name  string
	Value float64
	Add   bool
}

func (m *metrics) add(name string, value float64) { _, _ = m.record(measurement{name, value, true}) }

func (m *metrics) record(in measurement) (any, error) {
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

func (m *metrics) snapshot() map[string]float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.values)
}

// Metrics returns each plugin's numbers, by its name. It waits for no reload.
func (m *Manager) Metrics() map[string]map[string]float64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	all := map[string]map[string]float64{}
	for name, s := range m.slots {
		all[name] = s.metrics.snapshot()
	}
	return all
}
