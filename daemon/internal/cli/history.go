package cli

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/history"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history", Short: "Show who did what, where, and who approved it"}
	limit := cmd.Flags().IntP("limit", "n", 50, "show this many of the newest entries; 0 shows all")
	client := cmd.Flags().String("client", "", "only clients whose name contains this")
	site := cmd.Flags().String("site", "", "only this host and its subdomains")
	since := cmd.Flags().Duration("since", 0, "only this far back, such as 2h")
	keep := func(entry history.Entry) bool {
		return strings.Contains(strings.ToLower(entry.Client), strings.ToLower(*client)) &&
			(*site == "" || gate.OnSite(entry.URL, *site)) && (*since == 0 || time.Since(entry.Time) <= *since)
	}
	return listing(cmd, "The history has no such entries.", func(home config.Home) ([]history.Entry, error) {
		if *limit < 0 || *since < 0 {
			return nil, errors.New("--limit and --since cannot be negative")
		}
		return history.Read(home, *limit, keep)
	}, showEntry)
}

func showEntry(table io.Writer, entry history.Entry) {
	result := entry.Result
	switch {
	case entry.By == "":
	case entry.Tool != "" && entry.Result == "ok":
		result += ", approved by " + entry.By
	default:
		result += " by " + entry.By
	}
	writeRow(table, entry.Time.Local().Format(time.DateTime), entry.Client, result, strings.TrimSpace(cmp.Or(entry.Action, entry.Tool)+"  "+entry.URL))
}
