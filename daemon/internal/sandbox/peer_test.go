package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestAFloodOfRequestsIsRefused(t *testing.T) {
	var flood strings.Builder
	for id := range maxServing + 1 {
		fmt.Fprintf(&flood, `{"id":%d,"method":"hold"}`+"\n", id+1)
	}
	answers, out := io.Pipe()
	p := newPeer(out, func(string, json.RawMessage) (any, error) { <-t.Context().Done(); return nil, nil })
	go func() { _ = p.read(strings.NewReader(flood.String())) }()
	line, err := bufio.NewReader(answers).ReadString('\n')
	if !strings.Contains(line, fmt.Sprintf(`"id":%d`, maxServing+1)) || !strings.Contains(line, "too many requests") {
		t.Errorf("the first answer is %q, %v", line, err)
	}
}

func TestWhatIsNotAFrameEndsThePipe(t *testing.T) {
	for name, text := range map[string]string{"words": "hello\n", "too long": strings.Repeat(" ", maxFrameBytes) + "{}\n"} {
		p := newPeer(io.Discard, nil)
		if err := p.read(strings.NewReader(text)); err == nil {
			t.Errorf("%s: it was read", name)
		}
		if err := p.ask(t.Context(), methodPing, nil, nil); !errors.Is(err, errClosed) {
			t.Errorf("%s: asking afterwards gave %v", name, err)
		}
	}
}
