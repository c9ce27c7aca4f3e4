package runner

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

// AskThrough puts questions to a daemon, which shows them wherever approvals appear.
func AskThrough(daemon *control.Client, clientName string) Ask {
	return func(ctx context.Context, question control.Question) (protocol.ApprovalStatus, error) {
		question.Key = rand.Text()
		question.Caller = dispatch.Caller{ID: question.Key, Name: clientName}
		// The question has a session of its own, whose end withdraws it.
		ctx, leave := context.WithCancel(ctx)
		defer leave()
		go func() { _, _ = control.HoldSession.Call(ctx, daemon, question.Caller) }()
		for {
			earliestRepeat := time.After(repeatInterval)
			state, err := control.Ask.Call(ctx, daemon, question)
			if err != nil || state.Status != protocol.ApprovalPending {
				return state.Status, err
			}
			<-earliestRepeat
		}
	}
}

// Watch calls present for each question that a daemon holds for a client, until ctx ends. The context
// that present gets ends when the question is answered elsewhere. The daemon may start late, or restart.
func Watch(ctx context.Context, daemon *control.Client, clientName string, present func(context.Context, protocol.Approval)) {
	var presenting sync.WaitGroup
	defer presenting.Wait()
	open := map[string]context.CancelFunc{}
	var revision control.Revision
	for ctx.Err() == nil {
		status, err := control.Watch.Call(ctx, daemon, revision)
		revision = status.Revision
		pending, _ := control.Approvals.Call(ctx, daemon, control.None{})
		for id, withdraw := range open {
			if !slices.ContainsFunc(pending, func(a protocol.Approval) bool { return a.ID == id }) {
				withdraw()
				delete(open, id)
			}
		}
		for _, approval := range pending {
			if approval.Client == clientName && open[approval.ID] == nil {
				var asking context.Context
				asking, open[approval.ID] = context.WithCancel(ctx)
				presenting.Go(func() { present(asking, approval) })
			}
		}
		if err != nil {
			select {
			case <-ctx.Done():
			case <-time.After(repeatInterval):
			}
		}
	}
}
