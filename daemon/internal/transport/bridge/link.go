package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/pillion-mcp/pillion/protocol"
)

const writeLimit = 10 * time.Second

// link is one WebSocket to one profile.
type link struct {
	conn  *websocket.Conn
	hello protocol.Hello
	// done is closed when the link has dropped.
	done    chan struct{}
	pongs   chan struct{}
	writing sync.Mutex
	lastID  atomic.Int64
	// waiting maps a request's id to the channel for its answer.
	waiting sync.Map
	// debuggerForbidden is guarded by the Hub's lock.
	debuggerForbidden string
}

func newLink(conn *websocket.Conn) *link {
	l := &link{conn: conn, done: make(chan struct{}), pongs: make(chan struct{}, 1)}
	conn.SetPongHandler(func(string) error {
		select {
		case l.pongs <- struct{}{}:
		default:
		}
		return nil
	})
	return l
}

func (l *link) ID() string { return l.hello.ProfileID }

func (l *link) ByKey() bool { return l.hello.Key != "" }

func (l *link) Request(ctx context.Context, method protocol.Method, scope *protocol.Scope, in, out any) error {
	id := l.lastID.Add(1)
	frame, err := encode(protocol.Message{ID: id, Method: method, Scope: scope}, in)
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return protocol.Errorf(protocol.CodeTimeout, "The call ended before this step was sent to the browser, so it was not done.")
	}
	answers := make(chan protocol.Message, 1)
	l.waiting.Store(id, answers)
	defer l.waiting.Delete(id)
	// A frame that was cut short is never handed to the extension.
	if l.write(frame) != nil {
		return protocol.Errorf(protocol.CodeNoBrowser, "The browser disconnected, so this step was not sent. Try again; if that fails, run `pillion doctor`.")
	}
	var cause string
	select {
	case answer := <-answers:
		return decode(answer, out)
	case <-l.done:
		cause = "the connection to the browser dropped"
	case <-ctx.Done():
		cause = "the call ran out of time or was cancelled"
		go l.Notify(protocol.NoticeCancel, id)
	}
	if len(answers) > 0 {
		return decode(<-answers, out)
	}
	return protocol.Errorf(protocol.CodeUnknown, "Outcome unknown: %s before the browser answered. Nothing was sent again. Look at the page with browser_snapshot before you repeat an action.", cause)
}

func (l *link) Notify(method protocol.Method, data any) {
	frame, err := encode(protocol.Message{Method: method}, data)
	if err != nil {
		slog.Warn("cannot send a notice", "method", method, "error", err)
		return
	}
	_ = l.write(frame)
}

func encode(message protocol.Message, data any) (frame []byte, err error) {
	if data != nil {
		message.Data, err = json.Marshal(data)
	}
	if err == nil {
		frame, err = json.Marshal(message)
	}
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInternal, "Cannot encode the %s request: %v", message.Method, err)
	}
	if len(frame) > protocol.MaxMessageBytes {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "The request is over the limit of %d MiB, so it was not sent. Send less at a time.", protocol.MaxMessageBytes>>20)
	}
	return frame, nil
}

func decode(answer protocol.Message, out any) error {
	if answer.Error != nil {
		return answer.Error
	}
	if out == nil || len(answer.Data) == 0 {
		return nil
	}
	if err := json.Unmarshal(answer.Data, out); err != nil {
		return protocol.Errorf(protocol.CodeInternal, "The browser's answer cannot be read (%v). Run `pillion doctor`.", err)
	}
	return nil
}

func (l *link) write(frame []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_ = l.conn.SetWriteDeadline(time.Now().Add(writeLimit))
	err := l.conn.WriteMessage(websocket.TextMessage, frame)
	if err != nil {
		_ = l.conn.Close()
	}
	return err
}

func (l *link) read(limit time.Duration) (message protocol.Message, err error) {
	_ = l.conn.SetReadDeadline(time.Now().Add(limit))
	_, frame, err := l.conn.ReadMessage()
	if err == nil {
		err = json.Unmarshal(frame, &message)
	}
	return message, err
}

// expect reads one notice of the handshake.
func (l *link) expect(method protocol.Method, into any) error {
	message, err := l.read(handshakeLimit)
	if err != nil {
		return err
	}
	if message.Method != method {
		return errors.New("the browser did not send its " + method)
	}
	return json.Unmarshal(message.Data, into)
}

// run delivers messages until the link drops, or stalls: the extension answers every heartbeat.
func (l *link) run(heartbeat time.Duration, notice func(protocol.Message)) error {
	go l.sendHeartbeats(heartbeat)
	for {
		message, err := l.read(heartbeat * 5 / 2)
		if err != nil {
			return err
		}
		if message.ID == 0 {
			notice(message)
		} else if answers, ok := l.waiting.LoadAndDelete(message.ID); ok {
			answers.(chan protocol.Message) <- message
		}
	}
}

func (l *link) sendHeartbeats(every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.Notify(protocol.NoticeAlive, nil)
		case <-l.done:
			return
		}
	}
}

// responds pings the link, because a connection may have died without our noticing.
func (l *link) responds() bool {
	const timeout = time.Second
	if l.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(timeout)) != nil {
		return false
	}
	select {
	case <-l.pongs:
		return true
	case <-l.done:
	case <-time.After(timeout):
	}
	return false
}
