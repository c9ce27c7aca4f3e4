package installer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/extension"
	"github.com/pillion-mcp/pillion/protocol"
)

// Browser is one browser's folder of profiles.
type Browser struct {
	Name, UserDataDir string
	// registryKey is where the browser looks for native hosts on Windows.
	registryKey string
}

// Vivaldi and Brave read Chrome's key on Windows.
const chromeKey = `Google\Chrome`

var knownBrowsers = []struct {
	name, linux, darwin, windows, registryKey string
	programs                                  []string
}{
	{"Chrome", "google-chrome", "Google/Chrome", "Google/Chrome", chromeKey, []string{"google-chrome", "google-chrome-stable"}},
	{"Chrome Beta", "google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta", chromeKey, nil},
	{"Chromium", "chromium", "Chromium", "Chromium", "Chromium", []string{"chromium", "chromium-browser"}},
	{"Edge", "microsoft-edge", "Microsoft Edge", "Microsoft/Edge", `Microsoft\Edge`, []string{"microsoft-edge"}},
	{"Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", chromeKey, []string{"brave-browser"}},
	{"Vivaldi", "vivaldi", "Vivaldi", "Vivaldi", chromeKey, []string{"vivaldi"}},
}

// Browsers returns those that have a profile folder, or on Linux a program on the PATH.
func (s System) Browsers() (present []Browser) {
	for _, known := range knownBrowsers {
		dir := s.settings(known.linux)
		switch s.OS {
		case "darwin":
			dir = s.settings(known.darwin)
		case "windows":
			dir = filepath.Join(s.localAppData(), known.windows, "User Data")
		}
		if exists(dir) || (s.OS == "linux" && slices.ContainsFunc(known.programs, s.Has)) {
			present = append(present, Browser{known.name, dir, known.registryKey})
			if s.OS == "darwin" && known.name == "Brave" { // It may read Chrome's folder there.
				present = append(present, Browser{Name: known.name, UserDataDir: s.settings("Google", "Chrome")})
			}
		}
	}
	return present
}

// SandboxedBrowsers names the Flatpak and Snap browsers, which may be unable to start a native host.
func (s System) SandboxedBrowsers() (names []string) {
	for _, dir := range []string{
		".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", ".var/app/com.microsoft.Edge",
		".var/app/com.brave.Browser", ".var/app/com.vivaldi.Vivaldi", "snap/chromium", "snap/brave", "snap/vivaldi",
	} {
		if exists(filepath.Join(s.UserHome, dir)) {
			names = append(names, filepath.Base(dir))
		}
	}
	return names
}

// BrowserAt is a browser that is started with --user-data-dir.
func BrowserAt(userDataDir string) Browser {
	return Browser{Name: "the browser at " + userDataDir, UserDataDir: userDataDir, registryKey: chromeKey}
}

// AllBrowsers returns the browsers that are present and those that the user has named.
func (in *Installer) AllBrowsers() []Browser {
	browsers := in.Browsers()
	record, _ := in.Record()
	for _, dir := range record.UserDataDirs {
		if exists(dir) && !slices.ContainsFunc(browsers, func(b Browser) bool { return b.UserDataDir == dir }) {
			browsers = append(browsers, BrowserAt(dir))
		}
	}
	return browsers
}

type hostManifest struct {
	Name           string   `json:"name"`
	Description    string   `json:"description"`
	Path           string   `json:"path"`
	Type           string   `json:"type"`
	AllowedOrigins []string `json:"allowed_origins"`
}

func (in *Installer) hostManifest() []byte {
	raw, _ := json.MarshalIndent(hostManifest{
		protocol.NativeHost, "Introduces the Pillion extension to its daemon", in.Launcher(), "stdio", []string{extension.Origin + "/"},
	}, "", "  ")
	return append(raw, '\n')
}

func (in *Installer) manifestFile(browser Browser) string {
	dir := filepath.Join(browser.UserDataDir, "NativeMessagingHosts")
	if in.OS == "windows" {
		dir = in.Data
	}
	return filepath.Join(dir, protocol.NativeHost+".json")
}

