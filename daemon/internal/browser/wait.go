package browser

import (
	"context"
	"fmt"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// changeSlice bounds one wait for a change, because the top document's observer sees neither into frames
// and shadow roots nor an animation's end.
const changeSlice = 100 * time.Millisecond

// isNotReady reports whether an action was refused, with no input given, for a reason that time may mend.
func isNotReady(err error) bool {
	switch protocol.CodeOf(err) {
	case protocol.CodeNotFound, protocol.CodeGone, protocol.CodeChanged, protocol.CodeHidden, protocol.CodeCovered, protocol.CodeDisabled:
		return true
	default:
		return false
	}
}

// AwaitChange returns when the page may have changed, and after limit at the latest. It needs no lock on the tab.
func (t *Tab) AwaitChange(ctx context.Context, limit time.Duration) {
	limit = min(limit, changeSlice)
	slice := time.After(limit)
	if _, err := Ask(ctx, t, protocol.AskNextChange.With(int(limit.Milliseconds()))); err != nil {
		// A page that is being replaced fails at once, and must not be asked in a tight loop.
		select {
		case <-slice:
		case <-ctx.Done():
		}
	}
}

// WhenReady runs work again each time that the page changes, for as long as the call's step may wait and
// its target is not ready. Work that has given any input, or used an approval, is never run again.
func (t *Tab) WhenReady(ctx context.Context, work func() error) error {
	wait := t.call.Step.Wait
	for deadline := time.Now().Add(wait); ; {
		err := work()
		if wait == 0 || t.hasActed || !isNotReady(err) {
			return err
		}
		if time.Until(deadline) <= 0 || ctx.Err() != nil {
			return fmt.Errorf("Timeout %dms exceeded. %w", wait.Milliseconds(), err)
		}
		t.AwaitChange(ctx, time.Until(deadline))
		if err := t.Refresh(ctx); err != nil {
			return err
		}
	}
}
