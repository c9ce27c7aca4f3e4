package tools

import (
	"encoding/json"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// currentTab asks for the tab that the caller works in.
var currentTab = protocol.TabRequest{}

// reads declares a tool that changes nothing.
func reads(t dispatch.Tool) dispatch.Tool {
	t.Gating, t.ReadOnly, t.Idempotent = dispatch.GateSites, true, true
	if t.Toolset == "" {
		t.Toolset = dispatch.SetRead
	}
	return t
}

// acts declares a tool that can do whatever the page lets a user do.
func acts(t dispatch.Tool) dispatch.Tool {
	t.Gating, t.Destructive = dispatch.GateEffect, true
	if t.Toolset == "" {
		t.Toolset = dispatch.SetAct
	}
	if t.Aliases == nil {
		t.Aliases = TargetAliases()
	}
	return t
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
