package tools

import (
	"context"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

var targetArguments = []string{"target", "startTarget", "endTarget", "searchBoxSelector", "searchButtonSelector"}

// applyStrategies rewrites, in place, each target whose prefix belongs to a registered strategy.
func (d *Deps) applyStrategies(ctx context.Context, call dispatch.Call, arguments map[string]any) (err error) {
	for _, name := range targetArguments {
		if target, ok := arguments[name].(string); ok {
			if arguments[name], err = d.builtInTarget(ctx, call, target); err != nil {
				return err
			}
		}
	}
	through, _ := arguments["through"].([]any)
	for i, stop := range through {
		if target, ok := stop.(string); ok {
			if through[i], err = d.builtInTarget(ctx, call, target); err != nil {
				return err
			}
		}
	}
	fields, _ := arguments["fields"].([]any)
	for _, field := range fields {
		if nested, ok := field.(map[string]any); ok {
			if err := d.applyStrategies(ctx, call, nested); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Deps) builtInTarget(ctx context.Context, call dispatch.Call, target string) (string, error) {
	for range dispatch.MaxDepth {
		next, matched, err := d.tryStrategies(ctx, call, strings.TrimSpace(target))
		if !matched || err != nil {
			return strings.TrimSpace(target), err
		}
		target = next
	}
	return "", protocol.Errorf(protocol.CodeBadArgument, "Selector strategies keep passing %.80q to each other. Use a ref.", target)
}

func (d *Deps) tryStrategies(ctx context.Context, call dispatch.Call, target string) (next string, matched bool, err error) {
	for _, strategy := range d.Dispatcher.Registry.Current().Strategies {
		if query, ok := strings.CutPrefix(target, strategy.Prefix); ok {
			matched = true
			if next, err = strategy.Resolve(ctx, call, query); protocol.CodeOf(err) != protocol.CodeNotFound {
				break
			}
		}
	}
	return next, matched, err
}
