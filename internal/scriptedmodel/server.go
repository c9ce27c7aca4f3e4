// Package scriptedmodel stands in for the model APIs in tests. It speaks their wire formats on a
// loopback port, so it tests Pillion's loop and the real SDKs, and says nothing of a model's judgement.
package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Call is one use of a tool.
type Call struct {
	Tool      string
	Arguments any
}

// Turn is one answer of the model.
type Turn struct {
	Text  string
	Calls []Call
	// Refusal makes Text a refusal. Cut marks the answer as stopped at its length limit.
	Refusal, Cut bool
	// Status, if set, makes the answer an HTTP error with Text as its message.
	Status int
}

// Use is a turn that calls one tool, with the arguments given as names and values in turn.
func Use(tool string, arguments ...any) Turn {
	named := map[string]any{}
	for pair := range slices.Chunk(arguments, 2) {
		named[fmt.Sprint(pair[0])] = pair[1]
	}
	return Turn{Text: "Next: " + tool, Calls: []Call{{tool, named}}}
}

// Request is what the model was sent.
type Request struct {
	Path   string
	Header http.Header
	Body   string
	// Latest is the text that came after the model's last turn.
	Latest string
}

// Script decides the answer to a request.
type Script func(Request) Turn

// InOrder answers with each turn once, and then repeats the last.
func InOrder(turns ...Turn) Script {
	return func(Request) Turn {
		next := turns[0]
		if len(turns) > 1 {
			turns = turns[1:]
		}
		return next
	}
}

// Server serves Anthropic's Messages, OpenAI's Responses and Chat Completions, and Ollama's chat.
type Server struct {
	URL      string
	mu       sync.Mutex
	script   Script
	requests []Request
}

// Start serves a script until the test ends.
func Start(t testing.TB, script Script) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(s.answer))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env points every provider at the server.
func (s *Server) Env() map[string]string {
	return map[string]string{
		"ANTHROPIC_BASE_URL": s.URL, "ANTHROPIC_API_KEY": "test-key",
		"OPENAI_BASE_URL": s.URL + "/v1", "OPENAI_API_KEY": "test-key",
		"OLLAMA_HOST": s.URL,
	}
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	format := map[string]func(Turn, string) object{
		"/v1/messages": message, "/v1/responses": response, "/v1/chat/completions": completion, "/api/chat": ollama,
	}[r.URL.Path]
	body, err := io.ReadAll(r.Body)
	if format == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	latest, err := readConversation(body)
	request := Request{Path: r.URL.Path, Header: r.Header, Body: string(body), Latest: latest}
	s.requests = append(s.requests, request)
	turn := Turn{Status: http.StatusBadRequest, Text: fmt.Sprint(err)}
	if err == nil {
		turn = s.script(request)
	}
	w.Header().Set("Content-Type", "application/json")
	answer := format(turn, fmt.Sprint("call_", len(s.requests), "_"))
	if turn.Status != 0 {
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(turn.Status)
		if answer = (object{"type": "error", "error": object{"type": "api_error", "message": turn.Text}}); r.URL.Path == "/api/chat" {
			answer = object{"error": turn.Text}
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}
