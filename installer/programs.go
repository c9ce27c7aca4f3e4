package installer

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// InUse reports whether a browser, or an app built on Chromium, is running on its user data folder.
func (s System) InUse(userDataDir string) bool {
	if s.OS == "windows" { // The system deletes this file when its owner ends.
		return exists(filepath.Join(userDataDir, "lockfile"))
	}
	// The link reads HOST-PID, and outlasts a browser that was killed.
	owner, _ := os.Readlink(filepath.Join(userDataDir, "SingletonLock"))
	pid, err := strconv.Atoi(owner[strings.LastIndex(owner, "-")+1:])
	if err != nil {
		return false
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return process.Signal(syscall.Signal(0)) == nil
}

// browserApps has each browser's name among the applications of macOS, and among the App Paths of Windows.
var browserApps = map[string]struct{ darwin, windows string }{
	"Chrome": {"Google Chrome", "chrome"}, "Chrome Beta": {"Google Chrome Beta", ""}, "Chromium": {"Chromium", ""},
	"Edge": {"Microsoft Edge", "msedge"}, "Brave": {"Brave Browser", "brave"}, "Vivaldi": {"Vivaldi", "vivaldi"},
}

// BrowserCommand returns the command line that opens a browser on one of its profile folders, such as "Default".
func (s System) BrowserCommand(browser Browser, profile string) ([]string, error) {
	flag, app := "--profile-directory="+profile, browserApps[browser.Name]
	switch {
	case s.OS == "darwin" && app.darwin != "":
		return []string{"open", "-a", app.darwin, "--args", flag}, nil
	case s.OS == "windows" && app.windows != "" && !strings.ContainsAny(profile, `&|<>^%"`):
		return []string{"cmd", "/c", "start", app.windows, flag}, nil
	}
	for _, known := range knownBrowsers {
		if at := slices.IndexFunc(known.programs, s.Has); known.name == browser.Name && at >= 0 {
			return []string{known.programs[at], flag}, nil
		}
	}
	return nil, errors.New("open " + browser.Name + " yourself, since its program was not found")
}

// OpenExtensionsPage reports the browser that it opened the page in, or "". That works only on macOS, because
// browsers ignore a chrome:// address on their command line. It prefers a browser that is running.
func (s System) OpenExtensionsPage() string {
	browsers := s.Browsers()
	if s.OS != "darwin" || len(browsers) == 0 {
		return ""
	}
	name := browsers[max(0, slices.IndexFunc(browsers, func(b Browser) bool { return s.InUse(b.UserDataDir) }))].Name
	if _, err := s.Run("open", "-a", browserApps[name].darwin, "chrome://extensions"); err != nil {
		return ""
	}
	return name
}
