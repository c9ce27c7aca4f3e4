// Package control is the daemon's API on the per-user socket, and its client.
// The CLI, the tray, the native host and `pillion mcp` all go through it.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// MaxRequestBytes bounds the body of one request.
const MaxRequestBytes = 8 << 20

// None is the type of an empty request or answer.
type None struct{}

// Route is one typed endpoint. A feature declares its routes once, for both the daemon and its clients.
type Route[In, Out any] string

type failure struct {
	Error string `json:"error"`
}

// Serve answers the route on mux.
func (r Route[In, Out]) Serve(mux *http.ServeMux, handle func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST "+string(r), func(w http.ResponseWriter, request *http.Request) {
		var in In
		var out any
		// Reading to the end lets the server notice a client that hangs up, which cancels the context.
		body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, MaxRequestBytes))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		if err == nil {
			out, err = handle(sendingProgress(w, request), in)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			out = failure{err.Error()}
		}
		_ = json.NewEncoder(w).Encode(out)
	})
}

// Call asks the daemon.
func (r Route[In, Out]) Call(ctx context.Context, client *Client, in In) (Out, error) {
	var out Out
	response, err := client.post(ctx, string(r), in)
	if err != nil {
		return out, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return out, fmt.Errorf("%w: %w", ErrLost, err)
	}
	if response.StatusCode != http.StatusOK {
		refusal := failure{"the daemon does not know " + string(r) + "; run `pillion stop` so that a current one starts"}
		_ = json.Unmarshal(body, &refusal)
		return out, errors.New(refusal.Error)
	}
	return out, json.Unmarshal(body, &out)
}
