package llm_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	sm "github.com/pillion-mcp/pillion/internal/scriptedmodel"
)

func choice(model string, env map[string]string) llm.Choice {
	return llm.Choice{
		Flag:      model,
		Getenv:    func(name string) string { return env[name] },
		StoredKey: func(name string) (string, error) { return env["keyring "+name], nil },
	}
}

func start(t *testing.T, chosen llm.Choice) llm.Chat {
	t.Helper()
	model, err := llm.Open(chosen)
	if err != nil {
		t.Fatal(err)
	}
	schema := map[string]any{"type": "object", "properties": map[string]any{"target": map[string]any{"type": "string"}}, "additionalProperties": false}
	return model.Start("Be careful.", []llm.Tool{{Name: "click", Description: "Clicks.", Schema: schema}})
}

func eachProvider(t *testing.T, turns []sm.Turn, check func(*testing.T, llm.Chat, *sm.Server)) {
	for model, path := range paths {
		t.Run(model, func(t *testing.T) {
			server := sm.Start(t, sm.InOrder(turns...))
			check(t, start(t, choice(model, server.Env())), server)
			if got := server.Requests()[0].Path; got != path {
				t.Errorf("asked %s, want %s", got, path)
			}
		})
	}
}

func send(t *testing.T, chat llm.Chat, input llm.Input) llm.Reply {
	t.Helper()
	reply, err := chat.Send(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestACallAndItsAnswer(t *testing.T) {
	eachProvider(t, []sm.Turn{sm.Use("click", "target", "e1"), {Text: "Done."}}, func(t *testing.T, chat llm.Chat, server *sm.Server) {
		reply := send(t, chat, llm.Input{Text: "Go."})
		if len(reply.Calls) != 1 || reply.Calls[0].Name != "click" || string(reply.Calls[0].Arguments) != `{"target":"e1"}` || reply.Text != "Next: click" {
			t.Fatalf("reply = %+v", reply)
		}
		if reply.Usage.Input != sm.InputTokens || reply.Usage.Output != sm.OutputTokens {
			t.Errorf("usage = %+v", reply.Usage)
		}
		picture := []llm.Image{{Mime: "image/png", Bytes: []byte("pixels")}}
		send(t, chat, llm.Input{Answers: []llm.Answer{{Call: reply.Calls[0], Text: "Clicked."}}, Images: picture})
		last := server.Requests()[1]
		wanted := map[string][]string{
			"/v1/messages":         {`"signature":"signed"`, `"cache_control":{"type":"ephemeral"}`, `"disable_parallel_tool_use":true`, `"tool_use_id":"call_1_0"`, `"max_tokens":20000`},
			"/v1/responses":        {`"encrypted_content":"signed"`, `"store":false`, `"prompt_cache_key"`},
			"/api/chat":            {`"num_ctx":32768`, `"tool_name":"click"`, `"truncate":false`, `"shift":false`},
			"/v1/chat/completions": {`"reasoning_content":"thought"`, `"extra_content":{"google":{"thought_signature":"signed"}}`},
		}[last.Path]
		for _, want := range append(wanted, "Be careful.", "Go.", "Clicked.", "cGl4ZWxz", `"additionalProperties":false`) {
			if !strings.Contains(last.Body, want) {
				t.Errorf("no %s in %s", want, last.Body)
			}
		}
	})
}

func TestRateLimitsAndOverloadsAreRetried(t *testing.T) {
	eachProvider(t, []sm.Turn{{Status: 429}, {Status: 529}, {Text: "Hello."}}, func(t *testing.T, chat llm.Chat, server *sm.Server) {
		if reply := send(t, chat, llm.Input{Text: "Go."}); reply.Text != "Hello." || len(server.Requests()) != 3 {
			t.Errorf("reply = %+v after %d requests", reply, len(server.Requests()))
		}
	})
}

func TestAFullContextIsRecognised(t *testing.T) {
	eachProvider(t, []sm.Turn{{Status: 400, Text: "prompt is too long: 250000 tokens"}}, func(t *testing.T, chat llm.Chat, _ *sm.Server) {
		if _, err := chat.Send(t.Context(), llm.Input{Text: "Go."}); !errors.Is(err, llm.ErrContextFull) {
			t.Errorf("err = %v", err)
		}
	})
}

func TestOllamaIsNotSentWhatItWouldCut(t *testing.T) {
	server := sm.Start(t, sm.InOrder(sm.Turn{}))
	_, err := start(t, choice("ollama:small", server.Env())).Send(t.Context(), llm.Input{Text: strings.Repeat("word ", 30_000)})
	if !errors.Is(err, llm.ErrContextFull) || len(server.Requests()) != 0 {
		t.Errorf("err = %v", err)
	}
}

func TestRefusalsAndCutRepliesAreMarked(t *testing.T) {
	eachProvider(t, []sm.Turn{{Text: "Lo", Cut: true}, {Text: "No.", Refusal: true}}, func(t *testing.T, chat llm.Chat, server *sm.Server) {
		if reply := send(t, chat, llm.Input{Text: "Go."}); !reply.Cut || reply.Refused {
			t.Errorf("first reply = %+v", reply)
		}
		marksRefusals := server.Requests()[0].Path != "/api/chat"
		if reply := send(t, chat, llm.Input{Text: "Go on."}); reply.Refused != marksRefusals || reply.Text != "No." {
			t.Errorf("second reply = %+v", reply)
		}
	})
}

func TestATextOnlyModelIsSentNoPictures(t *testing.T) {
	eachProvider(t, []sm.Turn{{Status: 400, Text: "images are not supported"}, {Text: "Fine."}}, func(t *testing.T, chat llm.Chat, server *sm.Server) {
		send(t, chat, llm.Input{Text: "Look.", Images: []llm.Image{{Mime: "image/png", Bytes: []byte("pixels")}}})
		if body := server.Requests()[1].Body; strings.Contains(body, "cGl4ZWxz") || strings.Count(body, "Look.") != 1 {
			t.Errorf("second request = %s", body)
		}
	})
}

func TestARefusalWithStatus500IsNotRetried(t *testing.T) {
	turns := []sm.Turn{{Status: 500, Text: "image input is not supported"}, {Status: 500, Text: "the input length exceeds the context length"}}
	for model, path := range paths {
		if path == "/v1/messages" { // Only local servers answer so.
			continue
		}
		server := sm.Start(t, sm.InOrder(turns...))
		_, err := start(t, choice(model, server.Env())).Send(t.Context(), llm.Input{Text: "Look.", Images: []llm.Image{{Mime: "image/png", Bytes: []byte("pixels")}}})
		if sent := server.Requests(); !errors.Is(err, llm.ErrContextFull) || len(sent) != 2 || strings.Contains(sent[1].Body, "cGl4ZWxz") {
			t.Errorf("%s: %v after %d requests", model, err, len(sent))
		}
	}
}

func TestChoosingAModel(t *testing.T) {
	type env = map[string]string
	for _, c := range []struct {
		flag, configured string
		env              env
		want             string
	}{
		{"", "", env{"ANTHROPIC_API_KEY": "k"}, "anthropic:claude-"},
		{"", "", env{"OPENAI_API_KEY": "k", "keyring ANTHROPIC_API_KEY": "k"}, "openai:gpt-"},
		{"", "", env{"keyring OPENAI_API_KEY": "k"}, "openai:gpt-"},
		{"", "", nil, "--model ollama:NAME"},
		{"", "ollama:a", nil, "ollama:a"},
		{"", "ollama:a", env{"PILLION_MODEL": "ollama/b"}, "ollama:b"},
		{" Ollama:c:8b ", "ollama:a", env{"PILLION_MODEL": "ollama:b"}, "ollama:c:8b"},
		{"claude-x", "", env{"ANTHROPIC_API_KEY": " "}, "set ANTHROPIC_API_KEY"},
		{"gpt-x", "", env{"OPENAI_BASE_URL": "http://localhost:1"}, "set OPENAI_API_KEY"},
		{"Qwen/Qwen3", "", env{"OPENAI_BASE_URL": "http://localhost:1"}, "openai:Qwen/Qwen3"},
		{"openai:x", "", env{"OPENAI_BASE_URL": "localhost:1"}, "OPENAI_BASE_URL is not a web address"},
		{"mystery", "", nil, "cannot tell who serves"},
	} {
		chosen := choice(c.flag, c.env)
		chosen.Configured = c.configured
		model, err := llm.Open(chosen)
		if err != nil {
			model = &llm.Model{Name: err.Error()}
		}
		if !strings.Contains(model.Name, c.want) {
			t.Errorf("%+v: got %q", c, model.Name)
		}
	}
}
