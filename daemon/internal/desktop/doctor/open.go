package doctor

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pillion-mcp/pillion/installer"
	"github.com/pillion-mcp/pillion/internal/detach"
	"github.com/pillion-mcp/pillion/protocol"
)

const extensionCheck = "Extension"

// HasBrowser reports whether the checks found a browser connected.
func HasBrowser(findings []protocol.Finding) bool {
	return slices.ContainsFunc(findings, func(f protocol.Finding) bool { return f.Check == extensionCheck && f.Health == protocol.HealthOK })
}

// OpenBrowser starts the first browser profile that has the extension.
func OpenBrowser(setup *installer.Installer) error {
	for _, browser := range setup.AllBrowsers() {
		if profiles := profilesWithExtension(browser.UserDataDir); len(profiles) > 0 {
			line, err := setup.BrowserCommand(browser, filepath.Base(profiles[0].dir))
			if err == nil {
				_, err = detach.Start(exec.Command(line[0], line[1:]...))
			}
			return err
		}
	}
	return errors.New("no browser has loaded the extension; see `pillion doctor`")
}
