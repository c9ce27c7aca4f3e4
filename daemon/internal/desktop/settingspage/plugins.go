package settingspage

import (
	"fmt"
	"slices"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/protocol"
)

// wantedBy returns what a plugin asks for now. With a broken manifest, that is what it has.
func wantedBy(status plugin.Status) manifest.Access {
	if wanted, err := manifest.Read(status.Folder); err == nil {
		return wanted.Access
	}
	return status.Granted
}

func (p *Page) listPlugins() (all []protocol.SettingsPlugin, err error) {
	statuses, err := p.Plugins.List()
	for _, status := range statuses {
		all = append(all, protocol.SettingsPlugin{
			Name: status.Name, Version: status.Version, Description: status.Description, State: status.State, Problem: status.Error,
			Permissions: status.Granted.Permissions, Sites: status.Granted.Sites, Asks: wantedBy(status).NotGranted(status.Granted),
		})
	}
	return all, err
}

func (p *Page) enablePlugin(consent protocol.PluginConsent) (string, error) {
	statuses, err := p.Plugins.List()
	if err != nil {
		return "", err
	}
	enabling := plugin.Enabling{Name: consent.Name}
	for _, status := range statuses {
		if status.Name != manifest.CleanName(consent.Name) {
			continue
		}
		if enabling.Granted = wantedBy(status); !slices.Equal(enabling.Granted.NotGranted(status.Granted), consent.Asks) {
			return "", fmt.Errorf("nothing was granted, because %s now asks for other permissions; try again to see them", status.Name)
		}
	}
	status, err := p.Plugins.Enable(enabling)
	if err != nil {
		return "", err
	}
	p.record("Switch the plugin %s on", status.Name)
	if status.Error != "" {
		return "", fmt.Errorf("the plugin %s is switched on, but did not load: %s", status.Name, status.Error)
	}
	return "Switched " + status.Name + " on.", nil
}

func (p *Page) disablePlugin(name string) (string, error) {
	status, err := p.Plugins.Disable(name)
	if err != nil {
		return "", err
	}
	p.record("Switch the plugin %s off", status.Name)
	return "Switched " + status.Name + " off.", nil
}

func (p *Page) removePlugin(name string) (string, error) {
	kept, err := p.Plugins.Remove(name)
	if err != nil {
		return "", err
	}
	p.record("Remove the plugin %s", name)
	return fmt.Sprintf("Removed %s. Its code is kept in %s.", name, kept), nil
}
