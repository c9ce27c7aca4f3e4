package clientcmd

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/script"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/protocol"
)

// rejoinInterval keeps a held script from being asked in a tight loop when policy.wait is very short.
const rejoinInterval = 200 * time.Millisecond

func scriptCommand() *cobra.Command {
	var flags callFlags
	cmd := command.New("script FILE", "Run a Playwright script to its end; with - for FILE, it comes from stdin", cobra.ExactArgs(1), func(c *command.Context) error {
		code, err := command.ReadText(c.Args[0], script.MaxCodeChars)
		if err != nil {
			return err
		}
		return flags.run(c, script.ToolName, map[string]any{"code": code}, followScript)
	})
	cmd.Example = `  echo 'async (page) => { await page.goto("https://example.com"); return page.title(); }' | pillion script -`
	flags.add(cmd)
	return cmd
}

// followScript waits for a script through its approvals and past the limit of one call. Ctrl+C stops the script.
func followScript(c *command.Context, call dispatch.Call) (control.ToolReply, error) {
	announced := ""
	for {
		next := time.After(rejoinInterval)
		reply, err := c.Daemon.Call(c, call, control.ViaCLI)
		if err != nil || reply.Outcome.Script == "" {
			return reply, err
		}
		if held := reply.Outcome.Approval; held != nil && held.Status == protocol.ApprovalPending && held.ID != announced {
			announced = held.ID
			fmt.Fprintf(os.Stderr, "Waiting for approval %s: %s\n", held.ID, printable.Line(held.Action))
		}
		select {
		case <-next:
			call.Arguments = map[string]any{"resume": reply.Outcome.Script}
		case <-c.Done():
			call.Arguments = map[string]any{"cancel": reply.Outcome.Script}
			return c.Daemon.Call(context.WithoutCancel(c), call, control.ViaCLI)
		}
	}
}
