// Package settings edits one entry in another program's settings, and leaves every other byte as it is.
package settings

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/internal/files"
)

// Entry is the content of one server's entry.
type Entry = map[string]any

// Format reads and writes the entry called name in the top-level table.
type Format interface {
	// get returns nil when there is no such entry.
	get(text []byte, table, name string) (Entry, error)
	// set removes the entry when given nil.
	set(text []byte, table, name string, entry Entry) ([]byte, error)
}

// Place is where an entry belongs in a file.
type Place struct {
	Format      Format
	Table, Name string
}

// decode refuses any encoding but UTF-8, because an edit must leave the file's other bytes as they are.
func decode(file []byte) ([]byte, error) {
	if !utf8.Valid(file) || bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	return files.Decode(file)
}

// Get returns the entry, or nil when there is none.
func (p Place) Get(file []byte) (Entry, error) {
	text, err := decode(file)
	if err != nil {
		return nil, err
	}
	return p.Format.get(text, p.Table, p.Name)
}

// Set returns the file with the entry in place, or without it when entry is nil.
func (p Place) Set(file []byte, entry Entry) ([]byte, error) {
	if old, err := p.Get(file); err != nil || (old == nil && entry == nil) {
		return file, err
	}
	text, _ := decode(file) // Get has checked it.
	byteOrderMark := file[:len(file)-len(text)]
	edited, err := p.Format.set(text, p.Table, p.Name, entry)
	return slices.Concat(byteOrderMark, edited), err
}

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
