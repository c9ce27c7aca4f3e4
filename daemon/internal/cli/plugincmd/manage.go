package plugincmd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/internal/printable"
)

// installedPlugin returns the zero Status for a plugin that is not installed.
func installedPlugin(c *command.Context, name string) (plugin.Status, error) {
	all, err := command.Call(c, plugin.RouteList, control.None{})
	if index := slices.IndexFunc(all, func(s plugin.Status) bool { return s.Name == manifest.CleanName(name) }); index >= 0 {
		return all[index], nil
	}
	return plugin.Status{}, err
}

func addCommand() *cobra.Command {
	var yes, link bool
	cmd := command.New("add DIR", "Install the plugin in a folder, or a new version of it", cobra.ExactArgs(1), func(c *command.Context) error {
		folder, wanted, err := readPlugin(c.Args[0])
		if err != nil {
			return err
		}
		old, err := installedPlugin(c, wanted.Name)
		if err != nil {
			return err
		}
		if err := askGrant(c, wanted, wanted.NotGranted(old.Granted), yes); err != nil {
			return err
		}
		status, err := command.Call(c, plugin.RouteAdd, plugin.Addition{Folder: folder, Link: link, Granted: wanted.Access})
		if err != nil {
			return err
		}
		printPlugin(status)
		if old.Name != "" {
			fmt.Printf("What it replaces is kept in %s.\n", plugin.PreviousFolder(status.Folder))
		}
		if !link {
			folder = status.Folder
		}
		fmt.Printf("It reloads when you save a file in %s.\n", printable.Line(folder))
		return nil
	})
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
func askGrant(c *command.Context, wanted *manifest.Manifest, asked []string, yes bool) error {
	if len(asked) == 0 {
		return nil
	}
	out := os.Stdout
	if !yes {
		out = os.Stderr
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
	if !command.Interactive() {
		return errors.New("no permission was granted, because there is no terminal to ask in; to grant these, add --yes")
	}
	fmt.Fprint(out, "Grant this? [y/N] ")
	if answer := strings.ToLower(command.ReadLine(c)); answer == "y" || answer == "yes" {
		return nil
	}
	return errors.New("no permission was granted, and nothing has changed")
}

func enableCommand() *cobra.Command {
	var yes bool
	cmd := command.New("enable NAME", "Switch a plugin on, and grant what it newly asks for", cobra.ExactArgs(1), func(c *command.Context) error {
		status, err := installedPlugin(c, c.Args[0])
		if err != nil {
			return err
		}
		// The daemon says what is wrong with an unknown name or a broken manifest.
		granted := status.Granted
		if wanted, err := manifest.Read(status.Folder); status.Folder != "" && err == nil {
			if err := askGrant(c, wanted, wanted.NotGranted(granted), yes); err != nil {
				return err
			}
			granted = wanted.Access
		}
		if status, err = command.Call(c, plugin.RouteEnable, plugin.Enabling{Name: c.Args[0], Granted: granted}); err != nil {
			return err
		}
		return reportPlugins(status)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "grant the permissions without being asked")
	return cmd
}

func disableCommand() *cobra.Command {
	return command.New("disable NAME", "Switch a plugin off, and keep its files and its data", cobra.ExactArgs(1), func(c *command.Context) error {
		status, err := command.Call(c, plugin.RouteDisable, c.Args[0])
		if err != nil {
			return err
		}
		return reportPlugins(status)
	})
}

func reloadCommand() *cobra.Command {
	return command.New("reload [NAME]", "Load a plugin again, or all of them", cobra.MaximumNArgs(1), func(c *command.Context) error {
		all, err := command.Call(c, plugin.RouteReload, c.Arg(0))
		if err != nil {
			return err
		}
		return reportPlugins(all...)
	})
}

func removeCommand() *cobra.Command {
	return command.New("remove NAME", "Uninstall a plugin, and delete its permissions and its data", cobra.ExactArgs(1), func(c *command.Context) error {
		previous, err := command.Call(c, plugin.RouteRemove, c.Args[0])
		if err == nil {
			fmt.Printf("Removed %s. In case you edited it, its code is kept in %s.\n", printable.Line(c.Args[0]), printable.Line(previous))
		}
		return err
	})
}

func listCommand() *cobra.Command {
	return command.List("list", "Show each plugin with its state, its permissions and any error", "There are no plugins. Start one with `pillion plugin new NAME`.",
		func(c *command.Context) ([]plugin.Status, error) {
			return command.Call(c, plugin.RouteList, control.None{})
		},
		func(_ command.Table, status plugin.Status) { printPlugin(status) })
}

// reportPlugins prints the plugins, and fails if one of them did not load.
func reportPlugins(all ...plugin.Status) (err error) {
	for _, status := range all {
		printPlugin(status)
		if status.Error != "" {
			err = errors.Join(err, fmt.Errorf("%s did not load: %s", status.Name, status.Error))
		}
	}
	return err
}

func printPlugin(status plugin.Status) {
	state := status.State
	if status.Error != "" && state != plugin.StateFailed {
		state += " its last good version"
	}
	fmt.Printf("%s %s: %s\n", printable.Line(status.Name), cmp.Or(status.Version, "?"), state)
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
			fmt.Printf("  %s%s\n", line[0], printable.Line(line[1]))
		}
	}
}
