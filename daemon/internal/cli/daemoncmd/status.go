package daemoncmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := command.New("status", "Show the daemon, its browsers and its clients", cobra.NoArgs, func(c *command.Context) error {
		ctx, cancel := context.WithTimeout(c, daemonctl.AnswerTimeout)
		defer cancel()
		status, err := control.GetStatus.Call(ctx, c.Daemon, control.None{})
		if err != nil {
			return err
		}
		if asJSON {
			return command.PrintJSON(status)
		}
		printStatus(status)
		return nil
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(status control.Status) {
	fmt.Printf("Pillion %s is running (process %d) at http://127.0.0.1:%d/mcp\n", status.Version, status.PID, status.Port)
	if status.Paused {
		fmt.Println("Paused: every call is refused until `pillion resume`.")
	}
	if status.ConfigProblem != "" {
		fmt.Println("The earlier settings stay in force:", printable.Text(status.ConfigProblem))
	}
	if len(status.Browsers) == 0 {
		fmt.Println("No browser is connected. Open yours, or run `pillion doctor`.")
	}
	for _, browser := range status.Browsers {
		fmt.Printf("Browser: %s (%s)\n", printable.Line(browser.Name), printable.Line(browser.Browser))
	}
	if len(status.Clients) == 0 {
		fmt.Println("No client is connected.")
	}
	for _, client := range status.Clients {
		fmt.Printf("Client: %s (%s, since %s)\n", client.Name, client.Via, client.Since.Local().Format("Jan 2 15:04"))
	}
}
