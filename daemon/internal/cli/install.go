package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/printable"
	"github.com/pillion-mcp/pillion/internal/version"
)

// installation is one run of `pillion install`.
type installation struct {
	userDataDir                  string
	noService, noClients, dryRun bool

	home   config.Home
	setup  *installer.Installer
	client *control.Client
	out    io.Writer
}

func installCommand() *cobra.Command {
	var in installation
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Set up the extension, the service, the tray and your MCP clients",
		Long: "Sets Pillion up for this user, with no admin rights, and lists what it changed.\n" +
			"Run it again after an upgrade, or to repair an install.",
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, _ []string, home config.Home) (err error) {
			in.home, in.client, in.out = home, control.NewClient(home), cmd.OutOrStdout()
			if in.setup, err = newInstaller(home); err != nil {
				return err
			}
			in.setup.DryRun = in.dryRun
			return in.run(cmd.Context())
		}),
	}
	cmd.Flags().StringVar(&in.userDataDir, "user-data-dir", "", "register with the browser that uses this `folder`, and no other")
	cmd.Flags().BoolVar(&in.noService, "no-service", false, "do not start the daemon and the tray at login")
	cmd.Flags().BoolVar(&in.noClients, "no-clients", false, "leave the MCP clients' settings alone")
	cmd.Flags().BoolVar(&in.dryRun, "dry-run", false, "list the changes, and make none")
	_ = cmd.MarkFlagDirname("user-data-dir")
	return cmd
}

// run goes on past a step that fails, so one bad file does not cost the rest of the install.
func (in *installation) run(ctx context.Context) error {
	if strings.Contains(in.setup.Binary, string(filepath.Separator)+"go-build") {
		return errors.New("`go run` makes a temporary program, and the install would point at it; use `go install ./daemon/cmd/pillion`, then `pillion install`")
	}
	err := in.setup.InstallHost(in.userDataDir)
	if err != nil && (in.dryRun || extension.BuildIn(in.home.Extension()) == "") {
		return err
	}
	var notes []string
	if os.Getenv("SUDO_USER") != "" && os.Geteuid() == 0 {
		notes = append(notes, "Warning: under sudo this installs for root. Run `sudo pillion uninstall`, then `pillion install` as yourself.")
	}
	if in.userDataDir == "" && len(in.setup.AllBrowsers()) == 0 {
		notes = append(notes, "No browser was found. Open yours once and run this again, or use `pillion pair`.")
	}
	if !in.noService {
		failure := in.setup.InstallService()
		if errors.Is(failure, installer.ErrNoServiceManager) {
			failure, notes = nil, append(notes, "There is no service manager for this user, so clients start the daemon on demand.")
		}
		if err = errors.Join(err, failure); tray.Supported {
			err = errors.Join(err, in.setup.InstallTray())
		}
	}
	if !in.noClients {
		before := len(in.setup.Changes)
		err = errors.Join(err, in.setup.InstallClients())
		if len(in.setup.Clients()) == 0 {
			notes = append(notes, fmt.Sprintf("No MCP client was found. Have yours run: %s mcp", in.setup.Binary))
		} else if len(in.setup.Changes) > before && !in.dryRun {
			notes = append(notes, "Quit those clients completely and open them again, so that they find Pillion.")
		}
	}
	printChanges(in.out, in.setup, notes...)
	if in.dryRun {
		return err
	}
	return errors.Join(err, in.finish(ctx))
}

func printChanges(out io.Writer, setup *installer.Installer, notes ...string) {
	for _, change := range setup.Changes {
		verb := strings.ToUpper(change.Verb[:1]) + change.Verb[1:] + "d"
		if setup.DryRun {
			verb = "Would " + change.Verb
		}
		fmt.Fprintln(out, printable.Line(fmt.Sprintf("%s %s: %s", verb, change.What, change.Where)))
	}
	if len(setup.Changes) == 0 {
		fmt.Fprintln(out, "Nothing to change.")
	}
	for _, note := range notes {
		fmt.Fprintln(out, printable.Line(note))
	}
}

