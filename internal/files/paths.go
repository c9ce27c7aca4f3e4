package files

import (
	"os"
	"path/filepath"
)

// RealPath follows the links in as much of a path as exists.
func RealPath(path string) string {
	path = filepath.Clean(path)
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Contains reports whether a path from RealPath is the folder or lies below it. It compares the files
// themselves as well as their names, because many disks ignore letter case.
func Contains(folder, real string) bool {
	folder = RealPath(folder)
	wanted, _ := os.Stat(folder) // A folder that is yet to be made is compared by name.
	for place := real; ; place = filepath.Dir(place) {
		if info, err := os.Stat(place); place == folder || err == nil && wanted != nil && os.SameFile(info, wanted) {
			return true
		}
		if place == filepath.Dir(place) {
			return false
		}
	}
}
