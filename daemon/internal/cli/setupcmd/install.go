package setupcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pillion-mcp/pillion/daemon/internal/cli/command"
	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/daemonctl"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/doctor"
	"github.com/pillion-mcp/pillion/daemon/internal/desktop/tray"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/control"
	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/detach"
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
}

func installCommand() *cobra.Command {
	var in installation
	cmd := command.New("install", "Set up the extension, the service, the tray and your MCP clients", cobra.NoArgs, func(c *command.Context) error {
		in.home, in.client, in.setup = c.Home, c.Daemon, daemonctl.Installer(c.Home)
		in.setup.DryRun = in.dryRun
		return in.run(c)
	})
	cmd.Long = "Sets Pillion up for this user, with no admin rights, and lists what it changed.\n" +
		"Run it again after an upgrade, or to repair an install."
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
	if err != nil && (in.dryRun || errors.Is(err, installer.ErrPackaged) || extension.BuildIn(in.home.Extension()) == "") {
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
		more, failure := in.installClients(ctx)
		notes, err = append(notes, more...), errors.Join(err, failure)
	}
	printChanges(in.setup, notes...)
	if in.dryRun {
		return err
	}
	return errors.Join(err, in.finish(ctx))
}

func (in *installation) installClients(ctx context.Context) (notes []string, err error) {
	clients := in.setup.Clients()
	if len(clients) == 0 {
		return []string{fmt.Sprintf("No MCP client was found. Install one and run this again, or have yours run: %s mcp", in.setup.Binary)}, nil
	}
	const running = "Claude Desktop is running, and may overwrite the entry. Quit it completely, from its tray or menu bar icon, then "
	if !in.dryRun && command.Interactive() && slices.ContainsFunc(clients, in.setup.MayLoseItsEntry) {
		fmt.Print(running + "press Enter. ")
		if command.ReadLine(ctx); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if slices.ContainsFunc(clients, in.setup.MayLoseItsEntry) {
		notes = append(notes, running+"run `pillion install` again.")
	}
	before := len(in.setup.Changes)
	if err = in.setup.InstallClients(); len(in.setup.Changes) == before || in.dryRun {
		return notes, err
	}
	notes = append(notes, "Quit those clients completely and open them again, so that they find Pillion.")
	if settings, failure := config.Load(in.home); failure == nil {
		if risk, fix := doctor.ShellApprovals(in.home, settings, clients); risk != "" {
			notes = append(notes, "Note: "+risk+". "+fix)
		}
	}
	return notes, err
}

func printChanges(setup *installer.Installer, notes ...string) {
	for _, change := range setup.Changes {
		verb := strings.ToUpper(change.Verb[:1]) + change.Verb[1:] + "d"
		if setup.DryRun {
			verb = "Would " + change.Verb
		}
		command.PrintLine("%s %s: %s", verb, change.What, change.Where)
	}
	if len(setup.Changes) == 0 {
		fmt.Println("Nothing to change.")
	}
	for _, note := range notes {
		fmt.Println(printable.Line(note))
	}
}

// finish gets this version of the daemon running, and leads the user through loading the extension.
func (in *installation) finish(ctx context.Context) error {
	managed := !in.noService && in.setup.HasService()
	wasRunning := in.client.Running(ctx)
	if wasRunning && (in.daemonIsOutdated(ctx) || (managed && !in.setup.ServiceRuns())) {
		if err := daemonctl.Stop(ctx, in.home); err != nil {
			return err
		}
		fmt.Println("Restarting the daemon.")
	}
	if managed || wasRunning || command.Interactive() {
		if err := daemonctl.Start(ctx, in.home); err != nil {
			return err
		}
	}
	if !in.noService && command.Interactive() {
		// Show the tray now, and not only from the next login. Where there is no tray, the process ends at once.
		_, _ = detach.Start(exec.Command(in.setup.Binary, "tray"))
	}
	in.explainLoadingTheExtension(ctx)
	return nil
}

func (in *installation) daemonIsOutdated(ctx context.Context) bool {
	status, _ := control.GetStatus.Call(ctx, in.client, control.None{})
	links, _ := control.GetLinks.Call(ctx, in.client, control.None{})
	return status.Version != version.Version || links.Build != extension.Build()
}

func (in *installation) explainLoadingTheExtension(ctx context.Context) {
	// An extension that is loaded already needs a moment to find a new daemon.
	reconnectTime := 100 * time.Millisecond
	_, err := os.Stat(in.home.Path("profiles.json"))
	loadedBefore := err == nil
	if loadedBefore {
		reconnectTime = 2 * time.Second
	}
	if in.awaitBrowser(ctx, reconnectTime) {
		return
	}
	open := "Open chrome://extensions"
	helps := command.Interactive() && !loadedBefore
	if helps && in.userDataDir == "" {
		if browser := in.setup.OpenExtensionsPage(); browser != "" {
			open = "Go to chrome://extensions, which has just opened in " + browser + "."
		}
	}
	fmt.Printf(`
One step is left, unless you have done it before. In your browser:
  1. %s
  2. Switch on Developer mode, and leave it on.
  3. Choose "Load unpacked" and pick this folder:
     %s
`, open, printable.Line(in.home.Extension()))
	if helps && copyToClipboard(ctx, in.home.Extension()) {
		fmt.Println("     That path is on your clipboard.")
	}
	fmt.Printf("     The folder picker may hide it. %s, and paste the path.\n", pathShortcut())
	if len(in.setup.SandboxedBrowsers()) > 0 {
		fmt.Println("For a Flatpak or Snap browser, run `pillion pair` afterwards.")
	}
	if command.Interactive() {
		fmt.Println("\nWaiting for the extension to connect. Ctrl+C stops waiting; the rest is done.")
		if in.awaitBrowser(ctx, 10*time.Minute) {
			return
		}
	}
	fmt.Println("Then `pillion doctor` confirms that it all works.")
}

func (in *installation) awaitBrowser(ctx context.Context, timeout time.Duration) bool {
	browser, err := in.client.AwaitBrowser(ctx, timeout)
	if err == nil {
		verdict := "Pillion is ready."
		if !doctor.HasClient(in.home, in.setup) {
			verdict = "No MCP client is set up to use it yet."
		}
		fmt.Printf("The extension is connected, in the profile %q. %s\n", browser.Name, verdict)
	}
	return err == nil
}
