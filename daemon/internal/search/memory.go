package search

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	memoryVersion = 1
	maxSites      = 200
	maxAddress    = 500
)

// pattern is how a site was searched. It holds no query.
type pattern struct {
	Strategy protocol.SearchStrategy `json:"strategy"`
	// Key is the hash of the box or the opener, or the shortcut. With an Address it is that of the box that was passed over, if any.
	Key string `json:"key,omitempty"`
	// Address is a declared template or a linked search page.
	Address string `json:"address,omitempty"`
}

type entry struct {
	Site string `json:"site"`
	pattern
	// plainForm is the form that proved to be plain, if any. It has addresses of the site's, and is never stored.
	plainForm string
}

// Memory keeps the pattern that last worked on each of the sites searched most recently.
// It is a cache: a file that cannot be read or written costs only time.
type Memory struct {
	path   string
	mu     sync.Mutex
	loaded bool
	// entries has the most recently used site last.
	entries []entry
	// held is never stored.
	held heldSearches
}

// NewMemory returns the memory that is stored in a file. The file is read at the first search.
func NewMemory(path string) *Memory { return &Memory{path: path} }

func (m *Memory) recall(site string) (pattern, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if index := m.indexOf(site); index >= 0 {
		return m.entries[index].pattern, true
	}
	return pattern{}, false
}

func (m *Memory) remember(site string, worked pattern) {
	if site == "" || len(worked.Address) > maxAddress {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	known := false
	if index := m.indexOf(site); index >= 0 {
		known = m.entries[index].pattern == worked
		m.entries = slices.Delete(m.entries, index, index+1)
	}
	m.entries = append(m.entries, entry{Site: site, pattern: worked})
	m.entries = m.entries[max(len(m.entries)-maxSites, 0):]
	if !known {
		m.save()
	}
}

func (m *Memory) notePlain(site, form string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if index := m.indexOf(site); index >= 0 {
		m.entries[index].plainForm = form
	}
}

func (m *Memory) isPlain(site, form string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	index := m.indexOf(site)
	return form != "" && index >= 0 && m.entries[index].plainForm == form
}

func (m *Memory) forget(site string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if index := m.indexOf(site); index >= 0 {
		m.entries = slices.Delete(m.entries, index, index+1)
		m.save()
	}
}

func (m *Memory) indexOf(site string) int {
	if !m.loaded {
		m.loaded = true
		if err := files.Load(m.path, memoryVersion, &m.entries); err != nil {
			slog.Warn("auto-search starts with no remembered sites", "cause", err)
			m.entries = nil
		}
	}
	return slices.IndexFunc(m.entries, func(e entry) bool { return e.Site == site })
}

func (m *Memory) save() {
	if err := files.Save(m.path, memoryVersion, m.entries); err != nil {
		slog.Warn("auto-search cannot save what it remembers", "cause", err)
	}
}
