// Package uploads decides which files a caller may send to a page.
package uploads

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

// Resolve returns the real path of a file in one of the upload folders, or refuses it. A relative path is
// looked for in each upload folder. A refusal does not tell whether a file outside them exists.
func Resolve(path string, folders []string, home config.Home) (string, error) {
	missing := false
	for _, candidate := range candidates(path, folders) {
		resolved, exists := followLinks(candidate)
		if !inAny(resolved, folders...) {
			continue
		}
		if !exists {
			missing = true
			continue
		}
		if isPillionFile(resolved, folders, home) {
			return "", protocol.Errorf(protocol.CodeRefused, "Refused: %.100q is one of Pillion's own files, which are never uploaded, whatever policy.upload_dirs says.", path)
		}
		if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
			return "", protocol.Errorf(protocol.CodeBadArgument, "%.100q is not an ordinary file. Name each file to upload.", path)
		}
		return resolved, nil
	}
	if missing {
		return "", protocol.Errorf(protocol.CodeNotFound, "There is no file %.100q in policy.upload_dirs %q. Check its name.", path, folders)
	}
	return "", protocol.Errorf(protocol.CodeRefused,
		"Refused: %.100q, with links resolved, is outside policy.upload_dirs %q. Ask the user to copy the file there, or to add its folder in config.toml.", path, folders)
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

// followLinks follows the links in a path, as far as it exists. A link to nothing resolves to "".
func followLinks(path string) (resolved string, exists bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved, true
	}
	if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
		return "", false
	}
	parent, _ := followLinks(filepath.Dir(path))
	if parent == "" {
		return "", false
	}
	return filepath.Join(parent, filepath.Base(path)), false
}

func inAny(path string, folders ...string) bool {
	return path != "" && slices.ContainsFunc(folders, func(folder string) bool {
		folder, _ = followLinks(folder)
		return folder != "" && files.Contains(folder, path)
	})
}

// isPillionFile reports a file of Pillion's that is in reach only because an upload folder holds the whole home.
func isPillionFile(path string, folders []string, home config.Home) bool {
	homes := []string{home.Data, home.Settings}
	return inAny(path, homes...) && !inAny(path, home.Output()) && !slices.ContainsFunc(folders, func(folder string) bool {
		folder, _ = followLinks(folder)
		return inAny(path, folder) && inAny(filepath.Dir(folder), homes...)
	})
}
