package tools

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// PageVersion names the state of the page that a call would read, for the read cache. It asks every frame
// through the gate, so a cached answer skips no site rule.
func (d *Deps) PageVersion(ctx context.Context, call dispatch.Call) (int, string) {
	tab, err := d.Browser.Open(ctx, call, protocol.TabRequest{})
	if err != nil {
		return 0, ""
	}
	defer tab.Release()
	if tab.Dialog != nil || !d.Gate.Visible(call.Caller, tab.URL) {
		return tab.ID, ""
	}
	frames, err := browser.AskFrames(ctx, tab, protocol.AskVersion.With(protocol.NoArgs{}).InAllFrames())
	unsure := slices.ContainsFunc(frames, func(frame browser.Frame[string]) bool { return frame.Answer == "" })
	if err != nil || len(frames) == 0 || unsure {
		return tab.ID, ""
	}
	version, _ := json.Marshal([]any{tab.URL, tab.Title, frames}) // The frames' answers came from JSON.
	return tab.ID, string(version)
}
