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

// With the SDKs built in, the tests of every provider cover theirs too.
func init() {
	paths["claude-test"], paths["gpt-test"], paths["openai:local"] = "/v1/messages", "/v1/responses", "/v1/chat/completions"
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
