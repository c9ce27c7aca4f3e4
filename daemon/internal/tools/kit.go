// Package tools holds the built-in tools. A handler states facts; the render package words them.
package tools

import (
	"context"
	"encoding/json"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/protocol"
)

// Kit is what the tools work with. The zero value is enough to list them.
type Kit struct {
	Home       config.Home
	Browser    *browser.Service
	Gate       *gate.Gate
	Dispatcher *dispatch.Dispatcher
}

// InTab makes a handler that decodes the arguments into Args, turns plugin targets into built-in
// ones, and runs during the call's turn in its tab.
func InTab[Args any](k *Kit, request protocol.TabRequest, run func(context.Context, *browser.Tab, Args) (dispatch.Result, error)) dispatch.Handler {
	return func(ctx context.Context, call dispatch.Call) dispatch.Result {
		var args Args
		if err := k.applyStrategies(ctx, call, call.Arguments); err != nil {
			return dispatch.Failure(err)
		}
		if err := call.Decode(&args); err != nil {
			return dispatch.Failure(err)
		}
		tab, err := k.Browser.Open(ctx, call, request)
		if err != nil {
			return dispatch.Failure(err)
		}
		defer tab.Release()
		result, err := run(ctx, tab, args)
		if err != nil {
			result = dispatch.Failure(err)
		}
		if result.Outcome == nil {
			result.Outcome = &protocol.Outcome{}
		}
		if result.Outcome.Tab == 0 {
			result.Outcome.Tab = tab.ID
		}
		if result.Outcome.URL == "" && k.Gate.Visible(call.Caller, tab.URL) {
			result.Outcome.URL, result.Outcome.Title = tab.URL, tab.Title
		}
		return result
	}
}

// Properties are the arguments of a tool, by name, each as JSON Schema.
type Properties map[string]string

// PageSchema builds the input schema of a tool that works in a tab.
func PageSchema(properties Properties, required ...string) json.RawMessage {
	all := map[string]json.RawMessage{"tab": json.RawMessage(`{"type":"integer"}`)}
	for name, schema := range properties {
		all[name] = json.RawMessage(schema)
	}
	raw, err := json.Marshal(struct {
		Type       string                     `json:"type"`
		Properties map[string]json.RawMessage `json:"properties"`
		Required   []string                   `json:"required,omitempty"`
		Additional bool                       `json:"additionalProperties"`
	}{"object", all, required, false})
	if err != nil {
		panic(err) // The schemas are constants, and a test lists every tool.
	}
	return raw
}

// TargetSchema is the schema of an argument that names an element.
const TargetSchema = `{"type":"string","minLength":1,"description":"Ref or selector"}`

// TargetAliases are Playwright MCP's other names for a target and its description.
func TargetAliases() map[string]string { return map[string]string{"ref": "target", "element": ""} }
