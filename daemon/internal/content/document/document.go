// Package document turns a file into Markdown: a PDF, a workbook, a CSV file or plain text.
package document

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/pdf"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	// MaxBytes bounds a file.
	MaxBytes     = 16 << 20
	maxTextBytes = 8 << 20
	readingTime  = 15 * time.Second
	// keepTime is how long a document stays parsed, for the calls that fetch its other parts.
	keepTime = 5 * time.Minute
)

// Document is a file's text, and what the reader should know of it.
type Document struct {
	Markdown string
	// Pages holds the plain text of each page of a PDF.
	Pages    []string
	Warnings []string
}

func (d *Document) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// Read goes by a file's first bytes, and by its name only to tell a table from other text.
func Read(ctx context.Context, name string, content []byte) (Document, error) {
	ctx, cancel := context.WithTimeout(ctx, readingTime)
	defer cancel()
	extension := strings.ToLower(filepath.Ext(name))
	switch head := content[:min(len(content), 1024)]; {
	case extension == ".pdf", bytes.HasPrefix(head, []byte("%PDF-")):
		return readPDF(ctx, content)
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return readWorkbook(ctx, content)
	}
	var document Document
	text, err := files.Decode(content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return document, errors.New("it is not text, CSV, JSON, a PDF or an .xlsx workbook")
	}
	if !utf8.Valid(text) {
		text = files.DecodeWestern(text)
		document.warn("the file is not Unicode, so it was read as Windows-1252. Letters of other alphabets come out wrong.")
	}
	document.Markdown = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	if extension == ".csv" || extension == ".tsv" {
		document.Markdown = csvTable(document.Markdown)
	}
	return document, nil
}

func readPDF(ctx context.Context, content []byte) (document Document, err error) {
	read, err := pdf.Read(ctx, content)
	if err != nil {
		return document, err
	}
	if read.Cut {
		document.warn("the PDF is too long or is damaged, so nothing after page %d was read.", len(read.Pages))
	}
	if len(read.Damaged) > 0 {
		document.warn("text may be missing from %s, the first being page %d.", render.Count(len(read.Damaged), "damaged page"), read.Damaged[0])
	}
	if blank := slices.Index(read.Pages, ""); blank >= 0 {
		document.warn("some pages have no text, the first being page %d. Scans and pictures are not read.", blank+1)
	}
	var pages []string
	for i, text := range read.Pages {
		if text != "" {
			pages = append(pages, fmt.Sprintf("## Page %d of %d\n\n%s", i+1, len(read.Pages), text))
		}
	}
	document.Markdown, document.Pages = strings.Join(pages, "\n\n"), read.Pages
	return document, nil
}

// Cache keeps the latest documents for a while, so that a long one is parsed once and not for each of its parts.
// The zero value is ready to use.
type Cache struct {
	mu   sync.Mutex
	kept []*keptDocument
}

type keptDocument struct {
	name string
	sum  [sha256.Size]byte
	Document
}

// Read is the package's Read, for content that it has not just seen.
func (c *Cache) Read(ctx context.Context, name string, content []byte) (Document, error) {
	const most = 3
	fresh := &keptDocument{name: name, sum: sha256.Sum256(content)}
	c.mu.Lock()
	kept := slices.Clone(c.kept)
	c.mu.Unlock()
	if index := slices.IndexFunc(kept, func(k *keptDocument) bool { return k.name == name && k.sum == fresh.sum }); index >= 0 {
		return kept[index].Document, nil
	}
	var err error
	if fresh.Document, err = Read(ctx, name, content); err != nil || ctx.Err() != nil {
		return fresh.Document, err
	}
	fresh.Warnings = slices.Clip(fresh.Warnings)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = append(slices.Delete(c.kept, 0, max(0, len(c.kept)-most+1)), fresh)
	sum := fresh.sum
	time.AfterFunc(keepTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.kept = slices.DeleteFunc(c.kept, func(k *keptDocument) bool { return k.sum == sum })
	})
	return fresh.Document, nil
}
