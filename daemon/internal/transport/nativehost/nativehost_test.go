package nativehost

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/pillion-mcp/pillion/protocol"
)

func TestTheHostWaitsAndStartsTheDaemonOnlyWhenAsked(t *testing.T) {
	var running atomic.Bool
	browser, host := net.Pipe()
	ended := make(chan error)
	go func() {
		ended <- Serve(host, host, Daemon{
			Start: func(context.Context) error { running.Store(true); return nil },
			Ticket: func(context.Context) (protocol.Ticket, error) {
				if !running.Load() {
					return protocol.Ticket{}, errors.New("not running")
				}
				return protocol.Ticket{Port: 7}, nil
			},
		})
	}()
	expect := func(want string) {
		t.Helper()
		var size uint32
		_ = binary.Read(browser, binary.NativeEndian, &size)
		if got, _ := io.ReadAll(io.LimitReader(browser, int64(size))); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	expect(`{}`)
	const start = `{"start":true}`
	_, _ = browser.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(start))), start...))
	expect(`{"port":7}`)
	_ = browser.Close()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
