package runner

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
)

// serverTool is a tool as a server lists it. What it is for is told from its name and its schema, because
// MCP has no word for that.
type serverTool struct {
	dispatch.Tool
	// alias is the name in the form that model APIs accept.
	alias    string
	schema   map[string]any
	declared struct {
		Properties map[string]map[string]any
		Required   []string
	}
}

func newServerTool(listed dispatch.Tool) *serverTool {
	o := &serverTool{Tool: listed, schema: map[string]any{}}
	o.alias = regexp.MustCompile(`[^\w-]`).ReplaceAllString(listed.Name, "_")
	o.alias = o.alias[:min(len(o.alias), 64)]
	_ = json.Unmarshal(listed.InputSchema, &o.schema)
	_ = json.Unmarshal(listed.InputSchema, &o.declared)
	return o
}

// named reports whether one of the words is a word of the tool's name.
func (o *serverTool) named(words ...string) bool {
	own := text.Words(o.Name)
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(own, word) })
}

// takes reports whether the tool has one of the arguments.
func (o *serverTool) takes(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.declared.Properties[name] != nil })
}

func (o *serverTool) navigates() bool {
	return o.named("navigate", "goto", "back", "forward") || (o.takes("url") && o.named("open", "new", "visit", "tabs"))
}

func (o *serverTool) runsCode() bool {
	return o.takes("function", "code", "script", "expression", "task")
}

// reads is true for a tool that changes nothing, so that calling it twice does no harm.
func (o *serverTool) reads() bool {
	if o.navigates() || o.runsCode() || o.named("handover", "select") {
		return false
	}
	return o.ReadOnly || o.named("snapshot", "screenshot", "get", "list")
}

// hasLastingEffect is true for a read that later steps may depend on, or that writes a file. A replay repeats those.
func (o *serverTool) hasLastingEffect(arguments map[string]any) bool {
	return o.named("wait", "scroll", "resize", "emulate", "pdf") || arguments["filename"] != nil
}

// forModel leaves out the parts of a schema that model APIs refuse at its top. check still applies them.
func (o *serverTool) forModel() llm.Tool {
	schema := map[string]any{"properties": map[string]any{}}
	maps.Copy(schema, o.schema)
	schema["type"] = "object"
	for _, keyword := range []string{"$schema", "oneOf", "anyOf", "allOf", "not"} {
		delete(schema, keyword)
	}
	return llm.Tool{Name: o.alias, Description: o.Description, Schema: schema}
}

// check validates a call's arguments, after mending what models write from habit: nulls, values of
// the wrong type, and Playwright MCP's "ref" and "element".
func (o *serverTool) check(arguments map[string]any) error {
	maps.DeleteFunc(arguments, func(name string, value any) bool { return value == nil || (name == "element" && !o.takes(name)) })
	for alias, name := range map[string]string{"ref": "target", "startRef": "startTarget", "endRef": "endTarget", "query": "searchQuery"} {
		if value, used := arguments[alias]; used && !o.takes(alias) && o.takes(name) && (arguments[name] == nil || arguments[name] == "") {
			arguments[name] = value
			delete(arguments, alias)
		}
	}
	// The server is the judge of a schema that cannot be compiled.
	if schema, err := dispatch.CompileSchema(o.InputSchema); err == nil {
		return schema.Accept(o.withDefaults(arguments))
	}
	return nil
}

// dropUndeclared removes what a server would ignore, so that it cannot make a call look harmless.
func (o *serverTool) dropUndeclared(arguments map[string]any) {
	if declared, _ := o.schema["properties"].(map[string]any); len(declared) > 0 {
		maps.DeleteFunc(arguments, func(name string, _ any) bool { return declared[name] == nil })
	}
}

// withDefaults fills in required arguments that have a default, as some servers' schemas list them.
func (o *serverTool) withDefaults(arguments map[string]any) map[string]any {
	for _, name := range o.declared.Required {
		if fallback := o.declared.Properties[name]["default"]; arguments[name] == nil && fallback != nil {
			arguments[name] = fallback
		}
	}
	return arguments
}

// toolbox is a server's tools, and those among them that the runner itself uses. Any of these may be nil.
type toolbox struct {
	tools                                                              []*serverTool
	navigateTool, snapshotTool, screenshotTool, findTool, handoverTool *serverTool
}

func newToolbox(listed []dispatch.Tool) toolbox {
	var box toolbox
	for _, each := range listed {
		if o := newServerTool(each); box.lookUp(o.alias) == nil && !isOwnTool(o.alias) {
			box.tools = append(box.tools, o)
		}
	}
	box.navigateTool = box.first(
		func(o *serverTool) bool { return o.takes("url") && o.named("navigate", "goto") },
		func(o *serverTool) bool { return o.takes("url") && o.navigates() && !o.takes("action") })
	box.snapshotTool = box.first(
		func(o *serverTool) bool { return o.named("snapshot") && !o.named("heap", "memory") },
		func(o *serverTool) bool { return o.named("state") && o.reads() })
	box.screenshotTool = box.first(
		func(o *serverTool) bool { return o.named("screenshot") },
		func(o *serverTool) bool { return o.takes("include_screenshot") && o.reads() })
	box.findTool = box.first(func(o *serverTool) bool { return o.named("find") && o.takes("regex") && o.reads() })
	box.handoverTool = box.first(func(o *serverTool) bool { return o.named("handover") && o.takes("reason") })
	return box
}

// first returns the tool that passes the earliest test. Of several, the plainest is the one with the shortest name.
func (b toolbox) first(tests ...func(*serverTool) bool) *serverTool {
	for _, test := range tests {
		if passing := slices.DeleteFunc(slices.Clone(b.tools), func(o *serverTool) bool { return !test(o) }); len(passing) > 0 {
			return slices.MinFunc(passing, func(a, b *serverTool) int { return len(a.Name) - len(b.Name) })
		}
	}
	return nil
}

func (b toolbox) lookUp(name string) *serverTool {
	return b.first(func(o *serverTool) bool { return o.alias == name || o.Name == name })
}
