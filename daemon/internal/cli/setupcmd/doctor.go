package setupcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := command.New("doctor", "Check the setup, and say how to fix each problem", cobra.NoArgs, func(c *command.Context) error {
		setup := daemonctl.Installer(c.Home)
		findings := doctor.Doctor{Home: c.Home, Client: c.Daemon, Setup: setup, Thorough: true}.Examine(c)
		var err error
		if asJSON {
			err = command.PrintJSON(findings)
		} else {
			printFindings(findings, doctor.HasClient(c.Home, setup))
		}
		if len(doctor.Broken(findings)) > 0 {
			return command.ExitError{Code: 1, Err: err}
		}
		return err
	})
	cmd.Long = "Checks your MCP clients, the daemon, the extension and your browser, and says how to fix each problem.\nIt changes nothing, and exits with 1 when something is broken."
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printFindings(findings []protocol.Finding, hasClient bool) {
	const row = "%-6s  %-14s  %s\n"
	for _, finding := range findings {
		health := string(finding.Health)
		if finding.Health == protocol.HealthBroken {
			health = "BROKEN"
		}
		fmt.Printf(row, health, finding.Check, printable.Line(finding.Message))
		if finding.Fix != "" {
			fmt.Printf(row, "", "", "Fix: "+printable.Line(finding.Fix))
		}
	}
	switch broken := len(doctor.Broken(findings)); {
	case broken > 0:
		fmt.Printf("\n%d to fix. Start with the first.\n", broken)
	case !doctor.HasBrowser(findings):
		fmt.Println("\nNothing is broken. Open your browser to use Pillion.")
	case !hasClient:
		fmt.Println("\nNothing is broken, but no MCP client is set up yet.")
	default:
		fmt.Println("\nPillion is ready.")
	}
}
