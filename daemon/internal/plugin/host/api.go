package host

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/sandbox"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	logsPerSecond, logBurst = 20, 200
	// maxTransfers bounds the fetches and file operations that run at once, and maxTransferBytes each one.
	maxTransfers     = 4
	maxTransferBytes = 8 << 20
)

type hostMethod func(json.RawMessage) (any, error)

// hostMethods is everything that a plugin can do outside its interpreter, with what each needs.
func (i *Instance) hostMethods() map[string]hostMethod {
	return map[string]hostMethod{
		"call":              duringInvocation(i, i.call),           // tools:NAME, page-script, secrets:NAME
		"next":              duringInvocation(i, i.passOn),         // intercept:NAME
		"tools":             duringInvocation(i, i.listTools),      // shows what tools:NAME allows
		"trajectory.read":   duringInvocation(i, i.readTrajectory), // trajectories
		"fetch":             limited(i, i.fetch),                   // fetch:HOST
		"files.read":        limited(i, i.readFile),                // files:read:DIR
		"files.list":        limited(i, i.listFiles),               // files:read:DIR
		"files.write":       limited(i, i.writeFile),               // files:write:DIR
		"secret":            limited(i, i.secret),                  // secrets:NAME
		"store.get":         decoded(i.Store.Get),
		"store.set":         decoded(i.Store.Set),
		"store.keys":        decoded(i.Store.Keys),
		"metric":            decoded(i.Metrics.Record),
		sandbox.MethodLog:   decoded(i.log),
		sandbox.MethodFault: decoded(i.reportError),
	}
}

func (i *Instance) serve(name string, data json.RawMessage) (any, error) {
	method, checkInstalled := i.hostMethods()[name]
	if !checkInstalled {
		return nil, fmt.Errorf("there is no host method %.40q", name)
	}
	return method(data)
}

func decoded[In any](method func(In) (any, error)) hostMethod {
	return func(data json.RawMessage) (any, error) {
		var in In
		if err := json.Unmarshal(data, &in); err != nil {
			return nil, protocol.Errorf(protocol.CodeBadArgument, "an argument has the wrong type (%v); see pillion.d.ts", err)
		}
		return method(in)
	}
}

// duringInvocation makes a method that works only while the handler that asks is running.
func duringInvocation[In any](i *Instance, method func(*invocation, In) (any, error)) hostMethod {
	return func(data json.RawMessage) (any, error) {
		var scope struct{ Within int64 }
		_ = json.Unmarshal(data, &scope) // No invocation has the id 0.
		if found, ok := i.invocations.Load(scope.Within); ok {
			v := found.(*invocation)
			if release, ok := v.keepOpen(); ok {
				defer release()
				return decoded(func(in In) (any, error) { return method(v, in) })(data)
			}
		}
		return nil, protocol.Errorf(protocol.CodeRefused, "the handler that got this ctx has ended; await each call before you return")
	}
}

// limited makes a method that waits for a free slot among the plugin's slow and large operations.
func limited[In any](i *Instance, method func(In) (any, error)) hostMethod {
	return decoded(func(in In) (any, error) {
		select {
		case i.transfers <- struct{}{}:
			defer func() { <-i.transfers }()
			return method(in)
		case <-i.ctx.Done():
			return nil, i.ctx.Err()
		}
	})
}

// permissionError is the refusal for a permission that the plugin does not have.
func (i *Instance) permissionError(permission string) error {
	return protocol.Errorf(protocol.CodeRefused, "it lacks the permission %.200s; add that to %s, then run `pillion plugin enable %s`", permission, manifest.FileName, i.name)
}

func (i *Instance) secret(name string) (any, error) {
	if permission := manifest.Secrets + strings.ToLower(name); !i.Manifest.Has(permission) {
		return nil, i.permissionError(permission)
	}
	return i.Secret(i.ctx, name)
}

type logEntry struct{ Level, Message string }

func (i *Instance) log(entry logEntry) (any, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(entry.Level)); err != nil {
		return nil, err
	}
	if i.logs.Allow() {
		slog.Log(context.Background(), level, "plugin:log", "plugin", i.name, "message", printable.Line(fmt.Sprintf("%.2000s", i.Scrub(entry.Message))))
	}
	return nil, nil
}

// reportError reports an error that has no caller to go to.
func (i *Instance) reportError(message string) (any, error) {
	if i.logs.Allow() {
		i.Report(i.name, fmt.Errorf("%.2000s", message))
	}
	return nil, nil
}
