package installer

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/internal/files"
)

//go:embed skill/pillion/SKILL.md
var skillSource string

const skillStamp = "\n<!-- Written by pillion install, which leaves an edited copy alone. "

// skillText is the skill with this install's command, since the program may not be on the agent's PATH.
func (in *Installer) skillText() string {
	program := in.Binary
	if len(in.Env) > 0 {
		program = in.Launcher()
	}
	if in.OS == "windows" {
		program = `"` + program + `"`
	} else {
		program = shellQuote(program)
	}
	return stamped(fmt.Sprintf("%s\n## On this computer\n\nRun this in the place of `pillion`:\n\n    %s\n", withLF(skillSource), program), in.marker())
}

// stamped adds a checksum, by which any later version can tell a file that it may replace.
func stamped(body, marker string) string {
	return fmt.Sprintf("%s%s%s %.8x -->\n", body, skillStamp, marker, sha256.Sum256([]byte(body)))
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// skillWriter returns the marker of the home whose install wrote a skill, or "" if the user wrote, edited or linked it.
func skillWriter(path string) string {
	if target, _ := os.Readlink(path); target != "" {
		return ""
	}
	raw, _ := files.ReadText(path)
	text := withLF(string(raw))
	body, stamp, _ := strings.Cut(text, skillStamp)
	if marker, _, _ := strings.Cut(stamp, " "); text == stamped(body, marker) {
		return marker
	}
	return ""
}

func (c Client) skillFile() string { return filepath.Join(c.skills, "pillion", "SKILL.md") }

func (in *Installer) installSkills() (err error) {
	for _, client := range in.Clients() {
		if client.skills == "" {
			continue
		}
		// A folder of that name without our file is the user's own skill, or a link to one.
		_, missing := os.Lstat(filepath.Dir(client.skillFile()))
		if errors.Is(missing, fs.ErrNotExist) || skillWriter(client.skillFile()) != "" {
			err = errors.Join(err, in.write("the skill", client.skillFile(), []byte(in.skillText()), 0o644))
		}
	}
	return err
}

// removeSkills also looks where a client that is gone would have read them.
func (in *Installer) removeSkills() (err error) {
	for _, client := range in.knownClients() {
		if path := client.skillFile(); client.skills != "" && skillWriter(path) == in.marker() {
			if err = errors.Join(err, in.remove("the skill", path)); !in.DryRun {
				_ = os.Remove(filepath.Dir(path)) // It stays if the user has put something in it.
			}
		}
	}
	return err
}
