package llm

import "testing"

func TestTheConfiguredBaseURLServesOnlyItsOwnProvider(t *testing.T) {
	const base = "http://localhost:8000/v1"
	choice := Choice{Configured: "openai:local", BaseURL: base, Getenv: func(string) string { return "" }}
	for provider, want := range map[string]string{OpenAI: base, Anthropic: "", Ollama: "http://127.0.0.1:11434"} {
		if got, err := choice.baseURL(provider); got != want || err != nil {
			t.Errorf("%s: got %q, %v", provider, got, err)
		}
	}
}
