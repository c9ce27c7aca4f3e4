//go:build nomodels

package llm_test

// paths has a model of the one provider that needs no SDK, with the path that it is asked at.
var paths = map[string]string{"ollama:qwen3:8b": "/api/chat"}
