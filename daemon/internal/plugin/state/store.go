// Package state holds what a plugin keeps across its versions and restarts: its store and its metrics.
package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	storeFormat   = 1
	maxStoreBytes = 4 << 20
	// entryCost is charged for each key, so that the limit bounds their number too.
	entryCost = 32
	// storeDelay is how long a change made outside a handler waits to be written.
	storeDelay = time.Second
)

// Store is one plugin's private values. Changes are written together, before the handler's reply goes out.
type Store struct {
	path string

	mu     sync.Mutex
	values map[string]json.RawMessage
	size   int
	dirty  bool
	erased bool
}

// OpenStore returns the store in a file, which is read when first needed.
func OpenStore(path string) *Store { return &Store{path: path} }

// Entry is a key with its value.
type Entry struct {
	Key   string
	Value json.RawMessage
}

func cost(key string, value json.RawMessage) int {
	if value == nil {
		return 0
	}
	return entryCost + len(key) + len(value)
}

// use runs work on the values, which are read from the disk when first needed.
func (s *Store) use(work func() (any, error)) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		var saved map[string]json.RawMessage
		if err := files.Load(s.path, storeFormat, &saved); err != nil {
			return nil, err
		}
		s.values = map[string]json.RawMessage{}
		for key, indented := range saved {
			s.values[key], _ = json.Marshal(indented) // It was just read as JSON.
			s.size += cost(key, s.values[key])
		}
	}
	return work()
}

// Get returns the value of the entry's key.
func (s *Store) Get(entry Entry) (any, error) {
	return s.use(func() (any, error) { return s.values[entry.Key], nil })
}

// Keys lists the keys in order.
func (s *Store) Keys(struct{}) (any, error) {
	return s.use(func() (any, error) { return append([]string{}, slices.Sorted(maps.Keys(s.values))...), nil })
}

// Set stores the entry, or deletes its key when it has no value.
func (s *Store) Set(entry Entry) (any, error) {
	return s.use(func() (any, error) {
		size := s.size - cost(entry.Key, s.values[entry.Key]) + cost(entry.Key, entry.Value)
		if size > maxStoreBytes && size > s.size {
			return nil, fmt.Errorf("the store would pass its limit of %d MiB; delete some keys", maxStoreBytes>>20)
		}
		if nesting(entry.Value) > maxStoreNesting {
			return nil, fmt.Errorf("the value nests past the limit of %d levels", maxStoreNesting)
		}
		if s.size, s.values[entry.Key] = size, entry.Value; entry.Value == nil {
			delete(s.values, entry.Key)
		}
		if !s.dirty {
			s.dirty = true
			time.AfterFunc(storeDelay, s.FlushAndLog)
		}
		return nil, nil
	})
}

// Flush writes any changes to the file.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.dirty || s.erased {
		return nil
	}
	err := files.Save(s.path, storeFormat, s.values)
	s.dirty = err != nil
	return err
}

// FlushAndLog is Flush for when there is no caller to tell of a failure.
func (s *Store) FlushAndLog() {
	if err := s.Flush(); err != nil {
		slog.Warn("a plugin's store was not saved", "error", err)
	}
}

// Erase deletes the file for good, so that another plugin of the same name finds nothing.
func (s *Store) Erase() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erased = true
	if err := os.Remove(s.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// maxStoreNesting bounds the indentation that the file would need.
const maxStoreNesting = 32

func nesting(value json.RawMessage) (deepest int) {
	tokens, depth := json.NewDecoder(bytes.NewReader(value)), 0
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
			deepest = max(deepest, depth)
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
	}
	return deepest
}
