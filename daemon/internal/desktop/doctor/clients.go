package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/installer"
)

func (e *checkRun) clients() {
	seen, _ := control.KnownClients(e.Home)
	clients := e.Setup.Clients()
	if len(clients) == 0 {
		e.note("Clients", "no MCP client that Pillion can set up was found", fmt.Sprintf("Have your client run `%s mcp`.", e.Setup.Binary))
	}
	for _, client := range clients {
		var last time.Time
		for name, when := range seen {
			if installer.Title(name) == client.Name && when.After(last) {
				last = when
			}
		}
		switch err := e.Setup.CheckClient(client); {
		case errors.Is(err, installer.ErrNoEntry):
			e.note(client.Name, client.File+" has no pillion entry", "Quit "+client.Name+" completely, then run `pillion install`.")
		case errors.Is(err, installer.ErrDisabled):
			e.note(client.Name, err.Error(), "Switch it on in "+client.File)
		case errors.Is(err, installer.ErrUnreadable):
			e.broken(client.Name, err.Error(), "Fix that file, then run `pillion install`.")
		case err != nil:
			e.broken(client.Name, err.Error(), install)
		case last.IsZero():
			e.note(client.Name, "set up, but it has never connected", "Quit "+client.Name+" completely, and open it again.")
		default:
			e.ok(client.Name, "last connected "+last.Local().Format("2 Jan 2006 15:04"))
		}
	}
	if risk, fix := ShellApprovals(e.Home, e.settings, clients); risk != "" {
		e.note("Approvals", risk, fix)
	}
}

// HasClient reports whether any MCP client is set up, has a token or has ever connected.
func HasClient(home config.Home, setup *installer.Installer) bool {
	seen, _ := control.KnownClients(home)
	tokens, _ := mcp.ListTokens(home)
	return len(seen)+len(tokens) > 0 || slices.ContainsFunc(setup.Clients(), func(client installer.Client) bool { return setup.CheckClient(client) == nil })
}

// ShellApprovals names the clients whose agent could answer its own approvals, and the fix. Both are empty if none could.
func ShellApprovals(home config.Home, settings *config.Config, clients []installer.Client) (risk, fix string) {
	var names []string
	for _, client := range clients {
		if client.HasShell() {
			names = append(names, client.Name)
		}
	}
	if len(names) == 0 || !settings.Policy.CLIApprovals {
		return "", ""
	}
	return "an agent with a shell (" + strings.Join(names, ", ") + ") could run `pillion approve` itself",
		"To answer only in the browser or the tray, set `cli_approvals = false` under [policy] in " + home.ConfigFile()
}
