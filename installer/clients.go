package installer

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/installer/settings"
	"github.com/pillion-mcp/pillion/internal/files"
)

const claudeDesktop = "Claude Desktop"

// Client is an MCP client's settings file.
type Client struct {
	Name, File string
	place      settings.Place
	// transport is the "type" that an entry must name, if any.
	transport string
	// skills is the folder that the client reads skills from, if it does.
	skills string
}

// HasShell reports whether the client's agent can run commands, and so `pillion approve`.
func (c Client) HasShell() bool { return c.Name != claudeDesktop }

// Title turns the name that a client gives when it connects into the one that its users know.
func Title(clientName string) string {
	for start, title := range map[string]string{
		"claude-ai": claudeDesktop, "claude-code": "Claude Code", "cursor": "Cursor", "visual studio code": "VS Code", "codex": "Codex",
		"gemini-cli": "Gemini CLI", "opencode": "opencode", "windsurf": "Windsurf",
	} {
		if strings.HasPrefix(strings.ToLower(clientName), start) {
			return title
		}
	}
	return clientName
}

// knownClient is a client with the signs that it is installed.
type knownClient struct {
	Client
	dir, program string
}

func (s System) knownClients() (known []knownClient) {
	inJSON := func(table string) settings.Place {
		return settings.Place{Format: settings.JSON{}, Table: table, Name: "pillion"}
	}
	usual, inTOML := inJSON("mcpServers"), settings.Place{Format: settings.TOML{}, Table: "mcp_servers", Name: "pillion"}
	join := filepath.Join
	var (
		sharedSkills = join(s.UserHome, ".agents", "skills")
		claude       = s.folder("CLAUDE_CONFIG_DIR", ".claude")
		cursor       = join(s.UserHome, ".cursor")
		codex        = s.folder("CODEX_HOME", ".codex")
		geminiHome   = s.folder("GEMINI_CLI_HOME")
		gemini       = join(geminiHome, ".gemini")
		opencode     = join(s.folder("XDG_CONFIG_HOME", ".config"), "opencode") // On every system.
		windsurf     = join(s.UserHome, ".codeium", "windsurf")
	)
	for _, app := range s.claudeDesktopFolders() {
		known = append(known, knownClient{Client{claudeDesktop, join(app.settings, "claude_desktop_config.json"), usual, "", ""}, app.sign, ""})
	}
	return append(known, []knownClient{
		{Client{"Claude Code", join(s.folder("CLAUDE_CONFIG_DIR"), ".claude.json"), usual, "stdio", join(claude, "skills")}, claude, "claude"},
		{Client{"Cursor", join(cursor, "mcp.json"), usual, "", sharedSkills}, cursor, "cursor"},
		{Client{"VS Code", s.settings("Code", "User", "mcp.json"), inJSON("servers"), "stdio", ""}, s.settings("Code"), "code"},
		{Client{"Codex", join(codex, "config.toml"), inTOML, "", sharedSkills}, codex, "codex"},
		{Client{"Gemini CLI", join(gemini, "settings.json"), usual, "", join(geminiHome, ".agents", "skills")}, gemini, "gemini"},
		{Client{"opencode", opencodeFile(opencode), inJSON("mcp"), opencodeTransport, sharedSkills}, opencode, "opencode"},
		{Client{"Windsurf", join(windsurf, "mcp_config.json"), usual, "", join(windsurf, "skills")}, windsurf, "windsurf"},
	}...)
}

// Clients returns the MCP clients that have left a settings folder or are on the PATH.
func (s System) Clients() (found []Client) {
	for _, known := range s.knownClients() {
		if exists(known.File) || exists(known.dir) || (known.program != "" && s.Has(known.program)) {
			found = append(found, known.Client)
		}
	}
	return found
}

// opencodeFile picks one of the files that opencode merges: the one that names Pillion, or else the one that wins.
func opencodeFile(dir string) string {
	chosen := filepath.Join(dir, "opencode.json")
	for _, name := range []string{"opencode.json", "opencode.jsonc"} {
		path := filepath.Join(dir, name)
		if text, err := files.ReadText(path); bytes.Contains(text, []byte(`"pillion"`)) {
			return path
		} else if err == nil {
			chosen = path
		}
	}
	return chosen
}

// appFolder is where an edition of Claude Desktop keeps its settings, and the folder that shows it is installed.
type appFolder struct{ settings, sign string }

// claudeDesktopFolders includes Claude-3p, which the app uses when another provider serves its models.
func (s System) claudeDesktopFolders() (folders []appFolder) {
	dirs := []string{s.settings("Claude"), s.settings("Claude-3p")}
	if s.OS == "windows" {
		dirs = append(dirs, filepath.Join(s.localAppData(), "Claude-3p"))
		// The MSIX package sees a private copy of these folders.
		packages := filepath.Join(s.localAppData(), "Packages")
		entries, _ := os.ReadDir(packages)
		for _, entry := range slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), "Claude_") }) {
			app := filepath.Join(packages, entry.Name())
			cache := filepath.Join(app, "LocalCache")
			folders = append(folders, appFolder{filepath.Join(cache, "Roaming", "Claude"), app})
			dirs = append(dirs, filepath.Join(cache, "Roaming", "Claude-3p"), filepath.Join(cache, "Local", "Claude-3p"))
		}
	}
	for _, dir := range dirs {
		folders = append(folders, appFolder{dir, dir})
	}
	return folders
}
