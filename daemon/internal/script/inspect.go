package script

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

// Inspector reads what a module exports as meta, without running its function. The zero value is ready to use.
type Inspector struct{ pool pool }

// Meta runs the module's top level, which can reach no page. An error names its line.
func (i *Inspector) Meta(ctx context.Context, code string) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*maxComputing+time.Second)
	defer cancel()
	child, err := i.pool.take()
	if err != nil {
		return nil, err
	}
	bundle, err := child.Build(ctx, sourceOf(code))
	if err == nil {
		err = child.Load(ctx, bundle)
	}
	var meta json.RawMessage
	if err == nil {
		meta, err = child.Run(ctx, map[string]any{"inspect": true})
	}
	if err != nil {
		child.Kill(err)
		return nil, errors.New(strings.ReplaceAll(err.Error(), sourceName+":", "line "))
	}
	i.pool.putBack(child)
	return meta, nil
}
