// Package settingspage is the daemon's side of the extension's settings page. Only a browser's link leads here:
// it has no tool, and no route on the control socket or the port.
package settingspage

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"sync"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/secrets"
	"github.com/pillion-mcp/pillion/daemon/internal/script/routine"
	"github.com/pillion-mcp/pillion/protocol"
)

// Grants are the answers that stand.
type Grants interface {
	Grants() []protocol.Grant
	Revoke(which string) ([]protocol.Grant, error)
}

// Plugins are the installed plugins.
type Plugins interface {
	List() ([]plugin.Status, error)
	Enable(plugin.Enabling) (plugin.Status, error)
	Disable(name string) (plugin.Status, error)
	Remove(name string) (kept string, err error)
}

// Page carries out what the user does on the settings page, with the stores that the command line uses.
type Page struct {
	Home     config.Home
	Config   *config.Live
	Isolated bool
	Grants   Grants
	Secrets  *secrets.Store
	Routines *routine.Store
	Plugins  Plugins
	History  *history.Log

	// changing keeps the changes of two pages apart.
	changing sync.Mutex
}

// Handle answers one command. byKey is true for a paired or a throwaway browser.
func (p *Page) Handle(ctx context.Context, byKey bool, command protocol.SettingsCommand) (_ *protocol.SettingsReply, err error) {
	reply, locked := &protocol.SettingsReply{}, p.whyLocked(byKey)
	switch {
	case command.Search != nil:
		reply.Found, err = p.search(*command.Search)
		return reply, err
	case command.Revoke != "":
		// Any browser can make a grant, and revoking one allows nothing.
		reply.Done, err = p.revoke(command.Revoke)
	case reflect.ValueOf(command).IsZero():
	case locked != "":
		err = errors.New(locked)
	default:
		reply.Done, err = p.change(ctx, command)
	}
	reply.Settings = p.describe(ctx)
	reply.Settings.Locked = locked
	return reply, err
}

// whyLocked keeps the settings from browsers that do not run as the user's own programs do. Whoever can change them
// can send a model's key to another address, and give a plugin the user's files.
func (p *Page) whyLocked(byKey bool) string {
	switch {
	case p.Isolated:
		return "This is a throwaway browser, so it cannot change your settings. Open them in your own browser."
	case byKey:
		return "This browser was paired by code, so it can only view the settings and revoke grants. Edit config.toml, or use the `pillion` command."
	}
	return ""
}

func (p *Page) change(ctx context.Context, command protocol.SettingsCommand) (done string, err error) {
	p.changing.Lock()
	defer p.changing.Unlock()
	switch {
	case len(command.Edits) > 0:
		return p.edit(command.Edits)
	case command.StoreSecret != nil:
		return p.storeSecret(ctx, *command.StoreSecret)
	case command.DeleteSecret != nil:
		return p.deleteSecret(ctx, *command.DeleteSecret)
	case command.RemoveRoutine != "":
		return p.removeRoutine(ctx, command.RemoveRoutine)
	case command.EnablePlugin != nil:
		return p.enablePlugin(*command.EnablePlugin)
	case command.DisablePlugin != "":
		return p.disablePlugin(command.DisablePlugin)
	case command.RemovePlugin != "":
		return p.removePlugin(command.RemovePlugin)
	}
	return "", errors.New("there is nothing to change")
}

// describe leaves out only the parts that cannot be read, so that the rest can still be used.
func (p *Page) describe(ctx context.Context) *protocol.Settings {
	view := &protocol.Settings{File: p.Home.ConfigFile(), Grants: p.Grants.Grants(), Routines: p.listRoutines(ctx)}
	var secretsErr, pluginsErr error
	view.Secrets, secretsErr = p.listSecrets()
	view.Plugins, pluginsErr = p.listPlugins()
	p.describeConfig(view)
	if problem := p.Config.Problem(); problem != nil {
		view.Problems = append(view.Problems, problem.Error()+". Until you fix that in an editor, the settings below stay in force and cannot be changed.")
	}
	if err := cmp.Or(secretsErr, pluginsErr); err != nil {
		view.Problems = append(view.Problems, errors.Join(secretsErr, pluginsErr).Error())
	}
	return view
}

func (p *Page) revoke(which string) (string, error) {
	revoked, err := p.Grants.Revoke(which)
	switch {
	case err != nil:
		return "", err
	case len(revoked) == 1:
		return "Revoked " + revoked[0].Allows + " on " + revoked[0].Site + ".", nil
	}
	return "Revoked every grant.", nil
}
