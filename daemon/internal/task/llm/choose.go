package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// The providers.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
	Ollama    = "ollama"
)

// Choice is everything that decides which model is used, and where.
type Choice struct {
	// Flag beats PILLION_MODEL, which beats Configured.
	Flag, Configured string
	// BaseURL is the config's. It serves the configured model's provider only, so no other key is sent there.
	BaseURL string
	Getenv  func(name string) string
	// StoredKey reads a key from the keyring, by the name of its environment variable.
	StoredKey func(name string) (string, error)
}

type endpoint struct {
	provider, id string
	// base is empty for the provider's own service.
	base, key string
}

// Open chooses a model and finds its key. It makes no request.
func Open(choice Choice) (*Model, error) {
	at, err := choice.resolve()
	if err != nil {
		return nil, err
	}
	start := map[string]func(endpoint, string, []Tool) Chat{Anthropic: startClaude, OpenAI: startOpenAI, Ollama: startOllama}[at.provider]
	return &Model{Name: at.provider + ":" + at.id, Start: func(system string, tools []Tool) Chat {
		return &guardedChat{Chat: start(at, system, tools), endpoint: at}
	}}, nil
}

// CheckSettings reports a model or a base URL that could never work, whatever keys there are.
func CheckSettings(model, baseURL string, getenv func(string) string) error {
	_, err := Choice{
		// With no model, the base URL is that of an OpenAI server.
		Flag: cmp.Or(model, OpenAI), Configured: model, BaseURL: baseURL, Getenv: getenv,
		StoredKey: func(string) (string, error) { return "any", nil },
	}.resolve()
	return err
}

func (c Choice) resolve() (endpoint, error) {
	name := cmp.Or(strings.TrimSpace(c.Flag), c.env("PILLION_MODEL"), strings.TrimSpace(c.Configured))
	if name == "" {
		return c.whicheverHasKey()
	}
	at := c.parse(name)
	if at.provider == "" || at.id == "" {
		return at, fmt.Errorf("cannot tell who serves the model %q; write it as anthropic:NAME, openai:NAME or ollama:NAME", name)
	}
	var err error
	if at.base, err = c.baseURL(at.provider); err != nil || at.provider == Ollama {
		return at, err
	}
	if at.key = c.env(keyVariable(at.provider)); at.key != "" {
		return at, nil
	}
	at.key, _ = c.StoredKey(keyVariable(at.provider))
	keyless := at.provider == OpenAI && at.base != "" && !madeByOpenAI(at.id)
	if at.key == "" && !keyless {
		return at, fmt.Errorf("%s needs an API key; %s", at.id, keyAdvice(at.provider))
	}
	return at, nil
}

func (c Choice) whicheverHasKey() (endpoint, error) {
	candidates := []string{defaultClaude, defaultGPT}
	if c.env(keyVariable(Anthropic)) == "" && c.env(keyVariable(OpenAI)) != "" {
		candidates = candidates[1:]
	}
	for _, c.Flag = range candidates {
		if at, err := c.resolve(); err == nil || (at.base == "" && c.env(keyVariable(at.provider)) != "") {
			return at, err
		}
	}
	return endpoint{}, errors.New("a task needs a model; for Claude, " + keyAdvice(Anthropic) +
		"; for OpenAI, " + keyAdvice(OpenAI) + "; for a local model, pass --model ollama:NAME")
}

func (c Choice) env(name string) string { return strings.TrimSpace(c.Getenv(name)) }

func (c Choice) parse(name string) endpoint {
	if cut := strings.IndexAny(name, ":/"); cut > 0 {
		if provider := strings.ToLower(name[:cut]); provider == Anthropic || provider == OpenAI || provider == Ollama {
			return endpoint{provider: provider, id: name[cut+1:]}
		}
	}
	switch lower := strings.ToLower(name); {
	case lower == "claude" || lower == Anthropic:
		return endpoint{provider: Anthropic, id: defaultClaude}
	case lower == "gpt" || lower == OpenAI:
		return endpoint{provider: OpenAI, id: defaultGPT}
	case strings.HasPrefix(lower, "claude"):
		return endpoint{provider: Anthropic, id: lower}
	case madeByOpenAI(lower):
		return endpoint{provider: OpenAI, id: lower}
	case c.BaseURL != "" || c.env("OPENAI_BASE_URL") != "":
		return endpoint{provider: OpenAI, id: name}
	}
	return endpoint{}
}

func madeByOpenAI(id string) bool {
	return regexp.MustCompile(`^(gpt-|chatgpt-|o\d)`).MatchString(id) && !strings.HasPrefix(id, "gpt-oss")
}

func (c Choice) baseURL(provider string) (string, error) {
	source := strings.ToUpper(provider) + "_BASE_URL"
	if provider == Ollama {
		source = "OLLAMA_HOST"
	}
	base := c.env(source)
	configured := c.parse(strings.TrimSpace(c.Configured)).provider
	if base == "" && (configured == provider || (c.Configured == "" && provider != Anthropic)) {
		source, base = "tasks.base_url", strings.TrimSpace(c.BaseURL)
	}
	if provider == Ollama {
		base = ollamaURL(base)
	}
	if parsed, err := url.Parse(base); base != "" && (err != nil || parsed.Host == "" || !strings.HasPrefix(parsed.Scheme, "http")) {
		return "", fmt.Errorf("%s is not a web address; write it like http://localhost:8000/v1", source)
	}
	return base, nil
}

func keyVariable(provider string) string { return strings.ToUpper(provider) + "_API_KEY" }

func keyAdvice(provider string) string {
	return fmt.Sprintf("set %s, or store the key with `pillion secret set %[1]s --model`", keyVariable(provider))
}

// explain adds the fix to a failed request.
func (e endpoint) explain(err error) error {
	advice := "try again later"
	switch status := statusOf(err); {
	case status == 0 && e.provider == Ollama:
		advice = "start it with `ollama serve`, or set OLLAMA_HOST"
	case status == 0:
		advice = "check the network and the base URL"
	case status == http.StatusNotFound && e.provider == Ollama:
		advice = "fetch the model with `ollama pull " + e.id + "`"
	case status == http.StatusNotFound:
		advice = "check the model's name and the base URL"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		advice = keyAdvice(e.provider)
	case status == http.StatusTooManyRequests:
		advice = "check the account's quota, or try again later"
	case status < http.StatusInternalServerError:
		advice = "check that the model can call tools"
	}
	message := err.Error()
	if e.key != "" {
		message = strings.ReplaceAll(message, e.key, "[key]")
	}
	return fmt.Errorf("the request to %s:%s failed (%s); %s", e.provider, e.id, message, advice)
}
