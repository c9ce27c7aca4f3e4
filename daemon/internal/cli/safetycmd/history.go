package safetycmd

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/sites"
)

func historyCommand() *cobra.Command {
	var limit int
	var client, site string
	var since time.Duration
	var changes bool
	keep := func(entry history.Entry) bool {
		return strings.Contains(strings.ToLower(entry.Client), strings.ToLower(client)) && (!changes || entry.IsChange()) &&
			(site == "" || sites.OnSite(entry.URL, site)) && (since == 0 || time.Since(entry.Time) <= since)
	}
	cmd := command.List("history", "Show who did what, where, and who approved it", "The history has no such entries.", func(c *command.Context) ([]history.Entry, error) {
		if limit < 0 || since < 0 {
			return nil, errors.New("--limit and --since cannot be negative")
		}
		return history.Read(c.Home, limit, keep)
	}, showEntry)
	cmd.Flags().IntVarP(&limit, "limit", "n", 50, "show this many of the newest entries; 0 shows all")
	cmd.Flags().StringVar(&client, "client", "", "only clients whose name contains this")
	cmd.Flags().StringVar(&site, "site", "", "only this host and its subdomains")
	cmd.Flags().DurationVar(&since, "since", 0, "only this far back, such as 2h")
	cmd.Flags().BoolVar(&changes, "changes", false, "only what sent a write or was done with approval")
	return cmd
}

func showEntry(table command.Table, entry history.Entry) {
	table.Row(entry.Time.Local().Format(time.DateTime), entry.Client, entry.Ending(), strings.TrimSpace(cmp.Or(entry.Action, entry.Tool)+"  "+entry.URL))
	for _, line := range render.Sent(entry.Sent, entry.URL) {
		table.Row("", "", "", line)
	}
}
