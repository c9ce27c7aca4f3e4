// Package history keeps the append-only record of who did what, where, and who approved it.
package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/protocol"
)

const (
	version       = 1
	fileMegabytes = 5
	olderFiles    = 5
)

// User is the Client of what the user did, such as a pause, a revoked grant or a changed setting.
const User = "user"

// Entry is one line of the record. It never holds typed text or a script.
type Entry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Client is who acted.
	Client string `json:"client"`
	Caller string `json:"caller,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Action string `json:"action,omitempty"`
	URL    string `json:"url,omitempty"`
	// Result is "ok", the code of a failure, or the status of an approval.
	Result string `json:"result"`
	// Approval is the id of the question that the user was asked.
	Approval string `json:"approval,omitempty"`
	// By says where the user answered: "cli", "tray" or "extension", or "grant" for an earlier "always".
	By string `json:"by,omitempty"`
	// Sent lists the writes that the call caused.
	Sent []protocol.SentRequest `json:"sent,omitempty"`
}

// IsChange is true for a call that sent a write, or that did something for which it needed approval.
func (e Entry) IsChange() bool {
	return len(e.Sent) > 0 || e.Tool != "" && e.Result == "ok" && e.By != ""
}

// Ending words the result, with where the user answered.
func (e Entry) Ending() string {
	switch {
	case e.By == "":
		return e.Result
	case e.Tool != "" && e.Result == "ok":
		return "ok, approved by " + e.By
	}
	return e.Result + " by " + e.By
}

// Log appends to the record.
type Log struct{ file *lumberjack.Logger }

func path(home config.Home) string { return home.Path("history", "history.jsonl") }

// Open returns the record of a home. The file is made with the first entry.
func Open(home config.Home) *Log {
	endLastLine(path(home))
	return &Log{&lumberjack.Logger{Filename: path(home), MaxSize: fileMegabytes, MaxBackups: olderFiles}}
}

// endLastLine keeps a line that a crash cut short from swallowing the next entry.
func endLastLine(name string) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	last := []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		_, _ = file.WriteString("\n")
	}
}

// Add appends an entry. A failure is logged: the action has happened either way.
func (l *Log) Add(entry Entry) {
	entry.Version, entry.Time = version, time.Now().UTC().Truncate(time.Millisecond)
	if err := json.NewEncoder(l.file).Encode(entry); err != nil {
		slog.Error("cannot write the history", "error", err)
	}
}

// Close closes the file.
func (l *Log) Close() error { return l.file.Close() }

// Read returns the newest entries that keep accepts, oldest first: at most limit, or all with 0.
// It skips lines that are damaged.
func Read(home config.Home, limit int, keep func(Entry) bool) ([]Entry, error) {
	folder := filepath.Dir(path(home))
	// Rotated files have the time in their names, and sort before the current one.
	names, err := fs.Glob(os.DirFS(folder), "history*.jsonl")
	if err != nil {
		return nil, err
	}
	entries := []Entry{}
	full := func() bool { return limit > 0 && len(entries) == limit }
	for _, name := range slices.Backward(names) {
		if full() {
			break
		}
		raw, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, line := range slices.Backward(bytes.Split(raw, []byte("\n"))) {
			var entry Entry
			if !full() && json.Unmarshal(line, &entry) == nil && keep(entry) {
				entries = append(entries, entry)
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}
