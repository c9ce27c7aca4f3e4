package throwaway

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
)

// devtools speaks the DevTools protocol over the browser's pipes, where a zero byte ends each message.
type devtools struct {
	commands io.Writer
	lastID   atomic.Int64
	waiting  sync.Map
	closed   chan struct{}
}

type answer struct {
	ID     int64
	Result json.RawMessage
	Error  *struct{ Message string }
}

func (d *devtools) read(answers io.Reader) {
	defer close(d.closed)
	for reader := bufio.NewReader(answers); ; {
		raw, err := reader.ReadBytes(0)
		if err != nil {
			return
		}
		var message answer
		if json.Unmarshal(raw[:len(raw)-1], &message) != nil {
			continue
		}
		if waiter, found := d.waiting.LoadAndDelete(message.ID); found {
			waiter.(chan answer) <- message
		}
	}
}

// Send runs a DevTools command in a session, or with "" in the browser itself, and decodes its result into out, which may be nil.
func (d *devtools) Send(ctx context.Context, session, method string, params map[string]any, out any) error {
	id := d.lastID.Add(1)
	raw, err := json.Marshal(struct {
		ID      int64          `json:"id"`
		Session string         `json:"sessionId,omitempty"`
		Method  string         `json:"method"`
		Params  map[string]any `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return err
	}
	waiter := make(chan answer, 1)
	d.waiting.Store(id, waiter)
	defer d.waiting.Delete(id)
	if _, err := d.commands.Write(append(raw, 0)); err != nil {
		return errExited
	}
	select {
	case message := <-waiter:
		if message.Error != nil {
			return fmt.Errorf("%s: %s", method, message.Error.Message)
		}
		if out == nil {
			return nil
		}
		return json.Unmarshal(message.Result, out)
	case <-d.closed:
		return errExited
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", method, ctx.Err())
	}
}

var errExited = errors.New("the browser has exited")

// Target is a tab, a frame or a worker.
type Target struct {
	ID   string `json:"targetId"`
	Type string `json:"type"`
	URL  string `json:"url"`
}

// Targets lists the browser's targets.
func (d *devtools) Targets(ctx context.Context) ([]Target, error) {
	var found struct{ TargetInfos []Target }
	err := d.Send(ctx, "", "Target.getTargets", nil, &found)
	return found.TargetInfos, err
}
