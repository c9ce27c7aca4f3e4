package scriptedmodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type object = map[string]any

// Every answer reports this many tokens.
const (
	InputTokens  = 100
	CachedTokens = 60
	OutputTokens = 10
)

// stopReason picks the provider's word for why a turn ended.
func (t Turn) stopReason(usual, cut, refusal string) string {
	switch {
	case t.Refusal:
		return refusal
	case t.Cut:
		return cut
	}
	return usual
}

// encoded is the arguments as OpenAI sends them. A string is sent as it is, to stand for broken JSON.
func (c Call) encoded() string {
	if text, ok := c.Arguments.(string); ok {
		return text
	}
	raw, _ := json.Marshal(c.Arguments)
	return string(raw)
}

func message(turn Turn, id string) object {
	content, usual := []object{}, "end_turn"
	if turn.Text != "" {
		content = append(content, object{"type": "thinking", "thinking": "", "signature": "signed"}, object{"type": "text", "text": turn.Text})
	}
	for i, call := range turn.Calls {
		content, usual = append(content, object{"type": "tool_use", "id": fmt.Sprint(id, i), "name": call.Tool, "input": call.Arguments}), "tool_use"
	}
	return object{
		"id": id, "type": "message", "role": "assistant", "content": content, "stop_reason": turn.stopReason(usual, "max_tokens", "refusal"),
		"usage": object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": OutputTokens},
	}
}

func response(turn Turn, id string) object {
	part := object{"type": "output_text", "text": turn.Text}
	if turn.Refusal {
		part = object{"type": "refusal", "refusal": turn.Text}
	}
	output := []object{
		{"type": "reasoning", "id": "rs_" + id, "summary": []object{}, "encrypted_content": "signed"},
		{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{part}},
	}
	for i, call := range turn.Calls {
		output = append(output, object{"type": "function_call", "call_id": fmt.Sprint(id, i), "name": call.Tool, "arguments": call.encoded()})
	}
	return object{
		"id": id, "object": "response", "output": output, "incomplete_details": object{"reason": turn.stopReason("", "max_output_tokens", "")},
		"usage": object{"input_tokens": InputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens}, "output_tokens": OutputTokens},
	}
}

func completion(turn Turn, id string) object {
	calls := []object{}
	for i, call := range turn.Calls {
		calls = append(calls, object{
			"id": fmt.Sprint(id, i), "type": "function", "function": object{"name": call.Tool, "arguments": call.encoded()},
			"extra_content": object{"google": object{"thought_signature": "signed"}},
		})
	}
	said := object{"role": "assistant", "content": turn.Text, "tool_calls": calls, "refusal": nil, "reasoning_content": "thought"}
	return object{
		"id": id, "object": "chat.completion", "choices": []object{{"message": said, "finish_reason": turn.stopReason("stop", "length", "content_filter")}},
		"usage": object{"prompt_tokens": InputTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens}, "completion_tokens": OutputTokens},
	}
}

func ollama(turn Turn, _ string) object {
	calls := []object{}
	for _, call := range turn.Calls {
		calls = append(calls, object{"function": object{"name": call.Tool, "arguments": call.Arguments}})
	}
	return object{
		"message": object{"role": "assistant", "content": turn.Text, "tool_calls": calls}, "done": true,
		"done_reason": turn.stopReason("stop", "length", "stop"), "prompt_eval_count": InputTokens, "eval_count": OutputTokens,
	}
}

// part is a message, or a piece of one, in any of the formats.
type part struct {
	Role, Type, Text, Output string
	Content                  json.RawMessage
	ToolCalls                []json.RawMessage `json:"tool_calls"`
}

// readConversation returns the text after the model's last turn. Like the real APIs, it refuses a
// conversation in which a call has no answer.
func readConversation(body []byte) (string, error) {
	var request struct{ Messages, Input []part }
	if err := json.Unmarshal(body, &request); err != nil {
		return "", err
	}
	var latest strings.Builder
	unanswered := 0
	for _, item := range append(request.Messages, request.Input...) {
		unanswered += item.read(&latest)
		if item.Role == "assistant" || item.Type == "function_call" {
			latest.Reset()
		}
	}
	if unanswered != 0 {
		return "", errors.New("each tool call needs exactly one answer")
	}
	return latest.String(), nil
}

// read adds the part's text to into, and returns its calls less its answers.
func (p part) read(into *strings.Builder) int {
	balance := len(p.ToolCalls)
	switch p.Role + p.Type {
	case "tool_use", "function_call":
		balance++
	case "tool", "tool_result", "function_call_output":
		balance--
	}
	var text string
	var inner []part
	if json.Unmarshal(p.Content, &text) != nil {
		_ = json.Unmarshal(p.Content, &inner)
	}
	into.WriteString(p.Text + p.Output + text + "\n")
	for _, piece := range inner {
		balance += piece.read(into)
	}
	return balance
}
