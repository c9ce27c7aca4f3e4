// Package extension embeds the browser extension's sources and turns them into the folder that a browser loads.
package extension

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/pillion-mcp/pillion/internal/files"
)

// ID is the extension's id, which follows from the public key in its manifest.
const ID = "fflgepndamdekdagdinnebanelkhenbn"

// Origin is what the browser sends for the extension's requests.
const Origin = "chrome-extension://" + ID

// stampFile holds the build id. The running extension reloads itself when this differs from its own.
const stampFile = "build.json"

//go:embed manifest.json src
var sources embed.FS

// Build identifies the extension that this binary carries.
var Build = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(sources, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := sources.ReadFile(path)
		_, err := fmt.Fprintf(sum, "%s %d %s", path, len(data), data)
		return err
	})
	sum.Write([]byte(manifestVersion()))
	return hex.EncodeToString(sum.Sum(nil))[:12]
})

// BuildIn returns the build id of the extension in a folder, or "" when it is missing or incomplete.
func BuildIn(dir string) string {
	var stamp stamp
	raw, err := os.ReadFile(filepath.Join(dir, stampFile))
	if err != nil || json.Unmarshal(raw, &stamp) != nil {
		return ""
	}
	for name, size := range stamp.Sizes {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() != int64(size) {
			return ""
		}
	}
	return stamp.Build
}

type stamp struct {
	Build  string         `json:"build"`
	Sizes  map[string]int `json:"sizes"`
	Daemon Daemon         `json:"daemon,omitzero"`
}

// Daemon is where one daemon listens, and the key that it asks for.
type Daemon struct {
	Port int    `json:"port"`
	Key  string `json:"key"`
}

// WriteBound makes dir hold a copy of the extension that connects to one daemon, and never looks for another.
func WriteBound(dir string, daemon Daemon) error {
	contents, err := Files()
	if err != nil {
		return err
	}
	var bound stamp
	if err := json.Unmarshal(contents[stampFile], &bound); err != nil {
		return err
	}
	bound.Daemon = daemon
	if contents[stampFile], err = json.Marshal(bound); err != nil {
		return err
	}
	if err := replaceFolder(dir, contents); err != nil {
		return err
	}
	return os.Chmod(dir, 0o700) // It holds the key.
}

// Write makes dir hold this binary's extension. A failure leaves the old folder whole.
func Write(dir string) error {
	if BuildIn(dir) == Build() {
		return nil
	}
	contents, err := Files()
	if err != nil {
		return err
	}
	if err := replaceFolder(dir, contents); err != nil && BuildIn(dir) != Build() {
		return fmt.Errorf("cannot write the extension to %s: %w", dir, err)
	}
	return nil
}

func replaceFolder(dir string, contents map[string][]byte) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".extension-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	fresh, old := filepath.Join(staging, "new"), filepath.Join(staging, "old")
	for name, data := range contents {
		path := filepath.Join(fresh, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	if err := files.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := files.Rename(fresh, dir); err != nil {
		_ = files.Rename(old, dir)
		return err
	}
	return nil
}
