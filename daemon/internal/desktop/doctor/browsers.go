package doctor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/internal/version"
	"github.com/pillion-mcp/pillion/protocol"
)

func (e *checkRun) connected() []protocol.Browser {
	if e.status == nil {
		return nil
	}
	return e.status.Browsers
}

func (e *checkRun) nativeHosts() {
	const check = "Native host"
	browsers := e.Setup.AllBrowsers()
	hostErrors := make([]error, len(browsers))
	for i, browser := range browsers {
		hostErrors[i] = e.Setup.CheckHost(browser)
	}
	unreachable := !slices.Contains(hostErrors, nil) && !e.paired()
	if len(browsers) == 0 {
		e.brokenIf(unreachable, check, "none of Chrome, Chromium, Edge, Brave and Vivaldi was found", "Open your browser once, then run `pillion install`; or run `pillion pair`.")
	}
	for i, browser := range browsers {
		if hostErrors[i] == nil {
			e.ok(check, browser.Name)
			continue
		}
		used := len(profilesWithExtension(browser.UserDataDir)) > 0 && !e.paired()
		e.brokenIf(unreachable || used, check, fmt.Sprintf("%s: %v", browser.Name, hostErrors[i]), install)
	}
	if sandboxed := e.Setup.SandboxedBrowsers(); len(sandboxed) > 0 && !e.paired() {
		e.note(check, "a Flatpak or Snap browser may not reach it: "+strings.Join(sandboxed, ", "), "For that browser, run `pillion pair`.")
	}
}

func (e *checkRun) extension() {
	const check = extensionCheck
	var profiles []browserProfile
	for _, browser := range e.Setup.AllBrowsers() {
		profiles = append(profiles, profilesWithExtension(browser.UserDataDir)...)
	}
	var names []string
	for _, browser := range e.connected() {
		names = append(names, strconv.Quote(browser.Name))
	}
	switch {
	case extension.BuildIn(e.Home.Extension()) == "" && (len(names) == 0 || e.record.Binary != ""):
		e.broken(check, "its files are missing or damaged in "+e.Home.Extension(), install)
	case len(names) > 0:
		e.ok(check, "connected in "+strings.Join(names, ", "))
		e.defaultProfile(strings.Join(names, ", "))
	case len(profiles) == 0 && e.hiddenFolder() != "":
		e.note(check, "not connected, and the system does not let Pillion look for it in "+e.hiddenFolder(),
			"Open that browser, and check on chrome://extensions that Pillion and Developer mode are on. If Pillion is not there, load it from "+e.Home.Extension())
	case len(profiles) == 0:
		e.broken(check, "no browser has loaded it", "Open chrome://extensions, switch on Developer mode, choose \"Load unpacked\" and pick "+e.Home.Extension())
	case e.status == nil:
		e.note(check, "loaded in "+profiles[0].dir+", and waiting for the daemon", "")
	case !slices.ContainsFunc(profiles, func(p browserProfile) bool { return e.Setup.InUse(filepath.Dir(p.dir)) }):
		e.note(check, "the browser is closed; the extension is loaded in "+profiles[0].dir, `Open that browser, or choose "Open browser" in the tray.`)
	default:
		e.broken(check, "not connected, though it is loaded in "+profiles[0].dir, "Open that browser, and check on chrome://extensions that Pillion is switched on. If its popup says that an administrator blocks the native host, run `pillion pair`.")
	}
	e.developerMode(profiles)
}

func (e *checkRun) defaultProfile(names string) {
	wanted := strings.TrimSpace(e.settings.Profile)
	found := slices.ContainsFunc(e.connected(), func(b protocol.Browser) bool { return strings.EqualFold(b.Name, wanted) || b.ID == wanted })
	choose := fmt.Sprintf("`profile` in %s to one of %s.", e.Home.ConfigFile(), names)
	switch {
	case wanted == "" && len(e.connected()) > 1:
		e.note("Profile", "several are connected, so a client without --profile is refused", "Set "+choose)
	case wanted != "" && !found:
		e.broken("Profile", fmt.Sprintf("the default, %q, is not connected", wanted), "Open it, or set "+choose)
	}
}

func (e *checkRun) developerMode(profiles []browserProfile) {
	const check = "Developer mode"
	if len(profiles) == 0 && e.hiddenFolder() != "" {
		e.note(check, "unknown, because the system does not let Pillion read "+e.hiddenFolder(), "Keep it on, on chrome://extensions.")
	} else if len(profiles) == 0 {
		e.note(check, "unknown until a browser has loaded the extension", "")
	}
	for _, profile := range profiles {
		const fix = "Switch on Developer mode on chrome://extensions."
		switch {
		case profile.fromStore:
			e.ok(check, "not needed in "+profile.dir)
		case profile.developerMode != nil && *profile.developerMode:
			e.ok(check, "on in "+profile.dir)
		case profile.developerMode == nil && !profile.listed:
			e.note(check, "not seen to be on in "+profile.dir+", which may not have saved its settings yet", fix)
		default:
			e.broken(check, "off in "+profile.dir+", so the browser disables the extension when it reloads", fix)
		}
	}
}

func (e *checkRun) versions() {
	const check = "Version"
	before := len(e.findings)
	if e.status != nil && (e.status.Version != version.Version || e.links.Build != extension.Build()) {
		e.broken(check, fmt.Sprintf("the daemon (%s) is not this program (%s)", e.status.Version, version.Version), "Update the daemon: run `pillion install`, or `pillion service restart`.")
		return
	}
	if e.links.Mismatch != "" {
		message, fix, _ := strings.Cut(e.links.Mismatch, ". ")
		e.broken(check, message, fix)
	}
	if build := extension.BuildIn(e.Home.Extension()); build != "" && build != extension.Build() {
		e.broken(check, "the extension's files are from another version", "Update the extension: run `pillion install`.")
	}
	for _, browser := range e.connected() {
		if browser.Build != extension.Build() {
			e.note(check, fmt.Sprintf("%q runs another build of the extension", browser.Name), "Update the extension: on chrome://extensions, load it from "+e.Home.Extension())
		}
	}
	if len(e.findings) == before {
		e.ok(check, fmt.Sprintf("%s, protocol %d, extension build %s", version.Version, protocol.Version, extension.Build()))
	}
}

// browserProfile is what a profile's files say about the extension.
type browserProfile struct {
	dir               string
	listed, fromStore bool
	developerMode     *bool
}

func profilesWithExtension(userDataDir string) (profiles []browserProfile) {
	entries, _ := readDir(userDataDir)
	for _, entry := range entries {
		dir := filepath.Join(userDataDir, entry.Name())
		// The extension's storage appears at once, and the preferences only when the browser saves them.
		if _, err := os.Stat(filepath.Join(dir, "Local Extension Settings", extension.ID)); err == nil {
			profiles = append(profiles, readProfile(dir))
		}
	}
	return profiles
}

func readProfile(dir string) browserProfile {
	var preferences struct {
		Extensions struct {
			Settings map[string]struct {
				FromWebstore bool `json:"from_webstore"`
			} `json:"settings"`
			UI struct {
				DeveloperMode *bool `json:"developer_mode"`
			} `json:"ui"`
		} `json:"extensions"`
	}
	// Windows and macOS keep these in the second file.
	for _, name := range []string{"Preferences", "Secure Preferences"} {
		raw, _ := os.ReadFile(filepath.Join(dir, name))
		_ = json.Unmarshal(raw, &preferences)
	}
	own, listed := preferences.Extensions.Settings[extension.ID]
	return browserProfile{dir, listed, own.FromWebstore, preferences.Extensions.UI.DeveloperMode}
}
