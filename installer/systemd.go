package installer

import (
	"fmt"
	"strings"
)

// systemdUnit replaces the library's own, which suits system services only.
func (in *Installer) systemdUnit() string {
	program := unitQuote(in.Binary)
	// systemd refuses these in a program's path, but not in an argument.
	if strings.ContainsAny(in.Binary, `"'\$`) {
		program = `/bin/sh -c 'exec "$$0" "$$@"' ` + strings.ReplaceAll(program, "$", "$$")
	}
	environment := in.eachVariable(func(name, value string) string { return "Environment=" + unitQuote(name+"="+value) + "\n" })
	return fmt.Sprintf(`# Written by pillion install (%s).
[Unit]
Description=Pillion, which lets an AI agent ride along in your browser
StartLimitIntervalSec=30
StartLimitBurst=10

[Service]
ExecStart=%s serve
%sRestart=on-failure
RestartSec=1

[Install]
WantedBy=default.target
`, in.marker(), program, environment)
}

// unitQuote escapes braces too, which the library would read as a template's.
func unitQuote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "{", `\x7b`).Replace(text) + `"`
}
