package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ollamaContext is sent as num_ctx. Without it Ollama cuts a prompt at 4,096 tokens, and says nothing.
const ollamaContext = 32768

// ollamaURL accepts what Ollama accepts in OLLAMA_HOST: a bare host, a host and port, or an address.
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return strings.TrimSuffix(strings.TrimRight(host, "/"), "/v1")
	}
	name, port, err := net.SplitHostPort(host)
	if err != nil {
		name, port = host, "11434"
	}
	return "http://" + net.JoinHostPort(cmp.Or(name, "127.0.0.1"), port)
}

type ollamaMessage struct {
	Role      string       `json:"role"`
	Content   string       `json:"content"`
	Thinking  string       `json:"thinking,omitempty"`
	Images    [][]byte     `json:"images,omitempty"`
	ToolName  string       `json:"tool_name,omitempty"`
	ToolCalls []ollamaCall `json:"tool_calls,omitempty"`
}

type ollamaCall struct {
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

type ollamaAnswer struct {
	Message    ollamaMessage `json:"message"`
	DoneReason string        `json:"done_reason"`
	Input      int64         `json:"prompt_eval_count"`
	Output     int64         `json:"eval_count"`
	Error      string        `json:"error"`
}

type ollamaChat struct {
	at       endpoint
	tools    []map[string]any
	messages []ollamaMessage
	// used is the size of the conversation in tokens, as last reported.
	used int64
}

func startOllama(at endpoint, system string, tools []Tool) Chat {
	chat := &ollamaChat{at: at, messages: []ollamaMessage{{Role: "system", Content: system}}}
	for _, offered := range tools {
		function := map[string]any{"name": offered.Name, "description": offered.Description, "parameters": offered.Schema}
		chat.tools = append(chat.tools, map[string]any{"type": "function", "function": function})
	}
	return chat
}

func (c *ollamaChat) Send(ctx context.Context, input Input) (Reply, error) {
	added := ollamaMessages(input)
	// An Ollama too old to know "truncate" drops the oldest messages, the goal among them, without an error. So look ahead.
	const charsPerToken = 3
	expected := c.used
	for _, message := range added {
		expected += int64(len(message.Content) / charsPerToken)
	}
	if expected > ollamaContext {
		return Reply{}, ErrContextFull
	}
	messages := slices.Concat(c.messages, added)
	body, err := json.Marshal(map[string]any{
		"model": c.at.id, "messages": messages, "tools": c.tools, "stream": false, "options": map[string]any{"num_ctx": ollamaContext},
		// A model's own context may be smaller than num_ctx. These make an overflow an error.
		"truncate": false, "shift": false,
	})
	if err != nil {
		return Reply{}, err
	}
	answer, err := c.postWithRetries(ctx, body)
	if err != nil {
		return Reply{}, err
	}
	c.messages, c.used = append(messages, answer.Message), answer.Input+answer.Output
	reply := Reply{
		Text:  strings.TrimSpace(answer.Message.Thinking + "\n" + answer.Message.Content),
		Cut:   answer.DoneReason == "length",
		Usage: Usage{Input: answer.Input, Output: answer.Output},
	}
	for _, call := range answer.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return reply, nil
}

func ollamaMessages(input Input) (messages []ollamaMessage) {
	for _, answer := range input.Answers {
		messages = append(messages, ollamaMessage{Role: "tool", ToolName: answer.Call.Name, Content: answer.flagged()})
	}
	user := ollamaMessage{Role: "user", Content: input.Text}
	for _, image := range input.Images {
		user.Images = append(user.Images, image.Bytes)
	}
	if user.Content != "" || len(user.Images) > 0 {
		messages = append(messages, user)
	}
	return messages
}

func (c *ollamaChat) postWithRetries(ctx context.Context, body []byte) (ollamaAnswer, error) {
	for attempt := 0; ; attempt++ {
		answer, header, err := c.post(ctx, body)
		status := statusOf(err)
		passing := status == http.StatusTooManyRequests || (status >= http.StatusInternalServerError && !needsAnotherRequest(err))
		if attempt == maxRetries || !passing {
			return answer, err
		}
		delay := 250 * time.Millisecond << attempt
		if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
			delay = min(time.Duration(seconds)*time.Second, time.Minute)
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(delay):
		}
	}
}

func (c *ollamaChat) post(ctx context.Context, body []byte) (answer ollamaAnswer, _ http.Header, _ error) {
	// A local model may first have to load, and then read the prompt on a CPU.
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.at.base+"/api/chat", bytes.NewReader(body))
	if err != nil {
		return answer, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return answer, nil, err
	}
	defer func() { _ = response.Body.Close() }()
	err = json.NewDecoder(io.LimitReader(response.Body, 16<<20)).Decode(&answer)
	if response.StatusCode != http.StatusOK || answer.Error != "" {
		return answer, response.Header, &apiError{response.StatusCode, cmp.Or(answer.Error, http.StatusText(response.StatusCode))}
	}
	if err != nil {
		return answer, nil, fmt.Errorf("%s does not answer as Ollama does: %w", c.at.base, err)
	}
	return answer, nil, nil
}
