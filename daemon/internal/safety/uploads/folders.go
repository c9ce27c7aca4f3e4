package uploads

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

const maxFolderFiles = 1000

// File is one file that may be sent.
type File struct {
	// Real is its path with links resolved, and Name is what the caller or its folder calls it.
	Real, Name string
	// Relative is set for a file of a folder: its path from that folder's name on, with forward slashes.
	Relative string
}

// Expand returns the file at a path or, for a folder, every file under it. Each one must pass Resolve, so a link
// that leads out of the upload folders refuses the whole.
func Expand(path string, folders []string, home config.Home) ([]File, error) {
	for _, candidate := range candidates(path, folders) {
		root, _ := followLinks(candidate)
		if !inAny(root, folders...) {
			continue
		}
		if info, err := os.Stat(root); err == nil && info.IsDir() {
			return filesUnder(root, filepath.Base(candidate), folders, home)
		} else if err == nil {
			break
		}
	}
	real, err := Resolve(path, folders, home)
	if err != nil {
		return nil, err
	}
	return []File{{Real: real, Name: filepath.Base(path)}}, nil
}

func filesUnder(root, name string, folders []string, home config.Home) (files []File, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(relative string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return protocol.Errorf(protocol.CodeBadArgument, "Cannot read the folder %.100q: %v.%s", name, err, Advice(err))
		case entry.IsDir():
			return nil
		case len(files) == maxFolderFiles:
			return protocol.Errorf(protocol.CodeBadArgument, "The folder %.100q has over %d files, which is the limit. Send a part of it, or use browser_handover.", name, maxFolderFiles)
		}
		real, err := Resolve(filepath.Join(root, relative), folders, home)
		files = append(files, File{Real: real, Name: entry.Name(), Relative: name + "/" + relative})
		return err
	})
	if err == nil && len(files) == 0 {
		err = protocol.Errorf(protocol.CodeBadArgument, "The folder %.100q has no files.", name)
	}
	if err != nil {
		return nil, err
	}
	return files, nil
}
