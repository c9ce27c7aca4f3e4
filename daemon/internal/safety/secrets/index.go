package secrets

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/pillion-mcp/pillion/internal/files"
)

const indexVersion = 1

// List describes the secrets that were stored from this home, without opening the keyring.
func (s *Store) List() ([]Entry, error) {
	entries := []Entry{}
	err := files.Load(s.index, indexVersion, &entries)
	return entries, err
}

// reindex adds or drops an entry. The daemon and the CLI both write the list, hence the lock.
func (s *Store) reindex(entry Entry, present bool) error {
	if err := os.MkdirAll(filepath.Dir(s.index), 0o700); err != nil {
		return err
	}
	lock := flock.New(s.index + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	entries, err := s.List()
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(other Entry) bool { return compare(entry, other) == 0 })
	if present {
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, compare)
	return files.Save(s.index, indexVersion, entries)
}

func compare(a, b Entry) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}
