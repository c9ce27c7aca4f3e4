package safetycmd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

func grantsCommand() *cobra.Command {
	cmd := grantsListCommand("grants", `List and revoke the answers that stand always or for a while`)
	var all bool
	revoke := command.New("revoke {ID | SITE | --all}", "Revoke one grant, all grants for a site, or every grant", cobra.MaximumNArgs(1), func(c *command.Context) error {
		if all {
			c.Args = append(c.Args, approvals.AllGrants)
		}
		if len(c.Args) != 1 {
			return errors.New("give one of a grant's id, a site and --all; `pillion grants` lists them")
		}
		revoked, err := command.Call(c, control.Revoke, c.Args[0])
		for _, grant := range revoked {
			command.PrintLine("Revoked: %s on %s", grant.Allows, grant.Site)
		}
		return err
	})
	revoke.Flags().BoolVar(&all, "all", false, "revoke every grant")
	cmd.AddCommand(grantsListCommand("list", "List the grants"), revoke)
	return cmd
}

func grantsListCommand(use, short string) *cobra.Command {
	return command.List(use, short, `There are no grants. Answering "always" to an approval makes one.`, func(c *command.Context) ([]protocol.Grant, error) {
		return command.Call(c, control.Grants, control.None{})
	}, func(table command.Table, grant protocol.Grant) {
		lasts := "since " + grant.Created.Local().Format(time.DateOnly)
		if !grant.Expires.IsZero() {
			lasts = "until " + grant.Expires.Local().Format(time.DateTime) + ", for one client"
		}
		table.Row(grant.ID, grant.Site, grant.Allows, lasts)
	})
}
