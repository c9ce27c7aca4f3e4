package browser

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/protocol"
)

// Frame is one frame's answer to a page query.
type Frame[Answer any] struct {
	URL string
	// Host is the ref of the frame's element in its parent. The top frame has none.
	Host   string
	Answer Answer
}

// AskFrames calls a read-only function of the page script, and returns the answer of each frame that was asked.
func AskFrames[Answer any](ctx context.Context, t *Tab, query protocol.BoundQuery[Answer]) ([]Frame[Answer], error) {
	answers, err := read[[]protocol.FrameAnswer](ctx, t, protocol.MethodQuery, query)
	var frames []Frame[Answer]
	for _, answer := range answers {
		if len(answer.Value) == 0 {
			continue
		}
		frame := Frame[Answer]{URL: answer.URL, Host: answer.Host}
		if err := json.Unmarshal(answer.Value, &frame.Answer); err != nil {
			return nil, err
		}
		frames = append(frames, frame)
	}
	return frames, err
}

// Ask is AskFrames for one frame.
func Ask[Answer any](ctx context.Context, t *Tab, query protocol.BoundQuery[Answer]) (answer Answer, err error) {
	frames, err := AskFrames(ctx, t, query)
	if len(frames) > 0 {
		answer = frames[0].Answer
	}
	return answer, err
}

// Text returns the visible text of the page and its frames.
func (t *Tab) Text(ctx context.Context) (string, error) {
	return t.text(ctx, false)
}

// unmaskedText is for the gate, which only matches it against checkpoints.
func (t *Tab) unmaskedText(ctx context.Context) (string, error) { return t.text(ctx, true) }

func (t *Tab) text(ctx context.Context, unmasked bool) (string, error) {
	query := protocol.AskText.With(protocol.NoArgs{}).InAllFrames()
	query.Unmasked = unmasked
	frames, err := AskFrames(ctx, t, query)
	var all strings.Builder
	for _, frame := range frames {
		all.WriteString(frame.Answer + "\n")
	}
	return all.String(), err
}

// linksTo returns the facts about the page's links to an address, or none if the page cannot say.
func (t *Tab) linksTo(ctx context.Context, address string) []protocol.Facts {
	// The wait is short, because leaving a page that hangs must still work.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	links, _ := Ask(ctx, t, protocol.AskLinksTo.With(address))
	return links
}

// inspector returns the gate's way to read an action's target again, before it asks the user about it.
func (t *Tab) inspector(request protocol.ResolveRequest) func(context.Context) (*protocol.Facts, error) {
	request.Ready, request.Details = true, true
	return func(ctx context.Context) (*protocol.Facts, error) {
		facts, err := read[protocol.Facts](ctx, t, protocol.MethodResolve, request)
		return &facts, err
	}
}
