package control

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// newSessions returns a list, a way to join it, and the ids of the sessions that have ended.
func newSessions(t *testing.T, daemon context.Context) (sessions *Sessions, join func(id string) func(), ended *[]string) {
	bus, ended := &dispatch.Bus{}, &[]string{}
	bus.On(dispatch.EventSessionDestroyed, func(event dispatch.Event) { *ended = append(*ended, event.Caller.ID) })
	sessions = NewSessions(daemon, config.Home{}, bus)
	return sessions, func(id string) func() {
		leave, err := sessions.Join(dispatch.Caller{ID: id}, ViaCLI)
		if err != nil {
			t.Fatal(err)
		}
		return leave
	}, ended
}

func TestASessionEndsOnlyBetweenRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		daemon, stop := context.WithCancel(t.Context())
		sessions, join, ended := newSessions(t, daemon)
		join("idle")()
		join("busy")()
		leaveBusy, leaveLast := join("busy"), join("last")
		time.Sleep(2 * SessionIdle)
		synctest.Wait()
		sessions.End("busy")
		if !slices.Equal(*ended, []string{"idle"}) {
			t.Fatalf("ended: %q", *ended)
		}
		leaveBusy()
		stop()
		leaveLast()
		sessions.End("last") // It must keep its tabs for the next daemon.
		if !slices.Equal(*ended, []string{"idle", "busy"}) {
			t.Fatalf("ended: %q", *ended)
		}
	})
}

func TestAFullListRefusesUntilASessionHasLongBeenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sessions, join, ended := newSessions(t, t.Context())
		for i := range MaxClients {
			join(fmt.Sprint(i))()
			time.Sleep(time.Millisecond)
		}
		if _, err := sessions.Join(dispatch.Caller{ID: "extra"}, ViaCLI); err == nil || !strings.Contains(err.Error(), "limit of 128 clients") {
			t.Fatalf("got %v", err)
		}
		time.Sleep(evictableAfter + time.Second)
		join("1")()
		if len(*ended) > 0 {
			t.Fatalf("a member's call ended %q", *ended)
		}
		join("extra")()
		if !slices.Equal(*ended, []string{"0"}) {
			t.Fatalf("ended: %q", *ended)
		}
	})
}
