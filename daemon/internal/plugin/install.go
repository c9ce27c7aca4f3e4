package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	maxCopiedFiles = 20_000
	maxCopiedBytes = 200 << 20
	// stagingFolder is where a plugin is put together, under a name that the scan ignores.
	stagingFolder = ".staging"
	// replacedFolder holds the old version until the new one has loaded.
	replacedFolder = ".replaced"
)

// PreviousFolder is where an installed plugin's files go when it is replaced or removed, since the user may have edited them.
func PreviousFolder(folder string) string {
	return filepath.Join(filepath.Dir(folder), ".previous", filepath.Base(folder))
}

// Add installs a plugin or a new version of one, and returns once it is loaded. If it fails to load, nothing has changed.
func (m *Manager) Add(in Addition) (status Status, err error) {
	err = m.change(func() error {
		staged := filepath.Join(m.directory(), stagingFolder)
		defer func() { _ = os.RemoveAll(staged) }()
		plugin, err := m.stage(in, staged)
		if err != nil {
			return err
		}
		if err := m.install(plugin.Name, staged, in.Granted); err != nil {
			return fmt.Errorf("%s was not added: %w", plugin.Name, err)
		}
		status = m.status(plugin.Name)
		return nil
	})
	return status, err
}

func (m *Manager) stage(in Addition, staged string) (*manifest.Manifest, error) {
	source := files.RealPath(in.Folder)
	if _, err := manifest.Read(source); err != nil {
		return nil, err
	}
	if files.Contains(source, files.RealPath(staged)) || in.Link && files.Contains(m.directory(), source) {
		return nil, fmt.Errorf("%s holds the plugins folder or is inside it; keep the plugin in a folder of its own", in.Folder)
	}
	err := cmp.Or(os.MkdirAll(m.directory(), 0o700), os.RemoveAll(staged))
	if err == nil && in.Link {
		if err = os.Symlink(source, staged); err != nil {
			err = fmt.Errorf("cannot link to the plugin (%w); add it without --link, or on Windows switch on Developer Mode", err)
		}
	} else if err == nil {
		err = copyFolder(source, staged)
	}
	if err != nil {
		return nil, err
	}
	return manifest.Read(staged)
}

func (m *Manager) install(name, staged string, granted manifest.Access) error {
	choices, err := m.loadChoices()
	if err := cmp.Or(err, m.allowedByConfig(name)); err != nil {
		return err
	}
	var before *savedChoice
	if chosen, checkInstalled := choices[name]; checkInstalled {
		before = &chosen
	}
	folder := filepath.Join(m.directory(), name)
	replaced := filepath.Join(m.directory(), replacedFolder, name)
	if err := m.moveIfThere(folder, replaced); err != nil {
		return err
	}
	defer func() { _ = os.Remove(filepath.Dir(replaced)) }()
	if err = files.Rename(staged, folder); err == nil {
		err = m.saveChoice(name, &savedChoice{Enabled: new(true), Granted: granted})
	}
	if err == nil {
		if s := m.slots[name]; s != nil {
			s.failed = forceReload
		}
		m.sync()
		if err = m.checkInstalled(name); err == nil {
			err = m.slots[name].problem
		}
	}
	if err == nil {
		return m.moveIfThere(replaced, PreviousFolder(folder))
	}
	m.watcher.release(folder)
	undone := errors.Join(os.RemoveAll(folder), m.saveChoice(name, before), m.moveIfThere(replaced, folder))
	m.sync()
	return errors.Join(err, undone)
}

// moveIfThere moves a plugin's folder, in place of whatever is at the destination.
func (m *Manager) moveIfThere(folder, destination string) error {
	if _, err := os.Lstat(folder); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(destination), 0o700), os.RemoveAll(destination)); err != nil {
		return err
	}
	m.watcher.release(folder) // Windows will not move a folder while one below it is watched.
	return files.Rename(folder, destination)
}

// Remove unloads a plugin, and deletes its grants and its store. It returns where its files were put aside.
func (m *Manager) Remove(name string) (previous string, err error) {
	name = manifest.CleanName(name)
	err = m.change(func() error {
		m.sync()
		if err := m.checkInstalled(name); err != nil {
			return err
		}
		store, folder := m.slots[name].store, filepath.Join(m.directory(), name)
		previous = PreviousFolder(folder)
		if err := m.moveIfThere(folder, previous); err != nil {
			return err
		}
		m.syncAndAwaitExit(name)
		return errors.Join(store.Erase(), m.saveChoice(name, nil))
	})
	return previous, err
}

// syncAndAwaitExit syncs, and if that unloads the plugin, gives its process a moment to end.
func (m *Manager) syncAndAwaitExit(name string) {
	s := m.slots[name]
	old := s.live
	m.sync()
	if old != nil && s.live == nil {
		old.AwaitExit()
	}
}

// copyFolder copies plain files, and the links that stay inside the folder, as package managers make them.
func copyFolder(source, target string) error {
	count, size := 0, int64(0)
	return filepath.WalkDir(source, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, relErr := filepath.Rel(source, path)
		info, err := entry.Info()
		if err := cmp.Or(relErr, err); err != nil {
			return err
		}
		if count, size = count+1, size+info.Size(); count > maxCopiedFiles || size > maxCopiedBytes {
			return fmt.Errorf("%s is over the limits of %d files and %d MiB; leave out what only development needs, or use --link", source, maxCopiedFiles, maxCopiedBytes>>20)
		}
		copied := filepath.Join(target, name)
		switch {
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(copied, 0o700)
		case entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			return cmp.Or(err, os.WriteFile(copied, data, 0o600))
		case entry.Type() == fs.ModeSymlink && files.Contains(source, files.RealPath(path)):
			link, err := filepath.Rel(filepath.Dir(path), files.RealPath(path))
			return cmp.Or(err, os.Symlink(link, copied))
		}
		return nil
	})
}
