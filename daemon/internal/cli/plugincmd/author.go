package plugincmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/daemon/internal/plugin/plugintest"
	"github.com/pillion-mcp/pillion/daemon/internal/server/isolated"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/daemon/plugins"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/internal/throwaway"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin, with its types and a test, into the folder NAME",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			name, err := plugins.Scaffold(folder)
			if err == nil {
				fmt.Printf("Wrote the plugin %s to %s. Its code is in main.ts.\nTry it:     pillion plugin test %q\nInstall it: pillion plugin add --link %[3]q\n",
					name, printable.Line(folder), filepath.ToSlash(args[0]))
			}
			return err
		},
	}
}

// pluginTest is one run of `plugin test`.
type pluginTest struct {
	ctx       *command.Context
	settings  *config.Config
	yes, show bool
	// additions holds the plugin's installed dependencies, and then the plugin.
	additions []plugin.Addition
	options   map[string]map[string]any
	// browses is true when one of the plugins can use the browser.
	browses bool
}

func testCommand() *cobra.Command {
	test := &pluginTest{options: map[string]map[string]any{}}
	cmd := command.New("test [DIR [TOOL [JSON]]]", "Run a plugin's plugin.test.json, or one call, in a private daemon with a throwaway browser", cobra.MaximumNArgs(3), func(c *command.Context) error {
		test.ctx = c
		var err error
		if test.settings, err = config.Load(c.Home); err != nil {
			return err
		}
		return test.run(cmp.Or(c.Arg(0), "."), c.Arg(1), c.Arg(2))
	})
	cmd.Flags().BoolVarP(&test.yes, "yes", "y", false, "grant access to files, hosts and secrets without being asked")
	cmd.Flags().BoolVar(&test.show, "show", false, "show the browser's window")
	return cmd
}

func (t *pluginTest) run(path, toolName, arguments string) error {
	if _, err := os.Stat(path); err != nil && manifest.CheckName(path) == nil {
		if installed := filepath.Join(t.settings.Plugins.Directory, path); isFolder(installed) {
			path = installed
		}
	}
	folder, tested, err := readPlugin(path)
	if err != nil {
		return err
	}
	plan, err := plugintest.Read(folder)
	if err == nil && toolName != "" {
		plan.Steps = []plugintest.Step{{Tool: toolName}}
		plan.Steps[0].Arguments, err = command.ReadArguments(arguments)
	}
	if err != nil {
		return err
	}
	if err := t.include(folder, tested); err != nil {
		return err
	}
	maps.Copy(t.options[tested.Name], plan.Options)
	return t.runPlan(plan)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// include adds a plugin after its installed dependencies. The browser is a throwaway, but the user's
// files, network and keyring are real, so access to those is asked for.
func (t *pluginTest) include(folder string, wanted *manifest.Manifest) error {
	t.options[wanted.Name] = map[string]any{}
	maps.Copy(t.options[wanted.Name], t.settings.Plugins.Each[wanted.Name].Options)
	for _, dependency := range wanted.Dependencies {
		folder, needed, err := readPlugin(filepath.Join(t.settings.Plugins.Directory, dependency.Name))
		if err == nil && t.options[needed.Name] == nil {
			if err := t.include(folder, needed); err != nil {
				return err
			}
		}
	}
	harmless := manifest.Access{Permissions: slices.DeleteFunc(slices.Clone(wanted.Permissions), func(permission string) bool {
		return manifest.Matches([]string{manifest.Fetch + "*", "files:*", manifest.Secrets + "*"}, permission)
	})}
	t.browses = t.browses || wanted.Has(manifest.PageScript) || len(wanted.Values(manifest.CallTools)) > 0
	t.additions = append(t.additions, plugin.Addition{Folder: folder, Granted: wanted.Access})
	return askGrant(t.ctx, wanted, wanted.NotGranted(harmless), t.yes)
}

func (t *pluginTest) runPlan(plan plugintest.Plan) error {
	private, remove, err := t.startPrivate()
	if err != nil {
		return err
	}
	defer remove()
	var status plugin.Status
	for _, addition := range t.additions {
		if status, err = plugin.RouteAdd.Call(t.ctx, private.Client, addition); err != nil {
			return errors.New(strings.Replace(err.Error(), "was not added", "did not load", 1))
		}
	}
	printPlugin(status)
	failed, err := plan.Run(t.ctx, func(ctx context.Context, name string, arguments map[string]any) (dispatch.Result, error) {
		if t.browses || !slices.Contains(status.Provides[manifest.Tools], name) {
			if _, err := private.Browser(); err != nil {
				return dispatch.Result{}, err
			}
		}
		call := dispatch.Call{Tool: name, Arguments: arguments, Caller: dispatch.Caller{ID: "plugin-test", Name: "plugin test"}}
		reply, err := private.Client.Call(ctx, call, control.ViaCLI)
		return reply.Result, err
	}, os.Stdout)
	printPluginLog(private.Home)
	switch {
	case err != nil:
		return err
	case failed > 0:
		return fmt.Errorf("%d of %d steps failed", failed, len(plan.Steps))
	case len(status.Warnings) > 0:
		return errors.New("the plugin loads, but with the warnings above")
	case len(plan.Steps) == 0:
		fmt.Printf("The plugin loads. To call it too, list steps in %s.\n", plugintest.FileName)
	default:
		fmt.Printf("Passed: %d of %[1]d.\n", len(plan.Steps))
	}
	return nil
}

func (t *pluginTest) startPrivate() (_ *isolated.Daemon, remove func(), err error) {
	tables := map[string]any{}
	for name, options := range t.options {
		tables[name] = map[string]any{"options": options}
	}
	settings, err := toml.Marshal(map[string]any{"plugins": tables})
	if err != nil {
		return nil, nil, err
	}
	folder, removeFolder, err := throwaway.Folder()
	if err != nil {
		return nil, nil, err
	}
	var private *isolated.Daemon
	if err = files.Write(filepath.Join(folder, "config.toml"), settings, 0o600); err == nil {
		private, err = isolated.Start(t.ctx, isolated.Options{Data: folder, Headless: !t.show})
	}
	if err != nil {
		removeFolder()
		return nil, nil, err
	}
	remove = func() { private.Close(); removeFolder() }
	if err := private.AwaitStart(); err != nil {
		remove()
		return nil, nil, err
	}
	return private, remove, nil
}

// printPluginLog shows what the plugins logged, since the private daemon's log is about to go.
func printPluginLog(home config.Home) {
	log, _ := os.ReadFile(home.LogFile()) // With no log there is nothing to show.
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, " msg=plugin:log ") || strings.Contains(line, " msg="+dispatch.EventPluginError+" ") {
			_, entry, _ := strings.Cut(line, " ")
			fmt.Fprint(os.Stderr, printable.Text(entry))
		}
	}
}
