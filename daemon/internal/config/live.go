package config

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/pillion-mcp/pillion/internal/files"
)

// debounceTime lets an editor finish: many empty or remove the file before they write it, and an empty file has no rules.
const debounceTime = 100 * time.Millisecond

// Live is config.toml as it was last saved with no error in it.
type Live struct {
	home   Home
	adjust func(*Config)
	// loading keeps a slow load from overtaking a later one, and guards loaded.
	loading sync.Mutex
	loaded  func(error)

	mu      sync.RWMutex
	current *Config
	problem error
}

// NewLive loads the home's config.toml. adjust may change each Config before it comes into force.
func NewLive(home Home, adjust func(*Config)) (*Live, error) {
	live := &Live{home: home, adjust: adjust, loaded: func(error) {}}
	return live, live.reload()
}

// Current returns the settings in force.
func (l *Live) Current() *Config {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.current
}

// Problem says why the saved file is not the one in force, or is nil.
func (l *Live) Problem() error {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.problem
}

// Edit makes the edits in config.toml, all or none, and returns once they are in force.
func (l *Live) Edit(edits ...Edit) error {
	err := files.Rewrite(l.home.ConfigFile(), func(text string) (string, error) { return editText(l.home, text, edits) })
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	return l.reload()
}

func (l *Live) reload() error {
	l.loading.Lock()
	defer l.loading.Unlock()
	next, err := Load(l.home)
	l.mu.Lock()
	if l.problem = err; err == nil {
		l.adjust(next)
		l.current = next
	}
	l.mu.Unlock()
	l.loaded(err)
	return err
}

// Follow loads the file after each save until ctx ends, and tells loaded how that went.
func (l *Live) Follow(ctx context.Context, loaded func(error)) error {
	l.loading.Lock()
	l.loaded = loaded
	l.loading.Unlock()
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = watcher.Close() })
	if err := os.MkdirAll(l.home.Settings, 0o700); err != nil {
		return err
	}
	// Editors replace the file, so watch its folder, and that of its target if it is a link.
	if err := watcher.Add(l.home.Settings); err != nil {
		return err
	}
	names := map[string]bool{filepath.Base(l.home.ConfigFile()): true}
	if target, err := filepath.EvalSymlinks(l.home.ConfigFile()); err == nil && watcher.Add(filepath.Dir(target)) == nil {
		names[filepath.Base(target)] = true
	}
	go func() {
		var saved <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-watcher.Errors:
				saved = time.After(debounceTime)
			case event := <-watcher.Events:
				if names[filepath.Base(event.Name)] {
					saved = time.After(debounceTime)
				}
			case <-saved:
				_ = l.reload() // It tells loaded.
			}
		}
	}()
	return nil
}
