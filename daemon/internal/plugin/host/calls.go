package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/protocol"
)

// The tools through which a plugin could do more than their names say.
const (
	scriptTool = "browser_evaluate"
	batchTool  = "browser_batch"
	taskTool   = "task_start"
	uploadTool = "browser_file_upload"
	dropTool   = "browser_drop"
	tabsTool   = "browser_tabs"
	// codeTool starts both names of the tool that runs a Playwright script.
	codeTool = "browser_run_code"
)

// nestedCall is a call as a plugin sees and makes it: it has no caller.
type nestedCall struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
}

func (h *Host) findTool(name string) (dispatch.Tool, bool) {
	all := h.registry.Current().Tools
	if index := slices.IndexFunc(all, func(t dispatch.Tool) bool { return t.Name == name }); index >= 0 {
		return all[index], true
	}
	return dispatch.Tool{}, false
}

// call is ctx.call.
func (i *Instance) call(v *invocation, c nestedCall) (any, error) {
	if err := i.mayCall(c); err != nil {
		return nil, err
	}
	called, exists := i.findTool(c.Tool)
	if v.declaration.ReadOnly && exists && !called.ReadOnly {
		return nil, protocol.Errorf(protocol.CodeRefused, "it is declared readOnly, so it has no permission to call %s", c.Tool)
	}
	if tab := v.call.Arguments["tab"]; tab != nil && c.Arguments["tab"] == nil && takesTab(called) && v.inTab() {
		c.Arguments = withEntry(c.Arguments, "tab", tab)
	}
	result := i.Dispatcher.Call(v.ctx, i.withSiteLimits(v.call).Nested(c.Tool, c.Arguments))
	v.mu.Lock()
	defer v.mu.Unlock()
	v.calls++
	switch {
	case !exists || changedNothing(called, result):
	case result.IsError:
		v.possibleEffects = append(v.possibleEffects, c.Tool)
	default:
		v.effects = append(v.effects, c.Tool)
	}
	return result, nil
}

// inTab is true when a "tab" argument of the invocation's call is the id of a browser tab.
func (v *invocation) inTab() bool {
	_, isNumber := v.call.Arguments["tab"].(float64)
	return isNumber && v.declaration.Point != manifest.Tools
}

func takesTab(t dispatch.Tool) bool {
	var schema struct{ Properties map[string]json.RawMessage }
	return json.Unmarshal(t.InputSchema, &schema) == nil && schema.Properties["tab"] != nil
}

func withEntry(values map[string]any, key string, value any) map[string]any {
	copied := map[string]any{}
	maps.Copy(copied, values)
	copied[key] = value
	return copied
}

// withSiteLimits adds the plugin's sites to the caller's limits, where the gate and the extension apply them.
func (i *Instance) withSiteLimits(call dispatch.Call) dispatch.Call {
	if len(i.Manifest.Sites) > 0 {
		call.Caller.Sites = append(slices.Clone(call.Caller.Sites), i.Manifest.Sites)
	}
	return call
}

// changedNothing is true when a call is known to have had no effect, so that sending it again is safe.
func changedNothing(t dispatch.Tool, result dispatch.Result) bool {
	if t.ReadOnly {
		return true
	}
	if !result.IsError || result.Outcome == nil || len(result.Outcome.Steps) > 0 || t.Gating == dispatch.GateNested {
		return false
	}
	return slices.Contains([]protocol.Code{
		protocol.CodeBadArgument, protocol.CodeNoBrowser, protocol.CodeNoTab, protocol.CodeNotFound, protocol.CodeAmbiguous,
		protocol.CodeGone, protocol.CodeChanged, protocol.CodeHidden, protocol.CodeCovered, protocol.CodeDisabled, protocol.CodeHeld,
	}, result.Outcome.Code)
}