// finish gets this version of the daemon running, and leads the user through loading the extension.
func (in *installation) finish(ctx context.Context) error {
	managed := !in.noService && in.setup.HasService()
	wasRunning := in.client.Running(ctx)
	if wasRunning && (in.daemonIsOutdated(ctx) || (managed && !in.setup.ServiceRuns())) {
		if err := stopDaemon(ctx, in.home); err != nil {
			return err
		}
		fmt.Fprintln(in.out, "Restarting the daemon.")
	}
	if managed || wasRunning || interactive() {
		if err := ensureDaemon(ctx, in.home, in.client); err != nil {
			return err
		}
	}
	if !in.noService && interactive() {
		launchTray(in.setup)
	}
	in.guide(ctx)
	return nil
}

func (in *installation) daemonIsOutdated(ctx context.Context) bool {
	status, _ := control.GetStatus.Call(ctx, in.client, control.None{})
	links, _ := control.GetLinks.Call(ctx, in.client, control.None{})
	return status.Version != version.Version || links.Build != extension.Build()
}

func (in *installation) guide(ctx context.Context) {
	// An extension that is loaded already needs a moment to find a new daemon.
	glance, patience := 100*time.Millisecond, 10*time.Minute
	if _, err := os.Stat(in.home.Path("profiles.json")); err == nil {
		glance = 2 * time.Second
	}
	if in.awaitBrowser(ctx, glance) {
		return
	}
	fmt.Fprintf(in.out, `
One step is left, unless you have done it before. In your browser:
  1. Open chrome://extensions
  2. Switch on Developer mode, and leave it on.
  3. Choose "Load unpacked" and pick this folder:
     %s
`, printable.Line(in.home.Extension()))
	if len(in.setup.SandboxedBrowsers()) > 0 {
		fmt.Fprintln(in.out, "For a Flatpak or Snap browser, run `pillion pair` afterwards.")
	}
	if interactive() {
		fmt.Fprintln(in.out, "\nWaiting for the extension to connect. Ctrl+C stops waiting; the rest is done.")
		if in.awaitBrowser(ctx, patience) {
			return
		}
	}
	fmt.Fprintln(in.out, "Then `pillion doctor` confirms that it all works.")
}

func (in *installation) awaitBrowser(ctx context.Context, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var status control.Status
	for len(status.Browsers) == 0 {
		var err error
		if status, err = control.Watch.Call(ctx, in.client, status.Revision); err != nil {
			return false
		}
	}
	fmt.Fprintf(in.out, "The extension is connected, in the profile %q. Pillion is ready.\n", status.Browsers[0].Name)
	return true
}

// prepareBrowser writes the extension, and the native host of the browser that runs in userDataDir.
func prepareBrowser(home config.Home, userDataDir string) error {
	setup, err := newInstaller(home)
	if err != nil {
		return err
	}
	return setup.InstallHost(userDataDir)
}

func writeExtension(home config.Home) error {
	return (&installer.Installer{Data: home.Data}).WriteExtension()
}

func newInstaller(home config.Home) (*installer.Installer, error) {
	binary, err := stablePath()
	setup := &installer.Installer{System: installer.ThisSystem(), Binary: binary, Data: home.Data, Env: map[string]string{}}
	if home.Explicit {
		setup.Env["PILLION_HOME"] = home.Data
		return setup, err
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if dir := os.Getenv(name); filepath.IsAbs(dir) && setup.OS == "linux" {
			setup.Env[name] = dir
		}
	}
	return setup, err
}

// stablePath prefers the program's name on the PATH, often a link that a package manager keeps
// across upgrades, to the file that it leads to.
func stablePath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if named, err := exec.LookPath("pillion"); err == nil {
		a, _ := os.Stat(named)
		b, _ := os.Stat(self)
		if os.SameFile(a, b) {
			return named, nil
		}
	}
	return self, nil
}
