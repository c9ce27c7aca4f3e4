package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/pillion-mcp/pillion/protocol"
)

// Limits on what one side can make the other hold.
const (
	maxFrameBytes   = 48 << 20
	maxServing      = 256
	maxServingBytes = 2 * maxFrameBytes
)

var errClosed = errors.New("the other process has ended")

// Handler answers one request from the other side.
type Handler func(method string, data json.RawMessage) (any, error)

// frame is one line of JSON: a request if it has a method, and otherwise the answer to one.
type frame struct {
	ID     int64           `json:"id"`
	Method string          `json:"method,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	Error  *protocol.Error `json:"error,omitempty"`
}

// peer is one end of the pipe between the daemon and a sandbox process. Either end may ask.
type peer struct {
	handle  Handler
	outbox  chan []byte
	closed  chan struct{}
	waiting sync.Map
	lastID  atomic.Int64

	serving, servingBytes atomic.Int64
}

func newPeer(out io.Writer, handle Handler) *peer {
	p := &peer{handle: handle, outbox: make(chan []byte), closed: make(chan struct{})}
	go func() {
		for {
			select {
			case line := <-p.outbox:
				_, _ = out.Write(line) // A broken pipe ends the reading too.
			case <-p.closed:
				return
			}
		}
	}()
	return p
}

// read handles frames until the pipe closes or carries something else.
func (p *peer) read(in io.Reader) error {
	defer close(p.closed)
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxFrameBytes)
	for lines.Scan() {
		var f frame
		if err := json.Unmarshal(lines.Bytes(), &f); err != nil {
			return err
		}
		if f.Method != "" {
			p.accept(f)
		} else if answer, ok := p.waiting.LoadAndDelete(f.ID); ok {
			answer.(chan frame) <- f
		}
	}
	return lines.Err()
}

func (p *peer) accept(request frame) {
	size := int64(len(request.Data))
	count, bytes := p.serving.Add(1), p.servingBytes.Add(size)
	release := func() { p.serving.Add(-1); p.servingBytes.Add(-size) }
	if count > maxServing || bytes > maxServingBytes {
		release()
		p.answer(request.ID, nil, protocol.Errorf(protocol.CodeRefused, "too many requests are open at once; wait for some to finish"))
		return
	}
	go func() {
		defer release()
		value, err := p.handle(request.Method, request.Data)
		p.answer(request.ID, value, err)
	}()
}

func (p *peer) answer(id int64, value any, err error) {
	if err == nil {
		err = p.send(context.Background(), frame{ID: id}, value)
	}
	if err != nil {
		_ = p.send(context.Background(), frame{ID: id, Error: &protocol.Error{Code: protocol.CodeOf(err), Message: err.Error()}}, nil)
	}
}

func (p *peer) send(ctx context.Context, f frame, value any) (err error) {
	if f.Data, err = json.Marshal(value); err != nil {
		return err
	}
	line, err := json.Marshal(f)
	if err != nil {
		return err
	}
	if len(line) >= maxFrameBytes {
		return fmt.Errorf("the message is over the limit of %d MiB; send less at a time", maxFrameBytes>>20)
	}
	select {
	case p.outbox <- append(line, '\n'):
		return nil
	case <-p.closed:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *peer) ask(ctx context.Context, method string, in, out any) error {
	id, answer := p.lastID.Add(1), make(chan frame, 1)
	p.waiting.Store(id, answer)
	defer p.waiting.Delete(id)
	if err := p.send(ctx, frame{ID: id, Method: method}, in); err != nil {
		return err
	}
	var f frame
	select {
	case f = <-answer:
	case <-ctx.Done():
		return ctx.Err()
	case <-p.closed:
		if len(answer) == 0 {
			return errClosed
		}
		f = <-answer
	}
	if f.Error != nil {
		return f.Error
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(f.Data, out)
}