// mayCall checks a call that the plugin makes.
func (i *Instance) mayCall(c nestedCall) error {
	if permission := i.permissionFor(c.Tool); permission != "" {
		return i.permissionError(permission)
	}
	return i.maySend(c, nil)
}

// permissionFor names what the plugin lacks for calling a tool, or returns "".
func (i *Instance) permissionFor(name string) string {
	access := i.Manifest.Access
	own := slices.ContainsFunc(i.declared(manifest.Tools, manifest.Actions), func(d *declaration) bool { return d.Name == name })
	switch {
	case name == scriptTool:
		// A script can do anything in the page, so no pattern grants it in passing.
		if !access.Has(manifest.PageScript) && !access.Has(manifest.CallTools+scriptTool) {
			return manifest.PageScript
		}
	case name == taskTool && (!access.Has(manifest.CallTools+"*") || len(access.Sites) > 0):
		return manifest.CallTools + "* with no sites, which a task needs because it may use any tool anywhere"
	case !own && !access.Allows(manifest.CallTools, name):
		return manifest.CallTools + name
	}
	return ""
}

var secretPlaceholder = text.Regexp(`(?i)\{\{\s*secret\s*:([^{}]*)\}\}`)

// maySend checks what arguments can carry: the steps of a batch, secrets to type and files to upload.
// What the client itself put in given needs no permission.
func (i *Instance) maySend(c nestedCall, given map[string]any) error {
	c.Arguments = i.Dispatcher.Converted(c.Tool, c.Arguments)
	if code := c.Arguments["code"]; strings.HasPrefix(c.Tool, codeTool) && !reflect.DeepEqual(code, given["code"]) {
		return protocol.Errorf(protocol.CodeRefused, "a plugin may not write the code for %s, whose steps its permissions would not bind; make each call with ctx.call", codeTool)
	}
	if c.Tool == batchTool {
		var batch struct{ Steps []nestedCall }
		if err := (dispatch.Call{Tool: c.Tool, Arguments: c.Arguments}).Decode(&batch); err != nil {
			return err
		}
		for _, step := range batch.Steps {
			if err := i.mayCall(step); err != nil {
				return err
			}
		}
	}
	for _, name := range secretsIn(c.Arguments) {
		if !slices.Contains(secretsIn(given), name) && !i.Manifest.Has(manifest.Secrets+name) {
			return i.permissionError(manifest.Secrets + name)
		}
	}
	if c.Tool == uploadTool || c.Tool == dropTool {
		return i.mayUpload(c.Arguments["paths"], given["paths"])
	}
	return nil
}

// mayUpload asks for files:read, because a plugin can read back from a page what it has uploaded there.
func (i *Instance) mayUpload(paths, given any) error {
	list, _ := paths.([]any)
	if len(list) == 0 || reflect.DeepEqual(paths, given) {
		return nil
	}
	if len(i.Manifest.Values(manifest.ReadFiles)) == 0 {
		return i.permissionError(manifest.ReadFiles + "DIR for the files that it uploads")
	}
	for _, path := range list {
		resolved, err := i.Gate.Upload(fmt.Sprint(path))
		if err == nil {
			_, err = i.permittedPath(manifest.ReadFiles, resolved)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func secretsIn(value any) (names []string) {
	switch typed := value.(type) {
	case string:
		for _, match := range secretPlaceholder().FindAllStringSubmatch(typed, -1) {
			names = append(names, strings.ToLower(strings.TrimSpace(match[1])))
		}
	case []any:
		for _, item := range typed {
			names = append(names, secretsIn(item)...)
		}
	case map[string]any:
		for _, item := range typed {
			names = append(names, secretsIn(item)...)
		}
	}
	return names
}

// listTools is ctx.tools.
func (i *Instance) listTools(v *invocation, _ struct{}) (any, error) {
	return slices.DeleteFunc(i.registry.Tools(v.call.Caller.Toolsets), func(t dispatch.Tool) bool { return i.permissionFor(t.Name) != "" }), nil
}
