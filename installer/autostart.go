package installer

import (
	"fmt"
	"path/filepath"
	"strings"
)

const (
	trayAutostart = "the tray's autostart"
	runKey        = `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`
	runValue      = "Pillion"
)

func (in *Installer) autostart() (path, content string) {
	if in.OS == "darwin" {
		return in.launchAgentFile(trayLabel), in.launchAgent(trayLabel, "tray")
	}
	command := desktopQuote(in.Binary) + " tray"
	if len(in.Env) > 0 {
		command = "env " + in.eachVariable(func(name, value string) string { return desktopQuote(name+"="+value) + " " }) + command
	}
	return in.settings("autostart", "pillion-tray.desktop"), fmt.Sprintf(`# Written by pillion install (%s).
[Desktop Entry]
Type=Application
Name=Pillion
Comment=Shows what Pillion is doing, and asks for your approval
Exec=%s
Icon=%s
Terminal=false
`, in.marker(), command, strings.ReplaceAll(filepath.Join(in.ExtensionDir(), "icons", "128.png"), `\`, `\\`))
}

// desktopQuote applies both layers of a desktop entry's escaping: the command line's, then the file's.
func desktopQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%").Replace(text) + `"`
}

func (in *Installer) trayCommand() string { return "conhost.exe " + in.windowless("tray") }

func (in *Installer) inRunKey() bool { return in.registryHolds(runKey, runValue, in.trayCommand()) }

// InstallTray has the tray icon start at login.
func (in *Installer) InstallTray() error {
	if in.OS != "windows" {
		path, content := in.autostart()
		return in.write(trayAutostart, path, []byte(content), 0o644)
	}
	if in.inRunKey() {
		return nil
	}
	return in.changeRegistry("create", trayAutostart, "add", runKey, "/v", runValue, "/t", "REG_SZ", "/d", in.trayCommand())
}

// RemoveTray undoes InstallTray.
func (in *Installer) RemoveTray() error {
	if in.OS == "windows" {
		if !in.asInstalled().inRunKey() {
			return nil
		}
		return in.changeRegistry("remove", trayAutostart, "delete", runKey, "/v", runValue)
	}
	if path, _ := in.autostart(); in.owns(path) {
		return in.remove(trayAutostart, path)
	}
	return nil
}
