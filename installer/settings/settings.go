// Package settings edits one entry in another program's settings, and leaves every other byte as it is.
package settings

import (
	"bytes"
	"errors"
	"unicode/utf8"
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

var byteOrderMark = []byte("\ufeff")

// Get returns the entry, or nil when there is none.
func (p Place) Get(file []byte) (Entry, error) {
	if !utf8.Valid(file) || bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	return p.Format.get(bytes.TrimPrefix(file, byteOrderMark), p.Table, p.Name)
}

// Set returns the file with the entry in place, or without it when entry is nil.
func (p Place) Set(file []byte, entry Entry) ([]byte, error) {
	if old, err := p.Get(file); err != nil || (old == nil && entry == nil) {
		return file, err
	}
	text, marked := bytes.CutPrefix(file, byteOrderMark)
	edited, err := p.Format.set(bytes.Clone(text), p.Table, p.Name, entry)
	if marked {
		edited = append(bytes.Clone(byteOrderMark), edited...)
	}
	return edited, err
}

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
