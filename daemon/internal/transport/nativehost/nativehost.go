// Package nativehost is the program that the browser starts for the extension. It fetches a ticket
// from the daemon, which proves to each side that the other belongs to the same user.
package nativehost

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

const maxRequestBytes = 1 << 10

// Daemon is what the host asks of the daemon's home.
type Daemon struct {
	Ticket func(context.Context) (protocol.Ticket, error)
	// Start is called only when the user asks, so a daemon that they stopped stays stopped.
	Start func(context.Context) error
}

// Serve waits until it can give the browser a ticket, or the browser hangs up.
func Serve(in io.Reader, out io.Writer, daemon Daemon) error {
	ctx, hungUp := context.WithCancel(context.Background())
	defer hungUp()
	starts := make(chan struct{}, 1)
	go func() {
		defer hungUp()
		listen(in, starts)
	}()
	told := false
	for pause := 10 * time.Millisecond; ; pause = min(pause*9/8, time.Second) {
		ticket, err := daemon.Ticket(ctx)
		if err == nil {
			err = send(out, ticket)
			// The browser may drop what a host wrote just before it exited.
			<-ctx.Done()
			return err
		}
		if !told {
			told = send(out, protocol.Ticket{}) == nil
		}
		select {
		case <-starts:
			if err := daemon.Start(ctx); err != nil {
				_ = send(out, protocol.Ticket{Error: err.Error()})
			}
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

func listen(in io.Reader, starts chan<- struct{}) {
	for {
		var size uint32
		if binary.Read(in, binary.NativeEndian, &size) != nil || size > maxRequestBytes {
			return
		}
		var request protocol.HostRequest
		body := make([]byte, size)
		if _, err := io.ReadFull(in, body); err != nil || json.Unmarshal(body, &request) != nil {
			return
		}
		if request.Start && len(starts) == 0 {
			starts <- struct{}{}
		}
	}
}

func send(out io.Writer, ticket protocol.Ticket) error {
	body, err := json.Marshal(ticket)
	if err == nil {
		_, err = out.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(body))), body...))
	}
	return err
}
