package job

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

type doneWork struct{ Work }

func (doneWork) Progress(reply *dispatch.Result) { reply.Text += " Half done." }
func (doneWork) Reply() dispatch.Result          { return dispatch.Result{Text: "Done."} }

func TestAJobOutlivesItsCallAndIsFetchedOnce(t *testing.T) {
	owner := dispatch.Call{Caller: dispatch.Caller{ID: "a"}}
	job := &Job{ID: "c1", Call: owner, key: "same", work: doneWork{}, ended: make(chan struct{}), listeners: map[*context.Context]bool{}}
	keeper := &Keeper{kind: Kind{Noun: "collection", Tool: "collect"}, jobs: []*Job{job}}
	ctx, cancel := context.WithTimeout(t.Context(), replyMargin+10*time.Millisecond)
	defer cancel()
	reply := keeper.Run(ctx, owner, "same", nil)
	if want := `Still running: collection c1. Call collect with resume "c1" to wait for its result, or with cancel. Half done.`; reply.Text != want || reply.IsError || reply.Outcome.Script != "c1" {
		t.Errorf("asking for the same again: %+v", reply)
	}
	if reply := keeper.Resume(ctx, dispatch.Caller{ID: "b"}, "c1"); !reply.IsError {
		t.Errorf("another caller got %+v", reply)
	}
	close(job.ended)
	for _, want := range []string{"Done.", "You have no collection"} {
		if reply := keeper.Resume(ctx, owner.Caller, " c1 "); !strings.Contains(reply.Text, want) {
			t.Errorf("want %q, got %q", want, reply.Text)
		}
	}
}
