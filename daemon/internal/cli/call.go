package cli

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/printable"
)

func toolsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "tools [TOOL]",
		Short: "List the tools, or show one with its arguments",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := connect(cmd.Context())
			if err != nil {
				return err
			}
			list, err := control.ListTools.Call(cmd.Context(), client, mcp.AllToolsets())
			switch {
			case err != nil:
				return err
			case len(args) == 1:
				index := slices.IndexFunc(list, func(t dispatch.Tool) bool { return t.Name == args[0] })
				if index < 0 {
					return fmt.Errorf("there is no tool named %q; `pillion tools` lists them", args[0])
				}
				return writeJSON(cmd.OutOrStdout(), list[index])
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), list)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, t := range list {
				summary, _, _ := strings.Cut(printable.Line(t.Description), ". ")
				fmt.Fprintf(table, "%s\t%s\t%s\n", printable.Line(t.Name), t.Toolset, strings.TrimSuffix(summary, "."))
			}
			return table.Flush()
		},
		ValidArgsFunction: completeTool,
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the schemas")
	return cmd
}

func completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		for _, t := range builtInTools() {
			names = append(names, t.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func callCommand() *cobra.Command {
	var name, profile string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "call TOOL [JSON]",
		Short:   "Call a tool; with - for JSON, the arguments come from stdin",
		Example: `  pillion call browser_navigate '{"url": "https://example.com", "searchQuery": "lamp"}'`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: inHome(func(cmd *cobra.Command, args []string, home config.Home) error {
			arguments, err := readArguments(strings.Join(args[1:], ""), cmd.InOrStdin())
			if err != nil {
				return err
			}
			client, err := connect(cmd.Context())
			if err != nil {
				return err
			}
			name = control.ClientName(name)
			caller := dispatch.Caller{ID: "cli-" + name, Name: name, Profile: profile, Toolsets: mcp.AllToolsets()}
			reply, err := client.Call(cmd.Context(), dispatch.Call{Tool: args[0], Arguments: arguments, Caller: caller}, control.ViaCLI)
			if err != nil {
				return err
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), reply.Result)
			} else {
				err = printResult(cmd.OutOrStdout(), home, reply.Result)
			}
			if err == nil && reply.IsError {
				return exitError{code: 1}
			}
			return err
		}),
		ValidArgsFunction: completeTool,
	}
	cmd.Flags().StringVar(&name, "as", "shell", "the caller's name; calls with one name share a tab")
	cmd.Flags().StringVar(&profile, "profile", "", "the browser profile, when several are connected")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the whole result as JSON, with its outcome")
	return cmd
}

func readArguments(text string, stdin io.Reader) (arguments map[string]any, err error) {
	if text == "-" {
		raw, err := io.ReadAll(io.LimitReader(stdin, mcp.MaxMessageBytes+1))
		if err != nil {
			return nil, err
		}
		if len(raw) > mcp.MaxMessageBytes {
			return nil, fmt.Errorf("the arguments are over the limit of %d MiB; send less at a time", dispatch.MaxArgumentBytes>>20)
		}
		text = strings.TrimPrefix(string(raw), "\uFEFF")
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(text), &arguments); err != nil {
		return nil, fmt.Errorf(`the arguments are not a JSON object (%w); write them like '{"url": "https://example.com"}'`, err)
	}
	return arguments, nil
}

// printResult shows a reply in a terminal, where an image has to be a file.
func printResult(out io.Writer, home config.Home, result dispatch.Result) error {
	fmt.Fprintln(out, printable.Text(result.Text))
	for _, image := range result.Images {
		kind := "png"
		if image.Mime == "image/jpeg" {
			kind = "jpg"
		}
		path := filepath.Join(home.Output(), fmt.Sprintf("image-%s.%s", strings.ToLower(rand.Text()[:8]), kind))
		if err := files.Write(path, image.Bytes, 0o600); err != nil {
			return err
		}
		fmt.Fprintln(out, "Image:", path)
	}
	return nil
}
