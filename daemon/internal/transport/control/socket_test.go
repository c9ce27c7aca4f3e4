package control

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

const echo Route[string, string] = "/echo"

func serveEcho(t *testing.T, listeners ...net.Listener) (stop func()) {
	mux := http.NewServeMux()
	echo.Serve(mux, func(_ context.Context, text string) (string, error) { return text, nil })
	server := &http.Server{Handler: mux}
	var serving sync.WaitGroup
	for _, listener := range listeners {
		serving.Go(func() { _ = server.Serve(listener) })
	}
	stop = func() {
		_ = server.Close()
		serving.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func listening(t *testing.T) (home config.Home, listeners []net.Listener) {
	t.Helper()
	home, err := config.HomeAt(t.TempDir())
	if err == nil {
		listeners, err = Listen(home)
	}
	if err != nil {
		t.Fatal(err)
	}
	return home, listeners
}

func TestAClientReachesItsOwnHomeWhileThatListens(t *testing.T) {
	home, listeners := listening(t)
	stop := serveEcho(t, listeners...)
	client := NewClient(home)
	var calls sync.WaitGroup
	for _, size := range []int{0, 1, 100, 70_000, 1 << 20} {
		calls.Go(func() {
			sent := strings.Repeat("é", size)
			if got, err := echo.Call(t.Context(), client, sent); got != sent || err != nil {
				t.Errorf("%d of %d bytes came back: %v", len(got), len(sent), err)
			}
		})
	}
	calls.Wait()
	other, _ := config.HomeAt(t.TempDir())
	if _, err := echo.Call(t.Context(), NewClient(other), ""); !errors.Is(err, ErrNotRunning) {
		t.Errorf("another home gave %v", err)
	}
	stop()
	if _, err := echo.Call(t.Context(), NewClient(home), ""); !errors.Is(err, ErrNotRunning) {
		t.Errorf("a closed home gave %v", err)
	}
}
