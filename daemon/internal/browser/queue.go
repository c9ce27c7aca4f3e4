package browser

import (
	"context"
	"sync"

	"github.com/pillion-mcp/pillion/protocol"
)

type queueKey struct {
	profile string
	tab     int
}

type queue struct {
	lock    chan struct{}
	members int
}

// queues lets one call at a time work in each tab, in order of arrival.
type queues struct {
	mu    sync.Mutex
	byTab map[queueKey]*queue
}

func (q *queues) join(ctx context.Context, key queueKey) (unlock func(), waited bool, err error) {
	q.mu.Lock()
	if q.byTab == nil {
		q.byTab = map[queueKey]*queue{}
	}
	line := q.byTab[key]
	if line == nil {
		line = &queue{lock: make(chan struct{}, 1)}
		q.byTab[key] = line
	}
	line.members++
	waited = line.members > 1
	q.mu.Unlock()

	withdraw := func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if line.members--; line.members == 0 {
			delete(q.byTab, key)
		}
	}
	select {
	case line.lock <- struct{}{}:
		return sync.OnceFunc(func() { <-line.lock; withdraw() }), waited, nil
	case <-ctx.Done():
		withdraw()
		return nil, waited, protocol.Errorf(protocol.CodeTimeout, "An earlier call still works in this tab, so nothing was done. Try again when it has answered.")
	}
}
