package setupcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/cli/setupcmd/sampleshop"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/server/isolated"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

// demoWindowTime is how long the demo's window stays open, unless Enter closes it first.
const demoWindowTime = 10 * time.Second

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
			return runDemo(cmd.Context(), address, query, headless)
		},
	}
	cmd.Flags().StringVar(&address, "url", "", "search this site in place of the sample shop")
	cmd.Flags().StringVar(&query, "query", "helmet", "what to search for")
	cmd.Flags().BoolVar(&headless, "headless", false, "show no window")
	return cmd
}

func runDemo(ctx context.Context, address, query string, headless bool) error {
	private, err := isolated.Start(ctx, isolated.Options{Headless: headless})
	if err != nil {
		return err
	}
	defer private.Close()
	fmt.Println("Starting a throwaway browser with the Pillion extension. Your own browser is not touched.")
	browser, err := private.Browser()
	if err != nil {
		return err
	}
	call := dispatch.Call{Tool: "browser_navigate", Arguments: map[string]any{"url": address, "searchQuery": query}, Caller: dispatch.Caller{ID: "demo", Name: "Demo"}}
	shown, _ := json.Marshal(call.Arguments)
	fmt.Printf("\n> %s %s\n\n", call.Tool, shown)
	began := time.Now()
	reply, err := private.Client.Call(ctx, call, control.ViaCLI)
	if err != nil {
		return err
	}
	took := time.Since(began)
	if err := command.PrintResult(private.Home, reply.Result); err != nil || reply.IsError {
		return command.ExitError{Code: 1, Err: err}
	}
	fmt.Printf("\nOne call, %d ms, %d bytes. To do this in your own browser, run `pillion install`.\n", took.Milliseconds(), len(reply.Text))
	if !private.Headless && command.Interactive() {
		showPage(ctx, browser, reply.Outcome.URL)
	}
	return nil
}

// showPage brings the results to the front, since Pillion itself works in background tabs.
func showPage(ctx context.Context, browser *throwaway.Browser, address string) {
	targets, _ := browser.Targets(ctx)
	for _, target := range targets {
		if target.URL == address {
			_ = browser.Send(ctx, "", "Target.activateTarget", map[string]any{"targetId": target.ID}, nil)
		}
	}
	fmt.Printf("The window closes in %s, or when you press Enter.\n", demoWindowTime)
	ctx, cancel := context.WithTimeout(ctx, demoWindowTime)
	defer cancel()
	command.ReadLine(ctx)
}
