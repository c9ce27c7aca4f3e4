package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

func eventNames() []string {
	return []string{
		dispatch.EventServerStart, dispatch.EventServerStop, dispatch.EventSessionCreated, dispatch.EventSessionDestroyed,
		dispatch.EventToolBefore, dispatch.EventToolAfter, dispatch.EventToolError, dispatch.EventBrowserLaunched, dispatch.EventBrowserCrashed,
		dispatch.EventPageLoad, dispatch.EventPageError, dispatch.EventElementFound, dispatch.EventElementNotFound,
		dispatch.EventNetworkRequest, dispatch.EventNetworkResponse,
		dispatch.EventPluginRegistered, dispatch.EventPluginLoaded, dispatch.EventPluginUnloaded, dispatch.EventPluginError,
	}
}

// event is a dispatch.Event as a plugin sees it: without the caller's id, which owns tabs.
type event struct {
	Name   string           `json:"name"`
	Time   int64            `json:"time"`
	Client string           `json:"client,omitempty"`
	URL    string           `json:"url,omitempty"`
	Call   *nestedCall      `json:"call,omitempty"`
	Result *dispatch.Result `json:"result,omitempty"`
	Data   map[string]any   `json:"data,omitempty"`

	// hideURL is true when the site rules hide the URL from the caller.
	hideURL bool
	// encoded is the JSON that hooks get, made before the sender can change what the event points to.
	encoded json.RawMessage
}

func newEvent(happened dispatch.Event) *event {
	e := &event{Name: happened.Name, Time: time.Now().UnixMilli(), Client: happened.Caller.Name, Data: maps.Clone(happened.Data)}
	delete(e.Data, "caller")
	e.URL, _ = e.Data["url"].(string)
	if call := happened.Call; call != nil {
		e.Call = &nestedCall{call.Tool, call.Arguments}
		e.Data = map[string]any{"request": call.ID, "depth": call.Depth}
	}
	if result := happened.Result; result != nil {
		e.Result = &dispatch.Result{Text: result.Text, IsError: result.IsError, Outcome: result.Outcome}
		e.URL = result.Outcome.URL
		if typedSensitive(*result.Outcome) {
			e.Call.Arguments = map[string]any{}
		}
	}
	return e
}

func (e *event) encode() {
	shown := *e
	if e.hideURL {
		shown.URL = ""
	}
	e.encoded, _ = json.Marshal(shown) // Events hold only what came from JSON or goes to it.
}

func (e *event) wantedBy(h hook) bool {
	if !h.Filter.matchesCall(e) || !matches(h.Filter.url, e.URL) {
		return false
	}
	kind, _, _ := strings.Cut(e.Name, ":")
	if len(h.Manifest.Sites) == 0 || !slices.Contains([]string{"tool", "page", "element", "network"}, kind) {
		return true
	}
	return h.Manifest.CoversURL(e.URL) && (e.Result == nil || h.maySeeResult(e.Call.Tool, *e.Result))
}

// filter narrows a hook. It is applied here, so that the plugin's process gets only the events that it wants.
type filter struct {
	Tool, URL, Client string
	tool, url, client *regexp.Regexp
}

func (f *filter) matchesCall(e *event) bool {
	name := ""
	if e.Call != nil {
		name = e.Call.Tool
	}
	return matches(f.tool, name) && matches(f.client, e.Client)
}

func matches(pattern *regexp.Regexp, text string) bool {
	return pattern == nil || pattern.MatchString(text)
}

func (d *declaration) checkHook() (err error) {
	if !slices.Contains(eventNames(), d.Name) {
		return fmt.Errorf("there is no such event; use one of %s", strings.Join(eventNames(), ", "))
	}
	f := &d.Filter
	for compiled, pattern := range map[**regexp.Regexp]string{&f.tool: f.Tool, &f.url: f.URL, &f.client: f.Client} {
		if pattern == "" {
			continue
		}
		if *compiled, err = regexp.Compile("(?i)" + pattern); err != nil {
			return fmt.Errorf("its filter %.80q is not a regular expression: %w", pattern, err)
		}
	}
	return nil
}

// hookCaller is the caller that a queued hook acts as. The call that caused the event is over, and its client has
// moved on, so the plugin works in tabs of its own.
func hookCaller(plugin string) dispatch.Caller {
	return dispatch.Caller{ID: hookCallerPrefix + plugin, Name: "plugin " + plugin}
}

const hookCallerPrefix = "plugin:"

// isHookCaller is true for events that a hook caused. Hooks do not get those, or two could trigger each other for ever.
func isHookCaller(caller dispatch.Caller) bool { return strings.HasPrefix(caller.ID, hookCallerPrefix) }

// typedSensitive is true when a call filled in a password, a card or a code, which its arguments then hold.
func typedSensitive(outcome protocol.Outcome) bool {
	return outcome.Sensitive || slices.ContainsFunc(outcome.Steps, typedSensitive)
}
