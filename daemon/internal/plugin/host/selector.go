package host

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// checkPrefix keeps a strategy, which needs no permission, from taking over targets that mean something already.
func checkPrefix(prefix string) error {
	builtIn := strings.Fields("text role xpath point color visual css")
	// These start CSS selectors such as "li:first-child".
	tags := strings.Fields("a button div form img input li option p select span td textarea th tr")
	if name := strings.ToLower(prefix); slices.Contains(builtIn, name) || slices.Contains(tags, name) {
		return errors.New("that prefix already has a meaning in a target; choose another")
	}
	if checkName(prefix) != nil {
		return errors.New("give it a prefix of letters, digits, _ and -")
	}
	return nil
}

func (i *Instance) strategy(d *declaration) dispatch.Strategy {
	prefix := d.label() + ":"
	resolve := func(ctx context.Context, call dispatch.Call, query string) (string, error) {
		if !i.acquire() {
			// The plugin was reloaded just now. The same target is resolved again, by the new version.
			return prefix + query, nil
		}
		defer i.users.Done()
		v := &invocation{declaration: d, call: call}
		a, err := i.invoke(ctx, v, map[string]any{"query": strings.TrimSpace(query)})
		var target string
		if err == nil && len(a.Value) > 0 && json.Unmarshal(a.Value, &target) != nil {
			err = errors.New("it must return a target as a string, or nothing")
		}
		if err != nil {
			return "", i.handlerError(d, err, v.alreadySentNote())
		}
		if target == "" {
			return "", protocol.Errorf(protocol.CodeNotFound, "No element matches %.80q. Take a snapshot and use a ref.", prefix+query)
		}
		return target, nil
	}
	return dispatch.Strategy{Prefix: prefix, Priority: i.priorityOf(d), Resolve: resolve}
}
