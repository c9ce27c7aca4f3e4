package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// readDir is replaced in tests, which may run as root.
var readDir = os.ReadDir

// policies reports what a managed browser has refused. Asking it is the only sure way: policies may come from the cloud.
func (e *checkRun) policies() {
	for _, browser := range e.connected() {
		if browser.DebuggerForbidden != "" {
			e.broken("Policy",
				fmt.Sprintf("%q forbids the debugger (%.200q), so input is synthetic, and there are no screenshots, drags or held requests", browser.Name, browser.DebuggerForbidden),
				"See chrome://policy. Ask your administrator to exempt Pillion from runtime_blocked_hosts, DisableScreenshots and data-loss rules, or use a profile that is not managed.")
		}
	}
}

// hiddenFolder returns a browser's folder that this program may not list, or "". macOS can protect them from other programs.
func (e *checkRun) hiddenFolder() string {
	for _, browser := range e.Setup.AllBrowsers() {
		if _, err := readDir(browser.UserDataDir); errors.Is(err, fs.ErrPermission) {
			return browser.UserDataDir
		}
	}
	return ""
}