func (b Browser) hostKey() string {
	return `HKCU\Software\` + b.registryKey + `\NativeMessagingHosts\` + protocol.NativeHost
}

// registered reports whether the browser's key names this home's manifest.
func (in *Installer) registered(browser Browser) bool {
	return in.registryHolds(browser.hostKey(), "", in.manifestFile(browser))
}

// ExtensionDir is the folder that the user loads in the browser.
func (in *Installer) ExtensionDir() string { return filepath.Join(in.Data, "extension") }

// ownsExtension is false if the user chose the home, and already had a folder named "extension" in it.
func (in *Installer) ownsExtension() bool {
	entries, _ := os.ReadDir(in.ExtensionDir())
	record, _ := in.Record()
	return len(entries) == 0 || record.Binary != "" || exists(filepath.Join(in.ExtensionDir(), "build.json"))
}

// WriteExtension replaces the extension's folder, unless it is current.
func (in *Installer) WriteExtension() error {
	dir := in.ExtensionDir()
	if extension.BuildIn(dir) == extension.Build() {
		return nil
	}
	if !in.ownsExtension() {
		return fmt.Errorf("%s holds files that Pillion did not write; move it away, or set PILLION_HOME to a folder of its own", dir)
	}
	return in.change(verbFor(dir), "the extension", dir, func() error { return extension.Write(dir) })
}

// InstallHost writes the extension, and the native host for the browser at userDataDir or,
// without one, for every browser that is present.
func (in *Installer) InstallHost(userDataDir string) error {
	if strings.ContainsAny(in.Binary+in.Data, "\r\n") {
		return errors.New("a folder's name holds a line break, which service and launcher files cannot; rename it")
	}
	if err := in.checkNotPackaged(); err != nil {
		return err
	}
	browsers := in.AllBrowsers()
	if userDataDir != "" {
		if rest, ok := strings.CutPrefix(userDataDir, "~/"); ok { // A shell does not expand ~ after "--flag=".
			userDataDir = filepath.Join(in.UserHome, rest)
		}
		if info, err := os.Stat(userDataDir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a folder; name the one that the browser's --user-data-dir names", userDataDir)
		}
		userDataDir, _ = filepath.Abs(userDataDir)
		browsers = []Browser{BrowserAt(userDataDir)}
	}
	if err := in.WriteExtension(); err != nil {
		return err
	}
	err := in.updateRecord(func(record *Record) {
		if userDataDir != "" && !slices.Contains(record.UserDataDirs, userDataDir) {
			record.UserDataDirs = append(record.UserDataDirs, userDataDir)
		}
	})
	if err != nil {
		return err
	}
	err = in.write("the launcher", in.Launcher(), in.launcherScript(), 0o700)
	for _, browser := range browsers {
		err = errors.Join(err, in.register(browser))
	}
	return err
}

func (in *Installer) register(browser Browser) error {
	what, manifest := "the native host for "+browser.Name, in.manifestFile(browser)
	if err := in.write(what, manifest, in.hostManifest(), 0o644); err != nil || in.OS != "windows" || in.registered(browser) {
		return err
	}
	return in.changeRegistry("create", what, "add", browser.hostKey(), "/ve", "/t", "REG_SZ", "/d", manifest)
}

// CheckHost says why a browser cannot start this home's native host.
func (in *Installer) CheckHost(browser Browser) error {
	path := in.manifestFile(browser)
	installed := in.asInstalled()
	switch {
	case !exists(path) || (in.OS == "windows" && !in.registered(browser)):
		return errors.New("it is not registered")
	case !hasContent(path, in.hostManifest(), 0o644):
		return fmt.Errorf("%s is damaged, or belongs to another Pillion home", path)
	case !hasContent(in.Launcher(), installed.launcherScript(), 0o700):
		return fmt.Errorf("%s is missing, altered or not executable", in.Launcher())
	case !exists(installed.Binary):
		return fmt.Errorf("it starts %s, which is gone", installed.Binary)
	}
	return nil
}

// RemoveHost undoes InstallHost. It leaves a manifest that belongs to another home.
func (in *Installer) RemoveHost() (err error) {
	browsers := in.AllBrowsers()
	for _, browser := range browsers {
		if in.OS == "windows" && in.registered(browser) {
			err = errors.Join(err, in.changeRegistry("remove", "the native host for "+browser.Name, "delete", browser.hostKey()))
		}
	}
	for _, browser := range browsers {
		var manifest hostManifest
		raw, _ := os.ReadFile(in.manifestFile(browser))
		if json.Unmarshal(raw, &manifest) == nil && manifest.Path == in.Launcher() {
			err = errors.Join(err, in.remove("the native host for "+browser.Name, in.manifestFile(browser)))
		}
	}
	if err = errors.Join(err, in.remove("the launcher", in.Launcher())); in.ownsExtension() {
		err = errors.Join(err, in.remove("the extension", in.ExtensionDir()))
	}
	return err
}
