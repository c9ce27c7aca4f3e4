package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
)

// RoutePrefix is where the web port serves transports, as RoutePrefix + "PLUGIN/NAME/PATH".
const RoutePrefix = "/plugins/"

type httpResponse struct {
	Status      int
	ContentType string
	Body        json.RawMessage
}

// ServeTransport hands a request to a plugin's transport. The caller has been authenticated.
func (h *Host) ServeTransport(w http.ResponseWriter, r *http.Request, caller dispatch.Caller) {
	// Whatever a plugin sends, a browser must not run it on the daemon's origin.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	plugin, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, RoutePrefix), "/")
	name, path, _ := strings.Cut(rest, "/")
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, dispatch.MaxArgumentBytes))
	if err != nil {
		writeError(w, http.StatusRequestEntityTooLarge, "The body could not be read within the limit of 1 MiB.")
		return
	}
	i, d := h.holdTransport(plugin, name)
	if i == nil {
		writeError(w, http.StatusNotFound, "No loaded plugin with the route permission has this transport. See `pillion plugin list`.")
		return
	}
	defer i.users.Done()
	headers, query := flatten(r.Header), map[string]string{}
	delete(headers, "authorization")
	delete(headers, "cookie")
	for key, values := range r.URL.Query() {
		query[key] = values[0]
	}
	request := map[string]any{"method": r.Method, "path": "/" + path, "query": query, "headers": headers, "body": string(body)}
	response, err := i.respond(r.Context(), d, caller, request)
	if err != nil {
		writeError(w, http.StatusInternalServerError, err.Error())
		return
	}
	response.write(w)
}

func (h *Host) holdTransport(plugin, name string) (*Instance, *declaration) {
	h.liveMu.RLock()
	defer h.liveMu.RUnlock()
	for _, i := range h.live {
		for _, d := range i.declared(manifest.Transports) {
			if i.name == plugin && d.Name == name && i.acquire() {
				return i, d
			}
		}
	}
	return nil, nil
}

func (i *Instance) respond(ctx context.Context, d *declaration, caller dispatch.Caller, request map[string]any) (response httpResponse, err error) {
	ctx, cancel := context.WithTimeout(ctx, dispatch.CallTimeout)
	defer cancel()
	// A transport's calls are the client's own, at depth 0, so the rate limit counts them.
	v := &invocation{declaration: d, call: dispatch.Call{Caller: caller, Depth: -1}}
	a, err := i.invoke(ctx, v, map[string]any{"request": request})
	if err == nil {
		strict := json.NewDecoder(bytes.NewReader(a.Value))
		strict.DisallowUnknownFields()
		malformed := strict.Decode(&response) != nil
		if response.Status = cmp.Or(response.Status, http.StatusOK); malformed || response.Status < 200 || response.Status > 599 {
			err = errors.New("it must return { status, body } and at most a contentType, with a status from 200 to 599")
		}
	}
	if err != nil {
		return response, i.handlerError(d, err, v.alreadySentNote())
	}
	return response, nil
}

func (r httpResponse) write(w http.ResponseWriter) {
	body, contentType := []byte(r.Body), "application/json"
	var text string
	if json.Unmarshal(r.Body, &text) == nil {
		body, contentType = []byte(text), "text/plain; charset=utf-8"
	}
	w.Header().Set("Content-Type", cmp.Or(r.ContentType, contentType))
	w.WriteHeader(r.Status)
	_, _ = w.Write(body)
}

func writeError(w http.ResponseWriter, status int, message string) {
	body, _ := json.Marshal(map[string]string{"error": message})
	httpResponse{Status: status, Body: body}.write(w)
}
