package middleware

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Limiter counts each client's calls in a sliding window. The zero value is ready to use.
type Limiter struct {
	mu     sync.Mutex
	recent map[string][]time.Time
}

// Take counts one call, or refuses it and says how long to wait. A refused call does not count.
func (l *Limiter) Take(client string, calls int, per time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	old := func(t time.Time) bool { return now.Sub(t) >= per }
	if l.recent == nil {
		l.recent = map[string][]time.Time{}
	}
	maps.DeleteFunc(l.recent, func(_ string, times []time.Time) bool { return old(times[len(times)-1]) })
	times := slices.DeleteFunc(l.recent[client], old)
	if len(times) < calls {
		l.recent[client] = append(times, now)
		return nil
	}
	l.recent[client] = times
	wait := times[len(times)-calls].Add(per).Sub(now) + time.Second - 1
	return protocol.Errorf(protocol.CodeRefused, "The rate limit of %d calls in %v is reached, so nothing was done. Try again in %v.", calls, per, wait.Truncate(time.Second))
}

// RateLimit applies [rate_limit] to each client. A batch or a plugin's tool counts as one call.
func RateLimit(settings func() *config.Config) dispatch.Middleware {
	var limiter Limiter
	wrap := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		if limit := settings().RateLimit; limit.Calls > 0 && call.Depth == 0 {
			if err := limiter.Take(call.Caller.ID, limit.Calls, limit.Per.Duration); err != nil {
				return dispatch.Failure(err)
			}
		}
		return next(ctx, call)
	}
	return dispatch.Middleware{Name: "rate limit", Priority: rateLimitPriority, Wrap: wrap}
}
