package panel

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	maxActions = 20
	// workingIconDelay keeps the icon from flickering between the calls of one job.
	workingIconDelay = 3 * time.Second
)

// activity follows the calls. Its listeners are on every call's path, so they do no more than record it.
type activity struct {
	mu      sync.Mutex
	running map[string]bool
	recent  []protocol.PanelAction
}

func (a *activity) begin(event dispatch.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running[event.Call.ID] = true
}

func (a *activity) end(event dispatch.Event) {
	action := describe(event)
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.running, event.Call.ID)
	a.recent = slices.Insert(a.recent[:min(len(a.recent), maxActions-1)], 0, action)
}

func (a *activity) read() (working bool, recent []protocol.PanelAction) {
	a.mu.Lock()
	defer a.mu.Unlock()
	working = len(a.running) > 0 || (len(a.recent) > 0 && time.Since(a.recent[0].Time) < workingIconDelay)
	return working, append([]protocol.PanelAction{}, a.recent...)
}

// describe reads the page's facts and never the arguments, which may hold typed text.
func describe(event dispatch.Event) protocol.PanelAction {
	outcome := event.Result.Outcome
	text := strings.ReplaceAll(strings.TrimPrefix(event.Call.Tool, "browser_"), "_", " ")
	if element := outcome.Element; element != nil && element.Name != "" {
		text = fmt.Sprintf("%s “%.60s”", text, element.Name)
	}
	action := protocol.PanelAction{Time: time.Now(), Client: installer.Title(event.Caller.Name), Text: printable.Line(fmt.Sprintf("%.120s", text)), Code: outcome.Code}
	if event.Result.IsError && action.Code == "" {
		action.Code = protocol.CodeInternal
	}
	if address, err := url.Parse(outcome.URL); err == nil {
		action.Site = address.Host
	}
	return action
}
