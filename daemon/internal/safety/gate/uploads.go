package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/protocol"
)

// Upload resolves a path that a caller wants to send to a page, or refuses it. A relative path is
// looked for in each upload folder. A refusal does not tell whether a file outside them exists.
func (g *Gate) Upload(path string) (string, error) {
	folders := g.Settings().Policy.UploadDirs
	missing := false
	for _, candidate := range candidates(path, folders) {
		resolved, exists := resolve(candidate)
		if !inAny(resolved, folders...) {
			continue
		}
		if !exists {
			missing = true
			continue
		}
		if g.ownFile(resolved, folders) {
			return "", protocol.Errorf(protocol.CodeRefused, "Refused: %s is one of Pillion's own files, which are never uploaded, whatever policy.upload_dirs says.", quote(path))
		}
		if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
			return "", protocol.Errorf(protocol.CodeBadArgument, "%s is not an ordinary file. Name each file to upload.", quote(path))
		}
		return resolved, nil
	}
	if missing {
		return "", protocol.Errorf(protocol.CodeNotFound, "There is no file %s in policy.upload_dirs %q. Check its name.", quote(path), folders)
	}
	return "", protocol.Errorf(protocol.CodeRefused,
		"Refused: %s, with links resolved, is outside policy.upload_dirs %q. Ask the user to copy the file there, or to add its folder in config.toml.", quote(path), folders)
}

func candidates(path string, folders []string) (all []string) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		// Merely looking at a Windows share would send it the user's credentials.
		volume := filepath.VolumeName(path)
		if len(volume) > len("C:") && !slices.ContainsFunc(folders, func(f string) bool { return strings.EqualFold(filepath.VolumeName(f), volume) }) {
			return nil
		}
		return []string{filepath.Clean(path)}
	}
	for _, folder := range folders {
		all = append(all, filepath.Join(folder, path))
	}
	return all
}

// resolve follows the links in a path, as far as it exists. A link to nothing resolves to "".
func resolve(path string) (resolved string, exists bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, true
	}
	if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
		return "", false
	}
	parent, _ := resolve(filepath.Dir(path))
	if parent == "" {
		return "", false
	}
	return filepath.Join(parent, filepath.Base(path)), false
}

func inAny(path string, folders ...string) bool {
	return path != "" && slices.ContainsFunc(folders, func(folder string) bool {
		folder, _ = resolve(folder)
		relative, err := filepath.Rel(folder, path)
		return folder != "" && err == nil && filepath.IsLocal(relative)
	})
}

// ownFile reports a file of Pillion's that is in reach only because an upload folder holds the whole home.
func (g *Gate) ownFile(path string, folders []string) bool {
	homes := []string{g.Home.Data, g.Home.Settings}
	return inAny(path, homes...) && !inAny(path, g.Home.Output()) && !slices.ContainsFunc(folders, func(folder string) bool {
		folder, _ = resolve(folder)
		return inAny(path, folder) && inAny(filepath.Dir(folder), homes...)
	})
}
