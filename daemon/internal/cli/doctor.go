package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check each link from your client to your browser, and name the fix",
		Long:  "Checks each link from your MCP client to your browser, and names the fix for a broken one.\nIt changes nothing, and exits with 1 when something is broken.",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			setup, err := newInstaller(home)
			if err != nil {
				return err
			}
			findings := doctor.Doctor{Home: home, Client: control.NewClient(home), Setup: setup, Thorough: true}.Examine(cmd.Context())
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), findings)
			} else {
				printFindings(cmd.OutOrStdout(), findings)
			}
			if len(doctor.Broken(findings)) > 0 {
				return exitError{1, err}
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printFindings(out io.Writer, findings []protocol.Finding) {
	const row = "%-6s  %-14s  %s\n"
	for _, finding := range findings {
		health := string(finding.Health)
		if finding.Health == protocol.HealthBroken {
			health = "BROKEN"
		}
		fmt.Fprintf(out, row, health, finding.Check, printable.Line(finding.Message))
		if finding.Fix != "" {
			fmt.Fprintf(out, row, "", "", "Fix: "+printable.Line(finding.Fix))
		}
	}
	if broken := len(doctor.Broken(findings)); broken > 0 {
		fmt.Fprintf(out, "\n%d to fix. Start with the first.\n", broken)
	} else {
		fmt.Fprintln(out, "\nPillion is ready.")
	}
}

// problemsOf is what the tray and the popup show.
func problemsOf(home config.Home) func(context.Context) []protocol.Finding {
	setup, _ := newInstaller(home)
	examiner := doctor.Doctor{Home: home, Client: control.NewClient(home), Setup: setup}
	return func(ctx context.Context) []protocol.Finding { return doctor.Broken(examiner.Examine(ctx)) }
}
