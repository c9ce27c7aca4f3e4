package safetycmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/safety/approvals"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/protocol"
)

func approvalsCommand() *cobra.Command {
	return command.List("approvals", "List the actions that are waiting for your approval", "Nothing waits for an answer.", func(c *command.Context) ([]protocol.Approval, error) {
		waiting, err := control.Approvals.Call(c, c.Daemon, control.None{})
		if errors.Is(err, control.ErrNotRunning) {
			return nil, nil
		}
		return waiting, err
	}, showApproval)
}

func showApproval(table command.Table, approval protocol.Approval) {
	field := func(label, value string) {
		if value != "" {
			table.Row("  "+label, value)
		}
	}
	table.Row(approval.ID, approval.Action)
	field("Client", approval.Client)
	field("Page", approval.URL)
	// A page names its own fields, so they are marked, and cannot pass for one of the other rows.
	for i, row := range approval.Rows() {
		if i < len(approval.Details) {
			row = protocol.ApprovalDetail{Label: "Detail", Value: row.Label + ": " + row.Value}
		}
		field(row.Label, row.Value)
	}
	for line := range strings.Lines(approval.Detail) {
		field("|", strings.TrimRight(line, "\r\n"))
	}
	field("Picture", approval.Screenshot)
	field("Expires", approval.Expires.Local().Format(time.TimeOnly))
	field("Yes", "pillion approve "+approval.ID)
	if approval.Always != "" {
		field("A while", "pillion approve "+approval.ID+" --for 10m  (Allow "+approval.Allows+" for the next 10 minutes)")
		field("Always", "pillion approve "+approval.ID+" --always  ("+approval.Always+")")
	}
	field("No", "pillion deny "+approval.ID)
	fmt.Fprintln(table)
}

func approveCommand() *cobra.Command {
	answer := &protocol.Answer{Approve: true}
	cmd := answerCommand("approve ID", "Approve a waiting action, or hand a tab back to the agent", answer)
	cmd.Flags().BoolVar(&answer.Always, "always", false, "also allow this kind of action on this site from now on")
	var while time.Duration
	cmd.Flags().DurationVar(&while, "for", 0, "also allow this kind of action on this site, for this client, for so long, such as 10m")
	cmd.MarkFlagsMutuallyExclusive("always", "for")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("for") && (while < time.Second || while > approvals.LongestWhile) {
			return fmt.Errorf("--for takes a time from 1s to %gh, such as 10m; for longer, use --always", approvals.LongestWhile.Hours())
		}
		answer.ForSeconds = int(while.Seconds())
		return nil
	}
	return cmd
}

func denyCommand() *cobra.Command {
	return answerCommand("deny ID", "Refuse a waiting action", &protocol.Answer{})
}

func answerCommand(use, short string, answer *protocol.Answer) *cobra.Command {
	return command.New(use, short, cobra.ExactArgs(1), func(c *command.Context) error {
		answer.ID, answer.By = c.Args[0], approvals.ByCLI
		if _, err := control.Answer.Call(c, c.Daemon, *answer); err != nil {
			return err
		}
		switch {
		case answer.Always:
			fmt.Println("Approved, now and from now on. `pillion grants` lists and revokes such answers.")
		case answer.ForSeconds > 0:
			until := time.Now().Add(time.Duration(answer.ForSeconds) * time.Second)
			fmt.Printf("Approved, now and until %s. `pillion grants` lists and revokes such answers.\n", until.Format(time.TimeOnly))
		case answer.Approve:
			fmt.Println("Approved.")
		default:
			fmt.Println("Denied.")
		}
		return nil
	})
}
