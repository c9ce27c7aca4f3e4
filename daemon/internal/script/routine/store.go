package routine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/script"
	"github.com/pillion-mcp/pillion/internal/files"
	"github.com/pillion-mcp/pillion/protocol"
)

// previousFolder keeps the last version of a routine that was replaced or removed.
const previousFolder = ".previous"

// Store is the folder of routines. It looks at the folder at each use, so a saved file is in force at once.
type Store struct {
	folder  string
	inspect func(ctx context.Context, code string) (json.RawMessage, error)

	mu sync.Mutex
	// loaded has each file's routine, and how the file was when it was read.
	loaded map[string]loadedFile
}

type loadedFile struct {
	*Routine
	info fs.FileInfo
}

// NewStore makes a store for a folder, which need not exist.
func NewStore(folder string) *Store {
	return &Store{folder: folder, inspect: (&script.Inspector{}).Meta}
}

// List returns every routine by name, broken ones included.
func (s *Store) List(ctx context.Context) []*Routine {
	entries, _ := os.ReadDir(s.folder)
	s.mu.Lock()
	defer s.mu.Unlock()
	all, current := []*Routine{}, map[string]loadedFile{}
	for _, entry := range entries {
		extension, path := filepath.Ext(entry.Name()), filepath.Join(s.folder, entry.Name())
		info, err := os.Stat(path)
		if !slices.Contains([]string{".js", ".ts"}, strings.ToLower(extension)) || strings.HasPrefix(entry.Name(), ".") || err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, known := s.loaded[path]
		if !known || !os.SameFile(info, file.info) || info.Size() != file.info.Size() || !info.ModTime().Equal(file.info.ModTime()) {
			// A call that is cancelled meanwhile must not leave the file marked as broken.
			file = loadedFile{s.load(context.WithoutCancel(ctx), strings.TrimSuffix(entry.Name(), extension), path), info}
		}
		current[path] = file
		if twin := slices.IndexFunc(all, func(other *Routine) bool { return other.Name == file.Name }); twin >= 0 {
			all[twin] = &Routine{Name: file.Name, Path: path, Problem: "two files have this name; remove one"}
		} else {
			all = append(all, file.Routine)
		}
	}
	s.loaded = current
	return all
}

func (s *Store) load(ctx context.Context, name, path string) *Routine {
	var routine *Routine
	code, err := files.ReadText(path)
	if err == nil {
		routine, err = s.Parse(ctx, name, string(code))
	}
	if err != nil {
		routine = &Routine{Name: strings.ToLower(render.Line(name)), Code: string(code), Problem: render.Line(err.Error())}
	}
	routine.Path = path
	return routine
}

// Parse checks code, and returns the routine that it would be.
func (s *Store) Parse(ctx context.Context, name, code string) (*Routine, error) {
	name, err := NormalName(name)
	if err != nil {
		return nil, err
	}
	code = strings.TrimPrefix(strings.ReplaceAll(code, "\r\n", "\n"), "\uFEFF")
	if len(code) > script.MaxCodeChars {
		return nil, fmt.Errorf("it is over the limit of %d characters; split it", script.MaxCodeChars)
	}
	for number, line := range strings.Split(code, "\n") {
		// What the user reads must be what runs.
		if strings.ContainsFunc(line, func(r rune) bool {
			return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
		}) {
			return nil, fmt.Errorf("line %d: it has a control character; write that as an escape, such as \\u202e", number+1)
		}
	}
	if !script.IsModule(code) {
		return nil, errors.New("it has no default export; write export default async (page, { subject }) => { … }")
	}
	meta, err := s.inspect(ctx, code)
	if err != nil {
		return nil, err
	}
	routine := &Routine{Name: name, Code: code, Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(code)))}
	return routine, routine.setMeta(meta)
}

// Find returns the routine with a name, which may be broken, or nil.
func (s *Store) Find(ctx context.Context, name string) *Routine {
	for _, each := range s.List(ctx) {
		if strings.EqualFold(each.Name, strings.TrimSpace(name)) {
			return each
		}
	}
	return nil
}

// Missing is the error for a name that Find does not know.
func Missing(name string) error {
	return protocol.Errorf(protocol.CodeNotFound, "There is no routine named %s. `pillion routine list` shows those that exist.", render.Quote(render.Clip(name, 80)))
}

// Save writes a parsed routine, in the place of any of its name, and sets its Path.
func (s *Store) Save(ctx context.Context, routine *Routine) error {
	routine.Path = filepath.Join(s.folder, routine.Name+".js")
	if old := s.Find(ctx, routine.Name); old != nil {
		if err := s.keepPrevious(old); err != nil {
			return err
		}
		routine.Path = old.Path
	}
	return files.Write(routine.Path, []byte(routine.Code), 0o600)
}

// SaveGenerated saves code that Generate wrote, and tells the user what to do next.
func (s *Store) SaveGenerated(ctx context.Context, name string, generated Generated) (string, error) {
	routine, err := s.Parse(ctx, name, generated.Code)
	if err == nil {
		err = s.Save(ctx, routine)
	}
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("Saved %s at %s.", routine.Signature(), routine.Path)}
	if generated.Missing > 0 {
		lines = append(lines, fmt.Sprintf("Warning: %s could not be written, and the routine stops there. Edit the file first.", render.Count(generated.Missing, "step")))
	}
	for _, secret := range generated.Secrets {
		lines = append(lines, fmt.Sprintf("It types a password, which was not recorded. Store it with `pillion secret set %s --site %s`.", secret.Name, secret.Site))
	}
	return strings.Join(append(lines, fmt.Sprintf("Run it with `pillion routine run %s`.", routine.Name)), "\n"), nil
}

// Remove deletes a routine, and returns where its last version is kept.
func (s *Store) Remove(routine *Routine) (kept string, err error) {
	if err := s.keepPrevious(routine); err != nil {
		return "", err
	}
	return s.previousPath(routine), os.Remove(routine.Path)
}

func (s *Store) previousPath(routine *Routine) string {
	return filepath.Join(s.folder, previousFolder, filepath.Base(routine.Path))
}

func (s *Store) keepPrevious(routine *Routine) error {
	content, err := os.ReadFile(routine.Path)
	if err != nil {
		return err
	}
	return files.Write(s.previousPath(routine), content, 0o600)
}
