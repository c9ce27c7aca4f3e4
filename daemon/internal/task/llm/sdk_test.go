//go:build !nomodels

package llm_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	sm "github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

// paths has a model of each provider, with the path that it is asked at.
var paths = map[string]string{
	"ollama:qwen3:8b": "/api/chat", "claude-test": "/v1/messages", "gpt-test": "/v1/responses", "openai:local": "/v1/chat/completions",
}

func TestARejectedKeyIsExplainedAndNotShown(t *testing.T) {
	server := sm.Start(t, sm.InOrder(sm.Turn{Status: 401, Text: "bad key test-key"}))
	_, err := start(t, choice("gpt-test", server.Env())).Send(t.Context(), llm.Input{Text: "Go."})
	if err == nil || !strings.Contains(err.Error(), "OPENAI_API_KEY") || strings.Contains(err.Error(), "test-key") {
		t.Errorf("err = %v", err)
	}
}

func TestAProxyWithoutResponsesGetsCompletions(t *testing.T) {
	server := sm.Start(t, sm.InOrder(sm.Turn{Text: "Hello."}))
	target, _ := url.Parse(server.URL)
	mux := http.NewServeMux()
	mux.Handle("/v1/chat/completions", httputil.NewSingleHostReverseProxy(target))
	proxy := httptest.NewServer(mux)
	defer proxy.Close()
	chat := start(t, choice("gpt-test", map[string]string{"OPENAI_BASE_URL": proxy.URL + "/v1", "keyring OPENAI_API_KEY": "stored"}))
	if reply := send(t, chat, llm.Input{Text: "Go."}); reply.Text != "Hello." || server.Requests()[0].Header.Get("Authorization") != "Bearer stored" {
		t.Errorf("reply = %+v", reply)
	}
}

func TestAReplayedMessageHasNoEmptyFields(t *testing.T) {
	server := sm.Start(t, sm.InOrder(sm.Turn{Text: "Hello."}))
	chat := start(t, choice("openai:local", server.Env()))
	send(t, chat, llm.Input{Text: "Go."})
	send(t, chat, llm.Input{Text: "Go on."})
	if body := server.Requests()[1].Body; !strings.Contains(body, `{"content":"Hello.","reasoning_content":"thought","role":"assistant"}`) {
		t.Errorf("sent %s", body)
	}
}
