package main

import (
	"encoding/json"
	"strings"

	"github.com/pillion-mcp/pillion/internal/icon"
	"github.com/pillion-mcp/pillion/internal/version"
)

// bundle is the content of a Claude Desktop bundle. Its manifest cannot choose by processor, so each target has its own.
func bundle(system string, program file) []file {
	type object = map[string]any
	program.name = "server/" + program.name
	command, args := "${__dirname}/"+program.name, []string{"mcp"}
	if system != "windows" {
		// Claude Desktop may unpack the program without its permission to run.
		command, args = "/bin/sh", []string{"-c", `[ -x "$0" ] || /bin/chmod u+x "$0"; exec "$0" mcp`, command}
	}
	manifest := object{
		"manifest_version": "0.3",
		"name":             "pillion",
		"display_name":     "Pillion",
		"version":          version.Version,
		"description":      summary + ".",
		"long_description": "Pillion also needs its browser extension. Ask Claude to open a page, and it names the folder to load on chrome://extensions.",
		"author":           object{"name": "The Pillion project"},
		"license":          "MIT",
		"icon":             "icon.png",
		"tools_generated":  true,
		"compatibility":    object{"platforms": []string{strings.Replace(system, "windows", "win32", 1)}},
		"server": object{
			"type":        "binary",
			"entry_point": program.name,
			"mcp_config":  object{"command": command, "args": args, "env": object{"PILLION_BUNDLE": "1"}},
		},
	}
	return []file{{"manifest.json", indented(manifest), 0o644}, {"icon.png", icon.PNG(512, icon.Plain), 0o644}, program}
}

func indented(value map[string]any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ") // It holds only JSON's own types.
	return text
}
