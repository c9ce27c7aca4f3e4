package control

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"strings"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

// progressHeader asks for progress in a request, and carries it in an interim response (status 102).
// So the client knows which steps are done even if the daemon dies before it answers.
const progressHeader = "Pillion-Progress"

func sendingProgress(w http.ResponseWriter, request *http.Request) context.Context {
	if request.Header.Get(progressHeader) == "" {
		return request.Context()
	}
	return dispatch.WithProgress(request.Context(), func(progress dispatch.Progress) {
		raw, _ := json.Marshal(progress)
		w.Header().Set(progressHeader, base64.StdEncoding.EncodeToString(raw))
		w.WriteHeader(http.StatusProcessing)
		w.Header().Del(progressHeader)
	})
}

// stepsDone keeps the latest steps of one call.
type stepsDone struct {
	mu     sync.Mutex
	latest []dispatch.Progress
}

// watch notes the progress of the request that is made with the new context, and passes it on to ctx's listener.
func (s *stepsDone) watch(ctx context.Context) context.Context {
	const kept = 10
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
		var progress dispatch.Progress
		if raw, err := base64.StdEncoding.DecodeString(header.Get(progressHeader)); err == nil && json.Unmarshal(raw, &progress) == nil {
			s.mu.Lock()
			s.latest = append(s.latest[max(0, len(s.latest)-kept+1):], progress)
			s.mu.Unlock()
			dispatch.ReportProgress(ctx, progress)
		}
		return nil
	}})
}

// describe words the steps for the reply to a call whose answer was lost.
func (s *stepsDone) describe() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.latest) == 0 {
		return ""
	}
	lines := []string{fmt.Sprintf("\nSteps known to be done: %d. The next one may be done too. Sending the same code again would repeat them all.", s.latest[len(s.latest)-1].Done)}
	for _, progress := range s.latest {
		lines = append(lines, fmt.Sprintf("%d. %s", progress.Done, progress.Step))
	}
	return strings.Join(lines, "\n")
}
