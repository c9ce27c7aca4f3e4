// Package pdf reads the text of a PDF. The library parses the file; this package follows the text
// operators itself, because the library's own reading loses the spaces and skips embedded forms.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ledongthuc/pdf"
)

// Limits that keep a damaged or hostile file from using up the daemon's memory or time.
const (
	// MaxPages is how many pages are read.
	MaxPages       = 2000
	maxStreamBytes = 16 << 20
	maxTextBytes   = 8 << 20
	maxNesting     = 16
)

// The reasons for which a PDF has no text to give.
var (
	ErrEncrypted = errors.New("it needs a password, or its kind of encryption is not supported")
	ErrTooSlow   = errors.New("its first page takes too long")
	ErrDamaged   = errors.New("it is damaged, or is not a PDF")
)

// Document is the text of a PDF.
type Document struct {
	// Pages holds each page's lines. A page without text, such as a scan, is empty.
	Pages []string
	// Damaged lists, from 1, the pages that could not be read to their end.
	Damaged []int
	// Cut is true when a limit on size or time left pages unread.
	Cut bool
}

// Read returns the text in the order in which the file draws it. When ctx ends it returns the pages so far.
func Read(ctx context.Context, file []byte) (*Document, error) {
	file = trimmed(file)
	reader, err := pdf.NewReader(stoppable{ctx.Err, bytes.NewReader(file)}, int64(len(file)))
	if err != nil {
		if errors.Is(err, pdf.ErrInvalidPassword) || strings.Contains(err.Error(), "encryption") {
			return nil, ErrEncrypted
		}
		return nil, ErrDamaged
	}
	w := pageWalker{stopped: ctx.Err, fonts: map[string]*font{}}
	if !catchPanic(func() { w.walk(reader.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0) }) {
		w.Cut = true
	}
	if len(w.Pages) == 0 && ctx.Err() != nil {
		return nil, ErrTooSlow
	}
	if len(w.Pages) == 0 {
		return nil, ErrDamaged
	}
	return &w.Document, nil
}

// trimmed cuts the junk that viewers allow around a file, and lets the library accept version 2.0.
func trimmed(file []byte) []byte {
	start, end := bytes.Index(file[:min(len(file), 1024)], []byte("%PDF-")), bytes.LastIndex(file, []byte("%%EOF"))
	if start < 0 || end < start+16 {
		return nil
	}
	file = bytes.Clone(file[start : end+len("%%EOF")])
	copy(file, "%PDF-1.7\n")
	return file
}

// stoppable ends the library's loops, all of which read the file, when time is up.
type stoppable struct {
	stopped func() error
	file    io.ReaderAt
}

func (s stoppable) ReadAt(into []byte, offset int64) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, fmt.Errorf("reading stopped: %w", err)
	}
	return s.file.ReadAt(into, offset)
}

// catchPanic reports whether run finished. The library reports every fault of a file with a panic.
func catchPanic(run func()) (finished bool) {
	defer func() { _ = recover() }()
	run()
	return true
}

type pageWalker struct {
	Document
	stopped func() error
	fonts   map[string]*font
	size    int
}

func (w *pageWalker) walk(node, resources pdf.Value, depth int) {
	if w.Cut = w.Cut || len(w.Pages) == MaxPages || w.size > maxTextBytes || depth > maxNesting; w.Cut {
		return
	}
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if kids := node.Key("Kids"); !kids.IsNull() {
		for i := range kids.Len() {
			w.walk(kids.Index(i), resources, depth+1)
		}
		return
	}
	if node.IsNull() {
		return
	}
	page := newInterpreter(w)
	whole := catchPanic(func() { page.draw(node.Key("Contents"), resources, 0) })
	if w.Cut = w.stopped() != nil; w.Cut {
		return
	}
	if !whole {
		w.Damaged = append(w.Damaged, len(w.Pages)+1)
	}
	text := page.text()
	w.Pages, w.size = append(w.Pages, text), w.size+len(text)
}

// contents returns the bytes of a stream, or of an array of streams, and panics on a decompression bomb.
func contents(stream pdf.Value) []byte {
	parts := []pdf.Value{stream}
	for i := range stream.Len() {
		parts = append(parts, stream.Index(i))
	}
	var all bytes.Buffer
	for _, part := range parts {
		if part.Kind() == pdf.Stream {
			// A stream with a wrong checksum or length still gives what it holds.
			_, _ = all.ReadFrom(io.LimitReader(part.Reader(), maxStreamBytes))
			all.WriteByte('\n')
		}
		if all.Len() > maxStreamBytes {
			panic("a stream is too large")
		}
	}
	return all.Bytes()
}
