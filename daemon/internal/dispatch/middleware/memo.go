package middleware

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// maxMemoBytes keeps one huge extraction from holding on to memory.
const maxMemoBytes = 1 << 20

// Memo keeps recent results for a time. The zero value is ready to use.
type Memo struct {
	mu sync.Mutex
	// entries has the most recently used last.
	entries []memoEntry
}

type memoEntry struct {
	key, version string
	expires      time.Time
	// result is JSON, so that nobody who gets a copy can change it for the next.
	result []byte
}

// Key identifies a call by its caller, with their limits, and by its tool and arguments.
func Key(call dispatch.Call) string {
	raw, _ := json.Marshal([]any{call.Caller, call.Tool, call.Arguments}) // The arguments came from JSON.
	return string(raw)
}

// Get returns the result under key, and the version of the world that it was true for.
func (m *Memo) Get(key string) (result dispatch.Result, version string, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.entries = slices.DeleteFunc(m.entries, func(e memoEntry) bool { return !now.Before(e.expires) })
	index := slices.IndexFunc(m.entries, func(e memoEntry) bool { return e.key == key })
	if index < 0 {
		return result, "", false
	}
	entry := m.entries[index]
	m.entries = append(slices.Delete(m.entries, index, index+1), entry)
	err := json.Unmarshal(entry.result, &result)
	return result, entry.version, err == nil
}

// Put keeps a result for ttl, and drops the least recently used ones past size.
func (m *Memo) Put(key, version string, result dispatch.Result, ttl time.Duration, size int) {
	raw, err := json.Marshal(result)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = slices.DeleteFunc(m.entries, func(e memoEntry) bool { return e.key == key })
	if err == nil && len(key)+len(raw) <= maxMemoBytes {
		m.entries = append(m.entries, memoEntry{key, version, time.Now().Add(ttl), raw})
	}
	m.entries = slices.Delete(m.entries, 0, max(0, len(m.entries)-size))
}

// Clear forgets everything.
func (m *Memo) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}
