package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// debounceTime lets an editor finish the several steps of one save.
	debounceTime = 60 * time.Millisecond
	// maxWatched bounds the work on a plugin's folder that holds a whole project.
	maxWatched     = 2000
	maxHashedBytes = 256 << 10
)

// watcher says when the plugins folder may have changed. If the system has run out of watches,
// `pillion plugin reload` still works.
type watcher struct {
	system   *fsnotify.Watcher
	triggers chan struct{}
	// outside is the folder that is watched for the plugins folder, or its ancestor child, to appear.
	outside atomic.Pointer[struct{ parent, child string }]
}

func newWatcher() *watcher {
	system, err := fsnotify.NewWatcher()
	if err != nil {
		slog.Warn("plugins will not reload on save; use `pillion plugin reload`", "error", err)
	}
	return &watcher{system: system, triggers: make(chan struct{}, 1)}
}

func (w *watcher) add(folder string) {
	if w.system != nil {
		_ = w.system.Add(folder) // It may be gone again, which the watch on its parent reports.
	}
}

// release stops watching a folder and those below it. The next scan watches them again.
func (w *watcher) release(folder string) {
	if w.system == nil {
		return
	}
	for _, watched := range w.system.WatchList() {
		if relative, err := filepath.Rel(folder, watched); err == nil && filepath.IsLocal(relative) {
			_ = w.system.Remove(watched)
		}
	}
	w.trigger()
}

// follow watches the plugins folder, which need not exist yet.
func (w *watcher) follow(directory string) {
	child, parent := directory, filepath.Dir(directory)
	for _, err := os.Stat(parent); err != nil && parent != child; _, err = os.Stat(parent) {
		child, parent = parent, filepath.Dir(parent)
	}
	w.outside.Store(&struct{ parent, child string }{parent, child})
	w.add(parent)
	w.add(directory)
}

func (w *watcher) trigger() {
	select {
	case w.triggers <- struct{}{}:
	default:
	}
}

func (w *watcher) run(ctx context.Context, changed func()) {
	var events <-chan fsnotify.Event
	var faults <-chan error
	if w.system != nil {
		defer func() { _ = w.system.Close() }()
		events, faults = w.system.Events, w.system.Errors
	}
	// The timer has its own goroutine, because adding a watch can wait for events to be read.
	timer := time.AfterFunc(time.Hour, changed)
	timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			if !w.isRelevant(event) {
				continue
			}
		case <-faults:
		case <-w.triggers:
		}
		timer.Reset(debounceTime)
	}
}

func (w *watcher) isRelevant(event fsnotify.Event) bool {
	if outside := w.outside.Load(); filepath.Dir(event.Name) == outside.parent {
		return event.Name == outside.child
	}
	return event.Op != fsnotify.Chmod && !ignored(filepath.Base(event.Name))
}

// ignored is true of the names of packages, of version control and of editors' scratch files.
func ignored(name string) bool {
	return name == "node_modules" || strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

// digestFolder sums up a plugin's files. It passes each folder to watch before reading it, so no change is missed.
func digestFolder(folder string, watch func(string)) string {
	sum, seen := sha256.New(), 0
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch seen++; {
		case err != nil || seen > maxWatched:
			return fs.SkipDir
		case entry.IsDir() && name != "." && ignored(entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			watch(path)
		case !ignored(entry.Name()):
			fmt.Fprintf(sum, "%q %q\n", name, fileState(path))
		}
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil))
}

// fileState is a small file's content, since two saves can share one time stamp.
func fileState(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() > maxHashedBytes {
		return fmt.Sprint(info.Size(), info.ModTime())
	}
	content, _ := os.ReadFile(path) // The bundler reports a file that cannot be read.
	return string(content)
}

func digest(values ...any) string {
	raw, _ := json.Marshal(values) // They are strings, and options that came from JSON.
	return fmt.Sprintf("%x", sha256.Sum256(raw))
}
