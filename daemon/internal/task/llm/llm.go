// Package llm holds conversations with tool-calling models: Claude, OpenAI and its look-alikes, and Ollama.
package llm

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	// maxRetries is how often a rate limit, an overload or a dropped connection is tried again.
	maxRetries     = 5
	requestTimeout = 5 * time.Minute
)

// ErrContextFull means that the conversation no longer fits. A new one may.
var ErrContextFull = errors.New("the conversation no longer fits in the model's context")

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	Schema            map[string]any
}

// Image is a picture for the model.
type Image struct {
	Mime  string
	Bytes []byte
}

func (i Image) base64() string { return base64.StdEncoding.EncodeToString(i.Bytes) }

func (i Image) dataURL() string { return "data:" + i.Mime + ";base64," + i.base64() }

// Call is the model's wish to run a tool. Arguments is whatever it wrote, which may not be JSON.
type Call struct {
	ID, Name  string
	Arguments json.RawMessage
}

// Answer is the result of a Call.
type Answer struct {
	Call    Call
	Text    string
	IsError bool
}

// Input is one message to the model: an answer to each call of its last reply, then pictures and text.
type Input struct {
	Answers []Answer
	Images  []Image
	Text    string
}

// Reply is one turn of the model.
type Reply struct {
	Text  string
	Calls []Call
	// Refused is true when the model or its provider declined. Text may say why.
	Refused bool
	// Cut is true when the reply reached its length limit, so its calls may be incomplete.
	Cut   bool
	Usage Usage
}

// Usage counts tokens. Cached is the part of Input that was read from the provider's cache.
type Usage struct {
	Input  int64 `json:"input"`
	Cached int64 `json:"cached"`
	Output int64 `json:"output"`
}

// Add counts more tokens.
func (u *Usage) Add(more Usage) {
	u.Input += more.Input
	u.Cached += more.Cached
	u.Output += more.Output
}

// Chat is a conversation. It only ever grows at its end, which keeps prompt caches and signed
// thinking valid. A failed Send leaves it as it was.
type Chat interface {
	Send(ctx context.Context, input Input) (Reply, error)
}

// Model starts conversations.
type Model struct {
	// Name is "provider:id".
	Name  string
	Start func(system string, tools []Tool) Chat
}

// flagged is the answer's text for APIs that have no error flag.
func (a Answer) flagged() string {
	if a.IsError {
		return "Error: " + a.Text
	}
	return a.Text
}

// apiError is a provider's refusal of a request.
type apiError struct {
	status  int
	message string
}

func (e *apiError) Error() string { return fmt.Sprintf("%d %.400s", e.status, e.message) }

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		return refusal.status
	}
	return 0
}

// guardedChat does what every provider needs: it copes with text-only models, and explains errors.
type guardedChat struct {
	Chat
	endpoint endpoint
	blind    bool
}

func (g *guardedChat) Send(ctx context.Context, input Input) (Reply, error) {
	if g.blind && len(input.Images) > 0 {
		input.Images = nil
		input.Text += "\nThe picture is left out, because this model takes text only. Use a snapshot."
	}
	reply, err := g.Chat.Send(ctx, input)
	switch {
	case err == nil || ctx.Err() != nil:
		return reply, err
	case overflows(err):
		return reply, ErrContextFull
	case len(input.Images) > 0 && (statusOf(err) == http.StatusBadRequest || refusesPictures(err)):
		g.blind = true
		return g.Send(ctx, input)
	}
	return reply, g.endpoint.explain(err)
}

// overflows recognises a full context, for which the providers share no error code.
func overflows(err error) bool {
	if errors.Is(err, ErrContextFull) || statusOf(err) == http.StatusRequestEntityTooLarge {
		return true
	}
	return refusalMentions(err, "prompt is too long", "context length", "context window", "context size", "context limit")
}

// refusesPictures recognises a text-only model under any status. llama.cpp answers with 500.
func refusesPictures(err error) bool {
	return statusOf(err) != http.StatusTooManyRequests && refusalMentions(err, "image", "multimodal")
}

// needsAnotherRequest is true when sending the same request again cannot help.
func needsAnotherRequest(err error) bool { return overflows(err) || refusesPictures(err) }

func refusalMentions(err error, phrases ...string) bool {
	if statusOf(err) == 0 {
		return false
	}
	message := strings.ToLower(strings.ReplaceAll(err.Error(), "_", " "))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}
