package bridge

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// Pick implements Links.
func (h *Hub) Pick(ctx context.Context, profile string) (Link, error) {
	profile = strings.TrimSpace(profile)
	for {
		h.mu.Lock()
		found, err := h.choose(profile)
		wait, changed := h.reconnectWait(profile, found != nil), h.changed
		h.mu.Unlock()
		if wait <= 0 {
			return found, err
		}
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, protocol.Errorf(protocol.CodeNoBrowser, "The call ended while the browser was reconnecting. Try again; if that fails, run `pillion doctor`.")
		}
	}
}

// reconnectWait is how long to wait for a profile that may be on its way back. Without it, the first
// of two profiles to return after a restart would be mistaken for the only one.
func (h *Hub) reconnectWait(profile string, found bool) time.Duration {
	if (profile != "" && found) || (profile == "" && len(h.links) > 1) {
		return 0
	}
	var since time.Time
	if !found {
		since = h.started
	}
	for _, known := range h.profiles.all {
		if h.links[known.ID] == nil && known.left.After(since) {
			since = known.left
		}
	}
	return time.Until(since.Add(h.reconnectGrace))
}

func (h *Hub) choose(profile string) (Link, error) {
	id := profile
	if known := h.profiles.find(profile); known != nil {
		id, profile = known.ID, known.Name
	}
	for _, l := range h.links {
		if l.ID() == id || (profile == "" && len(h.links) == 1) {
			return l, nil
		}
	}
	var names []string
	for _, browser := range h.browsers() {
		names = append(names, strconv.Quote(browser.Name))
	}
	connected := strings.Join(names, ", ")
	switch {
	case profile != "" && connected != "":
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "The browser profile %q is not connected, and no other is used in its place. Connected: %s. Ask the user to open that profile, or to run `pillion doctor`.", profile, connected)
	case connected != "":
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "Several browser profiles are connected: %s. Ask the user to choose one with `profile = \"NAME\"` in config.toml or `pillion mcp --profile NAME`; `pillion doctor` shows where.", connected)
	case h.mismatch != "":
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "No browser is connected. %s `pillion doctor` checks the result.", h.mismatch)
	case len(h.profiles.all) == 0 && h.options.InstallProblem != nil:
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "No browser has connected yet, because Pillion could not set itself up. Tell the user: %v", h.options.InstallProblem)
	case len(h.profiles.all) == 0:
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "No browser has connected yet. Ask the user to open chrome://extensions, switch on Developer mode, choose \"Load unpacked\" and pick %s, or to run `pillion doctor`, which names the fix.", h.options.ExtensionDir)
	case profile != "":
		return nil, protocol.Errorf(protocol.CodeNoBrowser, "No browser is connected. Ask the user to open the browser profile %q, or to run `pillion doctor`, which names the fix.", profile)
	}
	return nil, protocol.Errorf(protocol.CodeNoBrowser, "No browser is connected. Ask the user to open the browser that has the Pillion extension, or to run `pillion doctor`, which names the fix.")
}

// Browsers lists the connected profiles by name.
func (h *Hub) Browsers() []protocol.Browser {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.browsers()
}

func (h *Hub) browsers() []protocol.Browser {
	browsers := []protocol.Browser{}
	for _, known := range h.profiles.all {
		if l := h.links[known.ID]; l != nil {
			browsers = append(browsers, protocol.Browser{ID: known.ID, Name: known.Name, Browser: l.hello.Browser, Build: l.hello.Build, DebuggerForbidden: l.debuggerForbidden})
		}
	}
	slices.SortFunc(browsers, func(a, b protocol.Browser) int { return strings.Compare(a.Name, b.Name) })
	return browsers
}
