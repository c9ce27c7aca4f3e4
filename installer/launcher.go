package installer

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Launcher is the script that starts the binary in this home. A native host manifest has no place
// for arguments or variables.
func (in *Installer) Launcher() string {
	if in.OS == "windows" {
		return filepath.Join(in.Data, "launch.bat")
	}
	return filepath.Join(in.Data, "launch.sh")
}

func (in *Installer) launcherScript() []byte {
	if in.OS == "windows" {
		// Paths are written in UTF-8, and chcp would consume the browser's first message if it could read stdin.
		script := "@echo off\r\nchcp 65001 <nul >nul\r\n" + in.eachVariable(func(name, value string) string {
			return fmt.Sprintf("set \"%s=%s\"\r\n", name, doublePercent(value))
		})
		return fmt.Appendf(nil, "%s\"%s\" %%*\r\n", script, doublePercent(in.Binary))
	}
	script := "#!/bin/sh\n# Written by pillion install.\n" + in.eachVariable(func(name, value string) string {
		return fmt.Sprintf("export %s=%s\n", name, shellQuote(value))
	})
	return fmt.Appendf(nil, "%sexec %s \"$@\"\n", script, shellQuote(in.Binary))
}

// eachVariable joins one piece of text for each variable of Env, in a stable order.
func (in *Installer) eachVariable(format func(name, value string) string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		text.WriteString(format(name, in.Env[name]))
	}
	return text.String()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func doublePercent(text string) string { return strings.ReplaceAll(text, "%", "%%") }
