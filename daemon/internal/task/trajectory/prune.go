package trajectory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// NewRecordingID names the record of a client's work, which Prune tells from a task's by that name.
func NewRecordingID() string { return NewID() + "-client" }

// Prune deletes the oldest recordings of clients in dir until the rest fit in limit bytes, and returns their ids.
// It spares those in keep, the records of tasks, and any folder that the user has renamed.
func Prune(dir string, limit int64, keep []string) (deleted []string, err error) {
	recording := regexp.MustCompile(`^\d{8}-\d{6}-\w{4}-client$`)
	entries, err := os.ReadDir(dir)
	var total int64
	for _, entry := range slices.Backward(entries) {
		id := entry.Name()
		if !entry.IsDir() || !recording.MatchString(id) {
			continue
		}
		if total += Size(filepath.Join(dir, id)); total <= limit || slices.Contains(keep, id) {
			continue
		}
		if failure := os.RemoveAll(filepath.Join(dir, id)); failure != nil {
			err = errors.Join(err, failure)
		} else {
			deleted = append(deleted, id)
		}
	}
	return deleted, err
}

// Size adds up the files in a folder, as far as they can be read.
func Size(dir string) (bytes int64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
