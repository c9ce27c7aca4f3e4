// Package middleware holds what wraps every call out of the box, on the interface that plugins use.
package middleware

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// Plugins' priorities lie within ±1000, so these wrap them and the cache is wrapped by them:
// no guard is skipped because an answer was cached.
const (
	loggingPriority   = 3000
	rateLimitPriority = 2000
	cachePriority     = -2000
)

// Logging writes one line for each call. It names the arguments and never their values,
// and leaves out the reply, because either may hold a password or private text.
func Logging(log *slog.Logger) dispatch.Middleware {
	wrap := func(ctx context.Context, call dispatch.Call, next dispatch.Handler) dispatch.Result {
		started, names := time.Now(), slices.Sorted(maps.Keys(call.Arguments))
		fields := []any{"request", call.ID, "tool", call.Tool, "client", call.Caller.Name, "arguments", fmt.Sprintf("%.200s", strings.Join(names, ","))}
		if parent, nested := ctx.Value(requestKey{}).(string); nested {
			fields = append(fields, "within", parent)
		}
		result := next(context.WithValue(ctx, requestKey{}, call.ID), call)
		fields = append(fields, "ms", time.Since(started).Milliseconds(), "ok", !result.IsError)
		if result.IsError && result.Outcome != nil {
			fields = append(fields, "code", result.Outcome.Code)
		}
		log.Info("call", fields...)
		return result
	}
	return dispatch.Middleware{Name: "logging", Priority: loggingPriority, Wrap: wrap}
}

type requestKey struct{}
