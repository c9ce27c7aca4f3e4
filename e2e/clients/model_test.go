package clients

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

type object = map[string]any

// turn is the model's answer: a call of a tool, or else text.
type turn struct {
	text, tool string
	arguments  any
}

func encode(value any) string {
	raw, _ := json.Marshal(value)
	return string(raw)
}

// model plays a model in the four streaming APIs that the clients use. It can get through the job only with what the
// client passes on from Pillion: the part number that the search finds, and the receipt that the script returns.
type model struct {
	URL string
	// use words a call of one of Pillion's tools as this client wants it.
	use func(request, tool string, arguments object) turn
	// shop is the address of the site.
	shop     string
	mu       sync.Mutex
	requests []string
}

var (
	partNumber = regexp.MustCompile(`part-[A-Z2-7]{8}`)
	receipt    = regexp.MustCompile(`receipt-[A-Z2-7]{8}`)
)

const script = `async (page) => {
  await page.goto(%q);
  await page.getByLabel('Part number').fill(%q);
  await page.getByRole('button', { name: 'Save note' }).click();
  return page.locator('main').innerText();
}`

func (m *model) next(request string) turn {
	const maxRequests = 12
	m.mu.Lock()
	defer m.mu.Unlock()
	// Clients also ask for titles and the like, and offer no tools then.
	if !strings.Contains(request, "browser_navigate") && !strings.Contains(request, "mcp__pillion") {
		return turn{text: "Pillion's tools were not offered."}
	}
	m.requests = append(m.requests, request)
	switch {
	case receipt.MatchString(request):
		return turn{text: "Done: " + receipt.FindString(request)}
	case len(m.requests) > maxRequests:
		return turn{text: "I give up. The request ends with: " + request[max(0, len(request)-1500):]}
	case partNumber.MatchString(request):
		return m.use(request, "browser_run_code", object{"code": fmt.Sprintf(script, m.shop+"/notes", partNumber.FindString(request))})
	}
	return m.use(request, "browser_navigate", object{"url": m.shop, "searchQuery": "lamp"})
}

// heard returns the requests that offered Pillion's tools.
func (m *model) heard() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) start(t *testing.T) {
	mux := http.NewServeMux()
	for path, format := range map[string]func(turn, string) []object{
		"/v1/messages": messagesEvents, "/v1/responses": responsesEvents, "/v1/chat/completions": completionChunks, "/v1beta/models/": geminiChunks,
	} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("Content-Type", "text/event-stream")
			for _, event := range format(m.next(string(body)), fmt.Sprint("call_", len(m.heard()))) {
				if name, named := event["type"]; named {
					fmt.Fprintf(w, "event: %s\n", name)
				}
				fmt.Fprintf(w, "data: %s\n\n", encode(event))
			}
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	m.URL = server.URL
}

func messagesEvents(said turn, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": said.text}, "end_turn"
	if said.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": said.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(said.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

// responsesEvents calls a free-form tool, which takes text.
func responsesEvents(said turn, id string) []object {
	item := object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": said.text}}}
	if said.tool != "" {
		item = object{"type": "custom_tool_call", "call_id": id, "name": said.tool, "input": said.arguments}
	}
	return []object{
		{"type": "response.created", "response": object{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": id}},
	}
}

func completionChunks(said turn, id string) []object {
	delta, stop := object{"role": "assistant", "content": said.text}, "stop"
	if said.tool != "" {
		call := object{"index": 0, "id": id, "type": "function", "function": object{"name": said.tool, "arguments": encode(said.arguments)}}
		delta["tool_calls"], stop = []object{call}, "tool_calls"
	}
	return []object{{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": stop}}}}
}

func geminiChunks(said turn, _ string) []object {
	part := object{"text": said.text}
	if said.tool != "" {
		part = object{"functionCall": object{"name": said.tool, "args": said.arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
