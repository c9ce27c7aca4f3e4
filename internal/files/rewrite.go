package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var errChanged = errors.New("another program keeps changing it; try again")

// Rewrite changes the text of a file that a person wrote, or makes the file. edit gets UTF-8 with the file's own
// line ends. The file keeps its encoding and its permissions, and a link stays a link. If another program saves
// the file meanwhile, edit is called again with the new text.
func Rewrite(path string, edit func(text string) (string, error)) (err error) {
	for range 3 {
		if err = rewriteOnce(path, edit); !errors.Is(err, errChanged) {
			break
		}
	}
	return err
}

func rewriteOnce(path string, edit func(text string) (string, error)) error {
	path, mode, err := writableFile(path)
	if err != nil {
		return err
	}
	before, err := readIfThere(path)
	if err != nil {
		return err
	}
	text, err := Decode(before)
	if again, _ := encodeLike(before, string(text)); err != nil || !bytes.Equal(again, before) {
		return fmt.Errorf("%s has bytes that are not text; save it as UTF-8", path)
	}
	edited, err := edit(string(text))
	if err != nil || edited == string(text) {
		return err
	}
	after, err := encodeLike(before, edited)
	if err != nil {
		return err
	}
	if len(after) > MaxTextBytes {
		return fmt.Errorf("%s would be over the limit of 1 MiB", path)
	}
	return replace(path, mode, writing(after), func(temporary, path string) error {
		if now, err := readIfThere(path); err != nil || !bytes.Equal(now, before) {
			return errors.Join(errChanged, err)
		}
		return Rename(temporary, path)
	})
}

// writableFile follows links to the file itself, which need not exist.
func writableFile(path string) (string, os.FileMode, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, 0o600, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", 0, fmt.Errorf("cannot follow the link %s: %w", path, err)
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", 0, err
	}
	// A rename would replace it all the same.
	if info.Mode()&0o200 == 0 {
		return "", 0, fmt.Errorf("%s is read-only; make it writable, or change it where it comes from", target)
	}
	return target, info.Mode().Perm(), nil
}

func readIfThere(path string) ([]byte, error) {
	raw, err := readSmall(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return raw, err
}

// encodeLike undoes what Decode did to the original.
func encodeLike(original []byte, text string) ([]byte, error) {
	for mark, kind := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(original, []byte(mark)) {
			encoded, err := kind.NewEncoder().String(text)
			return []byte(mark + encoded), err
		}
	}
	return []byte(text), nil
}

func writing(data []byte) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
}
