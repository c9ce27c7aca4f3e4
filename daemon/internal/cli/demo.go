package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/sampleshop"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
)

// demoLook is how long the demo's window stays open, unless Enter closes it first.
const demoLook = 10 * time.Second

func demoCommand() *cobra.Command {
	var address, query string
	var headless bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Search a sample shop in a throwaway browser, and print what a model would get",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if address != "" && !cmd.Flags().Changed("query") {
				return errors.New("say what to search that site for, with --query")
			}
			if address == "" {
				shop, stop, err := sampleshop.Start()
				if err != nil {
					return err
				}
				defer stop()
				address = shop
			}
			return runDemo(cmd.Context(), cmd.OutOrStdout(), address, query, headless)
		},
	}
	cmd.Flags().StringVar(&address, "url", "", "search this site in place of the sample shop")
	cmd.Flags().StringVar(&query, "query", "helmet", "what to search for")
	cmd.Flags().BoolVar(&headless, "headless", false, "show no window")
	return cmd
}

func runDemo(ctx context.Context, out io.Writer, address, query string, headless bool) error {
	private, err := isolate(ctx, "", "", headless)
	if err != nil {
		return err
	}
	defer private.close()
	fmt.Fprintln(out, "Starting a throwaway browser with the Pillion extension. Your own browser is not touched.")
	if err := private.ready(ctx); err != nil {
		return err
	}
	call := dispatch.Call{Tool: "browser_navigate", Arguments: map[string]any{"url": address, "searchQuery": query}, Caller: dispatch.Caller{ID: "demo", Name: "Demo"}}
	shown, _ := json.Marshal(call.Arguments)
	fmt.Fprintf(out, "\n> %s %s\n\n", call.Tool, shown)
	began := time.Now()
	reply, err := private.client.Call(ctx, call, control.ViaCLI)
	if err != nil {
		return err
	}
	took := time.Since(began)
	if err := printResult(out, private.home, reply.Result); err != nil || reply.IsError {
		return exitError{1, err}
	}
	fmt.Fprintf(out, "\nOne call, %d ms, %d bytes. To do this in your own browser, run `pillion install`.\n", took.Milliseconds(), len(reply.Text))
	if !private.headless && interactive() {
		showPage(ctx, out, private, reply.Outcome.URL)
	}
	return nil
}

// showPage brings the results to the front, where Pillion by itself never puts a tab.
func showPage(ctx context.Context, out io.Writer, private *isolation, address string) {
	targets, _ := private.browser.Targets(ctx)
	for _, target := range targets {
		if target.URL == address {
			_ = private.browser.Send(ctx, "", "Target.activateTarget", map[string]any{"targetId": target.ID}, nil)
		}
	}
	fmt.Fprintf(out, "The window closes in %s, or when you press Enter.\n", demoLook)
	ctx, cancel := context.WithTimeout(ctx, demoLook)
	defer cancel()
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1))
		cancel()
	}()
	<-ctx.Done()
}
