package plugin

import (
	"path/filepath"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/files"
)

const choicesFormat = 1

// savedChoice is what the user decided about a plugin on the command line. It is kept outside the
// plugin's folder, so that no version of a plugin can bring its own grants.
type savedChoice struct {
	Enabled *bool           `json:"enabled,omitempty"`
	Granted manifest.Access `json:"granted"`
}

// choicesPath is beside config.toml, so that a private daemon with the user's settings has their plugins too.
func (m *Manager) choicesPath() string {
	return filepath.Join(m.Home.Settings, "plugin-grants.json")
}

func (m *Manager) loadChoices() (map[string]savedChoice, error) {
	var choices map[string]savedChoice
	err := files.Load(m.choicesPath(), choicesFormat, &choices)
	if choices == nil {
		choices = map[string]savedChoice{}
	}
	return choices, err
}

// saveChoice forgets the plugin when chosen is nil.
func (m *Manager) saveChoice(name string, chosen *savedChoice) error {
	choices, err := m.loadChoices()
	if err != nil {
		return err
	}
	if delete(choices, name); chosen != nil {
		choices[name] = *chosen
	}
	return files.Save(m.choicesPath(), choicesFormat, choices)
}
