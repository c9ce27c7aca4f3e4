package settingspage

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/task/llm"
	"github.com/pillion-mcp/pillion/protocol"
)

const modelKey, baseURLKey = "tasks.model", "tasks.base_url"

func (p *Page) describeConfig(view *protocol.Settings) {
	settings := p.Config.Current()
	view.Values, view.Sites = shown(settings)
	model, err := llm.Open(llm.Choice{
		Configured: settings.Tasks.Model, BaseURL: settings.Tasks.BaseURL, Getenv: os.Getenv,
		// Knowing that there is a key is enough, and reading it could make the keyring ask for its password.
		StoredKey: func(name string) (string, error) {
			if slices.ContainsFunc(view.Secrets, func(each protocol.SettingsSecret) bool { return each.IsModelKey && each.Name == name }) {
				return "stored", nil
			}
			return "", secrets.ErrNotFound
		},
	})
	if err != nil {
		view.NoModel = err.Error()
	} else {
		view.ModelInUse = model.Name
	}
	for _, name := range slices.Concat([]string{"PILLION_MODEL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OLLAMA_HOST"}, secrets.ModelKeyNames) {
		if strings.TrimSpace(os.Getenv(name)) != "" {
			view.Overrides = append(view.Overrides, name)
		}
	}
}

// shown returns the settings that can be edited, as the page and the history may have them.
func shown(settings *config.Config) (values map[string]string, sites map[string][]string) {
	values, sites = map[string]string{}, map[string][]string{}
	for key, setting := range settings.Editable() {
		switch setting := setting.(type) {
		case *string:
			values[key] = *setting
		case *bool:
			values[key] = strconv.FormatBool(*setting)
		case *[]string:
			sites[key] = append([]string{}, *setting...)
		}
	}
	values[baseURLKey] = withoutCredentials(values[baseURLKey])
	return values, sites
}

// hidden stands for the parts of a base URL in which a proxy's password or key may be.
const hidden = "HIDDEN"

func withoutCredentials(address string) string {
	if !strings.ContainsAny(address, "@?") {
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return hidden
	}
	if parsed.User != nil {
		parsed.User = url.User(hidden)
	}
	if parsed.RawQuery != "" {
		parsed.RawQuery = hidden
	}
	return parsed.String()
}

func (p *Page) edit(asked []protocol.SettingEdit) (string, error) {
	before := p.Config.Current()
	if err := checkModel(before.Tasks, asked); err != nil {
		return "", fmt.Errorf("nothing was changed: %w", err)
	}
	var edits []config.Edit
	for _, edit := range asked {
		edits = append(edits, config.Edit(edit))
	}
	if err := p.Config.Edit(edits...); err != nil {
		return "", err
	}
	values, _ := shown(p.Config.Current())
	_, sitesBefore := shown(before)
	for _, edit := range edits {
		host, _ := config.NormalHost(edit.Value)
		switch hosts, isList := sitesBefore[edit.Key]; {
		case !isList:
			p.record("Set %s to %q", edit.Key, values[edit.Key])
		case slices.Contains(hosts, host) != edit.Remove:
			// The list was like that already.
		case edit.Remove:
			p.record("Remove %s from %s", host, edit.Key)
		default:
			p.record("Add %s to %s", host, edit.Key)
		}
	}
	return "Saved.", nil
}

// checkModel refuses a model that no task could use. Loading the file does not, since only tasks need one.
func checkModel(now config.Tasks, edits []protocol.SettingEdit) error {
	next := now
	for _, edit := range edits {
		if setting := map[string]*string{modelKey: &next.Model, baseURLKey: &next.BaseURL}[edit.Key]; setting != nil {
			*setting = strings.TrimSpace(edit.Value)
		}
	}
	switch {
	case next == now:
		return nil
	case strings.HasPrefix(next.Model, "sk-"):
		return errors.New("that is an API key, which belongs in the keyring; put it in the key's own field")
	case strings.Contains(next.BaseURL, hidden):
		return fmt.Errorf("%s stands for a part of the address that is not shown; write the whole address", hidden)
	}
	return llm.CheckSettings(next.Model, next.BaseURL, os.Getenv)
}
