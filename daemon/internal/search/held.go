package search

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/browser"
	"github.com/pillion-mcp/pillion/protocol"
)

// heldFor is as long as an approval lasts.
const heldFor = 10 * time.Minute

// heldSearches are those that wait for the user's approval of a click or a key. An approval
// is for one document, so the repeat of such a search must not load the page again.
type heldSearches struct{ waiting sync.Map }

func heldKey(tab *browser.Tab, request Request) string {
	return fmt.Sprintf("%d %q %#v", tab.ID, tab.URL, request)
}

// canResume reports whether the tab shows a page from which the search can go on: its box's, or its results'.
func (r *run) canResume() bool {
	return !r.moved || r.refining != nil || r.used.SearchBox != nil && r.boxLoads == r.loads
}

// note remembers the search if err says that its approval is pending.
func (h *heldSearches) note(r *run, err error) {
	refusal, ok := errors.AsType[*protocol.Error](err)
	if !ok || refusal.Approval == nil || refusal.Approval.Status != protocol.ApprovalPending || !r.canResume() {
		return
	}
	key := heldKey(r.tab, r.Request)
	h.waiting.Store(key, r)
	time.AfterFunc(heldFor, func() { h.waiting.CompareAndDelete(key, r) })
}

// take returns this search if it was held on the page that the tab still shows, and forgets it.
func (h *heldSearches) take(tab *browser.Tab, request Request) *run {
	stored, _ := h.waiting.LoadAndDelete(heldKey(tab, request))
	held, _ := stored.(*run)
	return held
}

// resumeSubmit goes on with a search whose query was submitted, and whose request was held.
func (r *run) resumeSubmit(ctx context.Context) (*response, error) {
	r.isResumed = false
	answer, err := r.drive(ctx, r.submitted, r.submitted.machine, moveResume)
	if err != nil {
		return nil, err
	}
	return r.complete(ctx, *r.trying, answer)
}
