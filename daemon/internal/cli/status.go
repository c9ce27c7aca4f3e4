package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

// answerWait is how long `status` and `stop` wait for a daemon that is stuck.
const answerWait = 10 * time.Second

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the daemon, its browsers and its clients",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), answerWait)
			defer cancel()
			status, err := control.GetStatus.Call(ctx, control.NewClient(home), control.None{})
			if err != nil {
				return err
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), status)
			}
			printStatus(cmd.OutOrStdout(), status)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func printStatus(out io.Writer, status control.Status) {
	fmt.Fprintf(out, "Pillion %s is running (process %d) at http://127.0.0.1:%d/mcp\n", status.Version, status.PID, status.Port)
	if status.Paused {
		fmt.Fprintln(out, "Paused: every call is refused until `pillion resume`.")
	}
	if status.ConfigProblem != "" {
		fmt.Fprintln(out, "The earlier settings stay in force:", printable.Text(status.ConfigProblem))
	}
	if len(status.Browsers) == 0 {
		fmt.Fprintln(out, "No browser is connected. Open yours, or run `pillion doctor`.")
	}
	for _, browser := range status.Browsers {
		fmt.Fprintf(out, "Browser: %s (%s)\n", printable.Line(browser.Name), printable.Line(browser.Browser))
	}
	if len(status.Clients) == 0 {
		fmt.Fprintln(out, "No client is connected.")
	}
	for _, client := range status.Clients {
		fmt.Fprintf(out, "Client: %s (%s, since %s)\n", client.Name, client.Via, client.Since.Local().Format("Jan 2 15:04"))
	}
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the daemon; a client's next call starts it again",
		Args:  cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), answerWait)
			defer cancel()
			switch err := control.NewClient(home).Shutdown(ctx); {
			case errors.Is(err, control.ErrNotRunning):
				fmt.Fprintln(cmd.OutOrStdout(), "The daemon is not running.")
			case err != nil:
				return fmt.Errorf("the daemon did not stop (%w); end the `pillion serve` process by hand", err)
			default:
				fmt.Fprintln(cmd.OutOrStdout(), "The daemon has stopped.")
			}
			return nil
		}),
	}
}
