package clientcmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/server"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func toolsCommand() *cobra.Command {
	var asJSON bool
	cmd := command.New("tools [TOOL]", "List the tools, or show one with its arguments", cobra.MaximumNArgs(1), func(c *command.Context) error {
		list, err := command.Call(c, control.ListTools, mcp.AllToolsets())
		switch {
		case err != nil:
			return err
		case len(c.Args) == 1:
			index := slices.IndexFunc(list, func(t dispatch.Tool) bool { return t.Name == c.Args[0] })
			if index < 0 {
				return fmt.Errorf("there is no tool named %q; `pillion tools` lists them", c.Args[0])
			}
			return command.PrintJSON(list[index])
		case asJSON:
			return command.PrintJSON(list)
		}
		table := command.NewTable()
		for _, t := range list {
			summary, _, _ := strings.Cut(printable.Line(t.Description), ". ")
			table.Row(t.Name, t.Toolset, strings.TrimSuffix(summary, "."))
		}
		return table.Flush()
	})
	cmd.ValidArgsFunction = completeTool
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the schemas")
	return cmd
}

func completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, t := range server.BuiltInTools() {
			names = append(names, t.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func callCommand() *cobra.Command {
	var flags callFlags
	cmd := command.New("call TOOL [JSON]", "Call a tool; with - for JSON, the arguments come from stdin", cobra.RangeArgs(1, 2), func(c *command.Context) error {
		arguments, err := command.ReadArguments(c.Arg(1))
		if err != nil {
			return err
		}
		return flags.run(c, c.Args[0], arguments, func(c *command.Context, call dispatch.Call) (control.ToolReply, error) {
			return c.Daemon.Call(c, call, control.ViaCLI)
		})
	})
	cmd.Example = `  pillion call browser_navigate '{"url": "https://example.com", "searchQuery": "lamp"}'`
	cmd.ValidArgsFunction = completeTool
	flags.add(cmd)
	return cmd
}

// callFlags say who a shell command calls as, and how it prints the result.
type callFlags struct {
	name, profile string
	asJSON        bool
}

func (f *callFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "as", "shell", "the caller's name; calls with one name share a tab")
	cmd.Flags().StringVar(&f.profile, "profile", "", "the browser profile, when several are connected")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the whole result as JSON, with its outcome")
}

// run starts the daemon if need be, has send make the call, and prints the result.
func (f *callFlags) run(c *command.Context, tool string, arguments map[string]any, send func(*command.Context, dispatch.Call) (control.ToolReply, error)) error {
	if err := daemonctl.Start(c, c.Home); err != nil {
		return err
	}
	name := control.ClientName(f.name)
	caller := dispatch.Caller{ID: "cli-" + name, Name: name, Profile: f.profile, Toolsets: mcp.AllToolsets()}
	reply, err := send(c, dispatch.Call{Tool: tool, Arguments: arguments, Caller: caller})
	if err != nil {
		return err
	}
	if f.asJSON {
		err = command.PrintJSON(reply.Result)
	} else {
		err = command.PrintResult(c.Home, reply.Result)
	}
	if err == nil && reply.IsError {
		return command.ExitError{Code: 1}
	}
	return err
}
