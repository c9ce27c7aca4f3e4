package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

// askDaemon calls one route, and starts the daemon if need be.
func askDaemon[In, Out any](cmd *cobra.Command, route control.Route[In, Out], in In) (out Out, err error) {
	client, err := connect(cmd.Context())
	if err != nil {
		return out, err
	}
	return route.Call(cmd.Context(), client, in)
}

// installedPlugin returns the zero Status for a plugin that is not installed.
func installedPlugin(cmd *cobra.Command, name string) (plugin.Status, error) {
	all, err := askDaemon(cmd, plugin.RouteList, control.None{})
	if index := slices.IndexFunc(all, func(s plugin.Status) bool { return s.Name == manifest.CleanName(name) }); index >= 0 {
		return all[index], nil
	}
	return plugin.Status{}, err
}

func pluginAddCommand() *cobra.Command {
	var yes, link bool
	cmd := &cobra.Command{
		Use:   "add DIR",
		Short: "Install the plugin in a folder, or a new version of it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, wanted, err := readPlugin(args[0])
			if err != nil {
				return err
			}
			old, err := installedPlugin(cmd, wanted.Name)
			if err != nil {
				return err
			}
			if err := askGrant(cmd, wanted, wanted.Beyond(old.Granted), yes); err != nil {
				return err
			}
			status, err := askDaemon(cmd, plugin.RouteAdd, plugin.Addition{Folder: folder, Link: link, Granted: wanted.Access})
			if err != nil {
				return err
			}
			printPlugin(cmd.OutOrStdout(), status)
			if old.Name != "" {
				fmt.Fprintf(cmd.OutOrStdout(), "What it replaces is kept in %s.\n", plugin.PreviousFolder(status.Folder))
			}
			if !link {
				folder = status.Folder
			}
			fmt.Fprintf(cmd.OutOrStdout(), "It reloads when you save a file in %s.\n", printable.Line(folder))
			return nil
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "grant the permissions without being asked")
	cmd.Flags().BoolVar(&link, "link", false, "run it from DIR and make no copy, while you work on it")
	return cmd
}

// readPlugin takes a plugin's folder, or the plugin.json in it.
func readPlugin(path string) (folder string, _ *manifest.Manifest, err error) {
	if folder, err = filepath.Abs(manifest.ExpandHome(path)); err != nil {
		return "", nil, err
	}
	if filepath.Base(folder) == manifest.FileName {
		folder = filepath.Dir(folder)
	}
	wanted, err := manifest.Read(folder)
	return folder, wanted, err
}

// askGrant shows what a plugin asks for, and returns nil if the user grants it.
func askGrant(cmd *cobra.Command, wanted *manifest.Manifest, asked []string, yes bool) error {
	if len(asked) == 0 {
		return nil
	}
	out := cmd.OutOrStdout()
	if !yes {
		out = cmd.ErrOrStderr()
	}
	fmt.Fprintf(out, "%s %s asks for permission:\n", wanted.Name, wanted.Version)
	for _, line := range asked {
		fmt.Fprintln(out, "  -", printable.Line(line))
	}
	if len(wanted.Sites) > 0 {
		fmt.Fprintln(out, "In the browser it is limited to", strings.Join(wanted.Sites, ", "))
	}
	if yes {
		return nil
	}
	if !interactive() {
		return errors.New("no permission was granted, because there is no terminal to ask in; to grant these, add --yes")
	}
	fmt.Fprint(out, "Grant this? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is no.
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	return errors.New("no permission was granted, and nothing has changed")
}

func pluginEnableCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "enable NAME",
		Short: "Switch a plugin on, and grant what it newly asks for",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := installedPlugin(cmd, args[0])
			if err != nil {
				return err
			}
			// The daemon says what is wrong with an unknown name or a broken manifest.
			granted := status.Granted
			if wanted, err := manifest.Read(status.Folder); status.Folder != "" && err == nil {
				if err := askGrant(cmd, wanted, wanted.Beyond(granted), yes); err != nil {
					return err
				}
				granted = wanted.Access
			}
			if status, err = askDaemon(cmd, plugin.RouteEnable, plugin.Enabling{Name: args[0], Granted: granted}); err != nil {
				return err
			}
			return reportPlugins(cmd, status)
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "grant the permissions without being asked")
	return cmd
}

func pluginDisableCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "disable NAME",
		Short: "Switch a plugin off, and keep its files and its data",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := askDaemon(cmd, plugin.RouteDisable, args[0])
			if err != nil {
				return err
			}
			return reportPlugins(cmd, status)
		},
	}
}

func pluginReloadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reload [NAME]",
		Short: "Load a plugin again, or all of them",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			all, err := askDaemon(cmd, plugin.RouteReload, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return reportPlugins(cmd, all...)
		},
	}
}

func pluginRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Uninstall a plugin, and delete its permissions and its data",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			previous, err := askDaemon(cmd, plugin.RouteRemove, args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "Removed %s. In case you edited it, its code is kept in %s.\n", printable.Line(args[0]), printable.Line(previous))
			}
			return err
		},
	}
}

func pluginListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each plugin with its state, its permissions and any error",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := askDaemon(cmd, plugin.RouteList, control.None{})
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), all)
			case len(all) == 0:
				fmt.Fprintln(cmd.ErrOrStderr(), "There are no plugins. Start one with `pillion plugin new NAME`.")
			}
			for _, status := range all {
				printPlugin(cmd.OutOrStdout(), status)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// reportPlugins prints the plugins, and fails if one of them did not load.
func reportPlugins(cmd *cobra.Command, all ...plugin.Status) (err error) {
	for _, status := range all {
		printPlugin(cmd.OutOrStdout(), status)
		if status.Error != "" {
			err = errors.Join(err, fmt.Errorf("%s did not load: %s", status.Name, status.Error))
		}
	}
	return err
}

func printPlugin(out io.Writer, status plugin.Status) {
	state := status.State
	if status.Error != "" && state != plugin.StateFailed {
		state += " its last good version"
	}
	fmt.Fprintf(out, "%s %s: %s\n", printable.Line(status.Name), cmp.Or(status.Version, "?"), state)
	var metrics []string
	for _, name := range slices.Sorted(maps.Keys(status.Metrics)) {
		metrics = append(metrics, fmt.Sprintf("%s %.10g", name, status.Metrics[name]))
	}
	for _, line := range [][2]string{
		{"", status.Description},
		{"", status.Provides.String()},
		{"permissions: ", strings.Join(status.Granted.Permissions, ", ")},
		{"sites: ", strings.Join(status.Granted.Sites, ", ")},
		{"metrics: ", strings.Join(metrics, ", ")},
		{"warning: ", strings.Join(status.Warnings, "; ")},
		{"error: ", status.Error},
	} {
		if line[1] != "" {
			fmt.Fprintf(out, "  %s%s\n", line[0], printable.Line(line[1]))
		}
	}
}
