package installer

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
)

const (
	daemonLabel = "dev.pillion.daemon"
	trayLabel   = "dev.pillion.tray"
)

func (in *Installer) launchAgentFile(label string) string {
	return filepath.Join(in.UserHome, "Library", "LaunchAgents", label+".plist")
}

// launchAgent runs a command at login. It has no KeepAlive, with which launchd would restart a program
// that cannot start every ten seconds, for ever.
func (in *Installer) launchAgent(label string, command ...string) string {
	environment := in.eachVariable(func(name, value string) string {
		return fmt.Sprintf("<key>%s</key><string>%s</string>", name, xmlText(value))
	})
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by pillion install (%s). -->
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key><array><string>%s</string><string>%s</string></array>
	<key>EnvironmentVariables</key><dict>%s</dict>
	<key>RunAtLoad</key><true/>
	<key>ProcessType</key><string>Interactive</string>
	<key>StandardErrorPath</key><string>%s</string>
</dict>
</plist>
`, in.marker(), label, xmlText(in.Binary), strings.Join(command, "</string><string>"), environment, xmlText(filepath.Join(in.Data, "logs", "stderr.log")))
}

// xmlText escapes braces too, which the service library would read as a template's.
func xmlText(text string) string { return strings.ReplaceAll(html.EscapeString(text), "{", "&#123;") }
