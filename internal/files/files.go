// Package files reads text as people save it and writes files atomically.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxTextBytes is the largest file that ReadText accepts.
const MaxTextBytes = 1 << 20

// Decode turns the bytes of a file into UTF-8 with no byte order mark. Windows programs often write one, or UTF-16.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

// DecodeWestern reads bytes as Windows-1252, in which Excel and many banks still save CSV files.
func DecodeWestern(raw []byte) []byte {
	text, _ := charmap.Windows1252.NewDecoder().Bytes(raw) // Every byte has a meaning.
	return text
}

// ReadText reads a file that a person wrote, as UTF-8 with LF line ends and no byte order mark.
func ReadText(path string) ([]byte, error) {
	raw, err := readSmall(path)
	if err != nil {
		return nil, err
	}
	text, err := Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s is not text (%w); save it as UTF-8", path, err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

func readSmall(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	raw, err := io.ReadAll(io.LimitReader(file, MaxTextBytes+1))
	if len(raw) > MaxTextBytes {
		return nil, fmt.Errorf("%s is over the limit of 1 MiB; check that it is the right file", path)
	}
	return raw, err
}

// Write replaces path with data in one step, so a crash or a full disk leaves the old file whole.
// It makes the folder, private to the user, if need be.
func Write(path string, data []byte, mode os.FileMode) error {
	return Stream(path, mode, writing(data))
}

// Stream is Write for content that is made piece by piece.
func Stream(path string, mode os.FileMode, write func(io.Writer) error) error {
	return replace(path, mode, write, Rename)
}

// replace has commit move a complete temporary file to path.
func replace(path string, mode os.FileMode, write func(io.Writer) error, commit func(temporary, path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".pillion-*.tmp")
	if err != nil {
		return err
	}
	err = errors.Join(write(temporary), temporary.Sync(), temporary.Close(), os.Chmod(temporary.Name(), mode))
	if err == nil {
		err = commit(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
