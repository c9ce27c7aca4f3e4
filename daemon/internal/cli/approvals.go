package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/gate"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// callDaemon calls a route, and starts the daemon if need be.
func callDaemon[In, Out any](cmd *cobra.Command, route control.Route[In, Out], in In) (out Out, err error) {
	client, err := connect(cmd.Context())
	if err != nil {
		return out, err
	}
	return route.Call(cmd.Context(), client, in)
}

// listing makes a command print a list: as JSON with --json, and otherwise for a person, in columns where show writes tabs.
func listing[Item any](cmd *cobra.Command, none string, fetch func(config.Home) ([]Item, error), show func(io.Writer, Item)) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print a JSON list")
	cmd.Args = cobra.NoArgs
	cmd.RunE = inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
		items, err := fetch(home)
		switch {
		case err != nil:
			return err
		case *asJSON:
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			encoder.SetEscapeHTML(false)
			return encoder.Encode(append([]Item{}, items...))
		case len(items) == 0:
			fmt.Fprintln(cmd.ErrOrStderr(), none)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		for _, item := range items {
			show(table, item)
		}
		return table.Flush()
	})
	return cmd
}

// writeRow writes one line of a listing.
func writeRow(table io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = printable.Line(cell)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}

func pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pause",
		Short: "Stop every agent at once, until you resume",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := callDaemon(cmd, control.SetPaused, true)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Paused. No agent can read or act until you resume.")
			}
			return err
		},
	}
}

func resumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "Let agents work again after a pause",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			settings, err := config.Load(home)
			if err != nil {
				return err
			}
			if !settings.Policy.CLIApprovals {
				return errors.New("resuming from the command line is off (policy.cli_approvals in config.toml); resume from Pillion's popup in the browser, or from the tray")
			}
			if _, err = callDaemon(cmd, control.SetPaused, false); err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Resumed.")
			}
			return err
		}),
	}
}

func approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "List what waits for your answer"}
	return listing(cmd, "Nothing waits for an answer.", func(home config.Home) ([]protocol.Approval, error) {
		waiting, err := control.Approvals.Call(cmd.Context(), control.NewClient(home), control.None{})
		if errors.Is(err, control.ErrNotRunning) {
			return nil, nil
		}
		return waiting, err
	}, showApproval)
}

func showApproval(table io.Writer, approval protocol.Approval) {
	field := func(label, value string) {
		if value != "" {
			writeRow(table, "  "+label, value)
		}
	}
	writeRow(table, approval.ID, approval.Action)
	field("Client", approval.Client)
	field("Page", approval.URL)
	field("Why", approval.Reason)
	for line := range strings.Lines(approval.Detail) {
		field("|", strings.TrimRight(line, "\r\n"))
	}
	field("Picture", approval.Screenshot)
	field("Expires", approval.Expires.Local().Format(time.TimeOnly))
	field("Yes", "pillion approve "+approval.ID)
	if approval.Always != "" {
		field("Always", "pillion approve "+approval.ID+" --always  ("+approval.Always+")")
	}
	field("No", "pillion deny "+approval.ID)
	fmt.Fprintln(table)
}

func approveCommand() *cobra.Command {
	answer := &protocol.Answer{Approve: true}
	cmd := answerCommand("approve ID", "Say yes to a waiting action, or that you are done with a handover", answer)
	cmd.Flags().BoolVar(&answer.Always, "always", false, "also allow this kind of action on this site from now on")
	return cmd
}

func denyCommand() *cobra.Command {
	return answerCommand("deny ID", "Say no to a waiting action", &protocol.Answer{})
}

func answerCommand(use, short string, answer *protocol.Answer) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			answer.ID, answer.By = args[0], gate.ByCLI
			if _, err := control.Answer.Call(cmd.Context(), control.NewClient(home), *answer); err != nil {
				return err
			}
			switch {
			case answer.Always:
				fmt.Fprintln(cmd.OutOrStdout(), "Approved, now and from now on. `pillion grants` lists and revokes such answers.")
			case answer.Approve:
				fmt.Fprintln(cmd.OutOrStdout(), "Approved.")
			default:
				fmt.Fprintln(cmd.OutOrStdout(), "Denied.")
			}
			return nil
		}),
	}
}

func grantsCommand() *cobra.Command {
	cmd := grantsListCommand("grants", `List and revoke your "always" answers`)
	var all bool
	revoke := &cobra.Command{
		Use:   "revoke {ID | SITE | --all}",
		Short: "Take back a grant, those for a site, or all",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if all {
				args = append(args, gate.AllGrants)
			}
			if len(args) != 1 {
				return errors.New("give one of a grant's id, a site and --all; `pillion grants` lists them")
			}
			revoked, err := callDaemon(cmd, control.Revoke, args[0])
			for _, grant := range revoked {
				writeRow(cmd.OutOrStdout(), "Revoked: "+grant.Allows+" on "+grant.Site)
			}
			return err
		},
	}
	revoke.Flags().BoolVar(&all, "all", false, "revoke every grant")
	cmd.AddCommand(grantsListCommand("list", "List the grants"), revoke)
	return cmd
}

func grantsListCommand(use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	return listing(cmd, `There are no grants. Answering "always" to an approval makes one.`, func(config.Home) ([]protocol.Grant, error) {
		return callDaemon(cmd, control.Grants, control.None{})
	}, func(table io.Writer, grant protocol.Grant) {
		writeRow(table, grant.ID, grant.Site, grant.Allows, "since "+grant.Created.Local().Format(time.DateOnly))
	})
}
