package installer

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/installer/settings"
)

// Client is an MCP client's settings file.
type Client struct {
	Name, File string
	place      settings.Place
	// typed is true where an entry must name its transport.
	typed bool
}

// Title turns the name that a client gives when it connects into the one that its users know.
func Title(clientName string) string {
	for start, title := range map[string]string{
		"claude-ai": "Claude Desktop", "claude-code": "Claude Code", "cursor": "Cursor", "visual studio code": "VS Code", "codex": "Codex",
	} {
		if strings.HasPrefix(strings.ToLower(clientName), start) {
			return title
		}
	}
	return clientName
}

// Clients returns the MCP clients that have left a settings folder or are on the PATH.
func (s System) Clients() (found []Client) {
	usual := settings.Place{Format: settings.JSON{}, Table: "mcpServers", Name: "pillion"}
	add := func(client Client, dir, program string) {
		if exists(client.File) || exists(dir) || (program != "" && s.Has(program)) {
			found = append(found, client)
		}
	}
	for _, dir := range s.claudeDesktopDirs() {
		found = append(found, Client{"Claude Desktop", filepath.Join(dir, "claude_desktop_config.json"), usual, false})
	}
	add(Client{"Claude Code", filepath.Join(s.folder("CLAUDE_CONFIG_DIR"), ".claude.json"), usual, true}, s.folder("CLAUDE_CONFIG_DIR", ".claude"), "claude")
	cursor := filepath.Join(s.UserHome, ".cursor")
	add(Client{"Cursor", filepath.Join(cursor, "mcp.json"), usual, false}, cursor, "cursor")
	servers := settings.Place{Format: settings.JSON{}, Table: "servers", Name: "pillion"}
	add(Client{"VS Code", s.settings("Code", "User", "mcp.json"), servers, true}, s.settings("Code"), "code")
	codex, table := s.folder("CODEX_HOME", ".codex"), settings.Place{Format: settings.TOML{}, Table: "mcp_servers", Name: "pillion"}
	add(Client{"Codex", filepath.Join(codex, "config.toml"), table, false}, codex, "codex")
	return found
}

func (s System) claudeDesktopDirs() (dirs []string) {
	if dir := s.settings("Claude"); exists(dir) {
		dirs = append(dirs, dir)
	}
	if s.OS != "windows" {
		return dirs
	}
	// The MSIX package sees a private copy of the roaming folder.
	packages := filepath.Join(s.localAppData(), "Packages")
	entries, _ := os.ReadDir(packages)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "Claude_") {
			dirs = append(dirs, filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", "Claude"))
		}
	}
	return dirs
}
