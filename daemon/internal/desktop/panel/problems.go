package panel

import (
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// problemsTTL is how long findings are shown before they are checked again for no other reason.
const problemsTTL = time.Minute

// minCheckInterval keeps a burst of changes from running the checks once for each.
const minCheckInterval = time.Second

// problems caches doctor's findings. The checks run apart from the updates, which they would delay.
type problems struct {
	mu       sync.Mutex
	found    []protocol.Finding
	checked  time.Time
	checking bool
	// trays counts the long polls in progress.
	trays int
}

func (c *problems) last() []protocol.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	return append([]protocol.Finding{}, c.found...)
}

// addWatcher counts a tray as watching until leave is called.
func (p *Panel) addWatcher() (leave func()) {
	count := func(by int) {
		p.problems.mu.Lock()
		defer p.problems.mu.Unlock()
		p.problems.trays += by
	}
	count(1)
	p.checkProblems()
	return func() { count(-1) }
}

// recheck publishes a change that may have caused or fixed a problem.
func (p *Panel) recheck() {
	p.problems.mu.Lock()
	p.problems.checked = time.Time{}
	p.problems.mu.Unlock()
	p.markDirty()
	// Not on the sender's goroutine, which may hold a lock that the checks need.
	go p.checkProblems()
}

func (p *Panel) checkProblems() {
	watched := p.pageIsOpen()
	c := &p.problems
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.checking || time.Since(c.checked) < problemsTTL || (c.trays == 0 && !watched) {
		return
	}
	c.checking, c.checked = true, time.Now()
	go func() {
		found := p.Problems()
		c.mu.Lock()
		c.found = found
		c.mu.Unlock()
		p.markDirty()
		time.Sleep(minCheckInterval)
		c.mu.Lock()
		c.checking = false
		c.mu.Unlock()
		p.checkProblems()
	}()
}

func (p *Panel) pageIsOpen() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, watcher := range p.watchers {
		if watcher.open {
			return true
		}
	}
	return false
}
