package host

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

type fileRequest struct {
	Path, Content string
	Encoding      encoding
}

// encoding says how a string holds bytes: "base64", or else as UTF-8.
type encoding string

func (e encoding) decode(text string) ([]byte, error) {
	data := []byte(text)
	if e == "base64" {
		var err error
		if data, err = base64.StdEncoding.DecodeString(text); err != nil {
			return nil, err
		}
	}
	if len(data) > maxTransferBytes {
		return nil, tooLarge("the content")
	}
	return data, nil
}

func (e encoding) readFile(path string) (string, error) {
	// Opening a named pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := readLimited(file, path)
	if e == "base64" {
		return base64.StdEncoding.EncodeToString(data), err
	}
	text, decodeErr := files.Decode(data)
	return string(text), cmp.Or(err, decodeErr)
}

func readLimited(from io.Reader, what string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxTransferBytes+1))
	if len(data) > maxTransferBytes {
		return nil, tooLarge(what)
	}
	return data, err
}

func tooLarge(what string) error {
	return protocol.Errorf(protocol.CodeBadArgument, "%s is over the limit of %d MiB", what, maxTransferBytes>>20)
}

func (i *Instance) readFile(file fileRequest) (any, error) {
	path, err := i.permittedPath(manifest.ReadFiles, file.Path)
	if err != nil {
		return nil, err
	}
	return file.Encoding.readFile(path)
}

func (i *Instance) listFiles(folder fileRequest) (any, error) {
	path, err := i.permittedPath(manifest.ReadFiles, folder.Path)
	if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(os.DirFS(path), ".")
	names := []string{}
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name()+"/")
		} else {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (i *Instance) writeFile(file fileRequest) (any, error) {
	path, err := i.permittedPath(manifest.WriteFiles, file.Path)
	if err != nil {
		return nil, err
	}
	data, err := file.Encoding.decode(file.Content)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() {
			return nil, fmt.Errorf("%s is not a plain file", path)
		}
	}
	return nil, files.Write(path, data, mode)
}

// permittedPath returns where a path really leads, if a permission of one kind covers that place.
func (i *Instance) permittedPath(kind, given string) (string, error) {
	path := manifest.ExpandHome(given)
	if !filepath.IsAbs(path) {
		return "", protocol.Errorf(protocol.CodeBadArgument, "%.200q is not a full path; start it with / or ~/", given)
	}
	folders := i.Manifest.Values(kind)
	if share := shareOf(path); share != "" && !slices.ContainsFunc(folders, func(folder string) bool { return shareOf(manifest.ExpandHome(folder)) == share }) {
		return "", i.permissionError(kind + share)
	}
	path = files.RealPath(path)
	if !slices.ContainsFunc(folders, func(folder string) bool { return files.Contains(manifest.ExpandHome(folder), path) }) {
		return "", i.permissionError(kind + filepath.ToSlash(filepath.Dir(path)))
	}
	// Pillion's own files hold the grants, the tokens and the other plugins' code and stores.
	home := i.Home
	own := []string{home.Settings, home.Data, home.ConfigFile(), i.Settings().Plugins.Directory}
	for _, other := range i.Live() {
		own = append(own, filepath.Join(i.Settings().Plugins.Directory, other.name))
	}
	if slices.ContainsFunc(own, func(folder string) bool { return files.Contains(folder, path) }) && !files.Contains(home.Output(), path) {
		return "", protocol.Errorf(protocol.CodeRefused, "no permission covers Pillion's own files, apart from its output folder")
	}
	return path, nil
}

// shareOf returns the //server/share that a path starts with, or "". Windows contacts that server, with the
// user's credentials, as soon as such a path is looked at.
func shareOf(path string) string {
	parts := strings.SplitN(strings.ToLower(strings.ReplaceAll(path, `\`, "/")), "/", 5)
	if len(parts) < 3 || parts[0] != "" || parts[1] != "" && parts[1] != "??" {
		return ""
	}
	return strings.Join(parts[:min(len(parts), 4)], "/")
}

func (i *Instance) readTrajectory(v *invocation, file fileRequest) (any, error) {
	if v.trajectory == nil {
		return nil, errors.New("only a storage provider has a trajectory")
	}
	if !slices.Contains(v.trajectory.Files, file.Path) || !filepath.IsLocal(file.Path) {
		return nil, fmt.Errorf("%.200q is not one of the trajectory's files", file.Path)
	}
	return file.Encoding.readFile(filepath.Join(v.trajectory.Dir, file.Path))
}
