package search

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/protocol"
)

// heldFor is as long as an approval lasts.
const heldFor = 10 * time.Minute

// heldSearches are those that wait for the user's approval on the page that they opened. An approval
// is for one document, so the repeat of such a search must not load the page again.
type heldSearches struct{ waiting sync.Map }

func heldKey(tab *browser.Tab, request Request) string {
	return fmt.Sprintf("%d %q %#v", tab.ID, tab.URL, request)
}

// note remembers the search if err says that its approval is pending.
func (h *heldSearches) note(tab *browser.Tab, request Request, err error) {
	refusal, ok := errors.AsType[*protocol.Error](err)
	if !ok || refusal.Approval == nil || refusal.Approval.Status != protocol.ApprovalPending {
		return
	}
	key, since := heldKey(tab, request), time.Now()
	h.waiting.Store(key, since)
	time.AfterFunc(heldFor, func() { h.waiting.CompareAndDelete(key, since) })
}

// take reports whether this search was held on the page that the tab still shows, and forgets it.
func (h *heldSearches) take(tab *browser.Tab, request Request) bool {
	_, held := h.waiting.LoadAndDelete(heldKey(tab, request))
	return held
}
