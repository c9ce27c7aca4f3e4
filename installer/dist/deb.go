package main

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/pillion-mcp/pillion/internal/version"
)

func (r *release) debContents(binary []byte) ([]file, error) {
	contents := []file{
		{"usr/bin/pillion", binary, 0o755},
		{"usr/share/doc/pillion/README.md", r.documents[0].data, 0o644},
		{"usr/share/doc/pillion/copyright", r.documents[1].data, 0o644},
	}
	for shell, name := range map[string]string{
		"bash": "bash-completion/completions/pillion", "zsh": "zsh/vendor-completions/_pillion", "fish": "fish/vendor_completions.d/pillion.fish",
	} {
		generate := exec.Command("go", "run", command, "completion", shell)
		if r.prebuilt != "" {
			generate = exec.Command(r.prebuilt, "completion", shell)
		}
		script, err := generate.Output()
		if err != nil {
			return nil, fmt.Errorf("cannot make the %s completions: %w", shell, err)
		}
		contents = append(contents, file{"usr/share/" + name, script, 0o644})
	}
	return contents, nil
}

// deb writes the format itself, an ar archive of three members, so that any system can build it.
func deb(arch string, contents []file) ([]byte, error) {
	size := 0
	for _, f := range contents {
		size += len(f.data)
	}
	control, controlErr := tarball([]file{{"control", fmt.Appendf(nil, `Package: pillion
Version: %s
Architecture: %s
Maintainer: The Pillion project
Installed-Size: %d
Suggests: chromium | google-chrome-stable, gnome-keyring, xdg-utils
Section: web
Priority: optional
Description: %s
 An MCP server that works in the user's logged-in browser.
 Each user sets it up with "pillion install".
`, version.Version, arch, size/1024, summary), 0o644}})
	data, err := tarball(contents)
	out := []byte("!<arch>\n")
	for _, member := range []file{{"debian-binary", []byte("2.0\n"), 0o644}, {"control.tar.gz", control, 0o644}, {"data.tar.gz", data, 0o644}} {
		out = fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8o%-10d`\n%s", member.name, epoch.Unix(), 0, 0, member.mode, len(member.data), member.data)
		if len(out)%2 == 1 {
			out = append(out, '\n')
		}
	}
	return out, errors.Join(controlErr, err)
}
