// Package recipe reads recipes: a goal, where it starts, its checkpoints, and how to tell that it is done.
package recipe

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/files"
)

//go:embed builtin/*.toml
var builtIn embed.FS

// BuiltIn is the Source of a recipe that ships with Pillion.
const BuiltIn = "built in"

const version = 1

// Recipe is a task's description. A plain goal is a recipe with nothing else in it.
type Recipe struct {
	Name        string             `toml:"-" json:"name,omitempty"`
	Source      string             `toml:"-" json:"-"`
	Version     int                `toml:"version" json:"-"`
	Description string             `toml:"description" json:"-"`
	URL         string             `toml:"url" json:"url,omitempty"`
	Goal        string             `toml:"goal" json:"goal"`
	Prompt      string             `toml:"prompt" json:"prompt,omitempty"`
	Variables   map[string]string  `toml:"variables" json:"-"`
	Checkpoints []config.Condition `toml:"checkpoint" json:"checkpoints,omitempty"`
	Success     []config.Condition `toml:"success" json:"success,omitempty"`
	Failure     []config.Condition `toml:"failure" json:"failure,omitempty"`
}

// Entry is a recipe's name and the place that it comes from: a path, or BuiltIn.
type Entry struct{ Name, Source string }

// List returns the recipes in the user's folder and the built-in ones that those do not replace.
func List(dir string) ([]Entry, error) {
	own, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	shipped, _ := builtIn.ReadDir("builtin")
	var entries []Entry
	for i, file := range slices.Concat(own, shipped) {
		name, isRecipe := strings.CutSuffix(strings.ToLower(file.Name()), ".toml")
		if !isRecipe || strings.HasPrefix(name, ".") || slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name }) {
			continue
		}
		entry := Entry{name, BuiltIn}
		if i < len(own) {
			entry.Source = filepath.Join(dir, file.Name())
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}

// Find looks a recipe up by its name, in any letter case.
func Find(dir, name string) (Entry, error) {
	entries, err := List(dir)
	if err != nil {
		return Entry{}, err
	}
	var names []string
	for _, entry := range entries {
		if entry.Name == strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".toml") {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	return Entry{}, fmt.Errorf("there is no recipe named %.80q; choose from %s, or write your own in %s", name, strings.Join(names, ", "), dir)
}

// FindNameOrPath is Find for a command line, where the path of a file will do too.
func FindNameOrPath(dir, name string) (Entry, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() && (strings.ContainsAny(name, `/\`) || strings.EqualFold(filepath.Ext(name), ".toml")) {
		return Entry{strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), name}, nil
	}
	return Find(dir, name)
}

// Text returns the recipe's file.
func (e Entry) Text() ([]byte, error) {
	if e.Source == BuiltIn {
		return builtIn.ReadFile("builtin/" + e.Name + ".toml")
	}
	return files.ReadText(e.Source)
}

// Load reads and checks the recipe.
func (e Entry) Load() (Recipe, error) {
	loaded := Recipe{Name: e.Name, Source: e.Source, Version: version}
	var err error
	if e.Source == BuiltIn {
		text, _ := e.Text()
		err = config.DecodeTOMLText(e.Name, string(text), &loaded)
	} else {
		err = config.DecodeTOML(e.Source, &loaded)
	}
	if err != nil {
		return loaded, err
	}
	// In double quotes TOML reads \b as a backspace, and the checkpoint would silently never match.
	loaded = loaded.mapPatterns(func(pattern string) string { return strings.ReplaceAll(pattern, "\b", `\b`) })
	if err := loaded.Check(); err != nil {
		return loaded, fmt.Errorf("%s: %w", e.Source, err)
	}
	return loaded, nil
}

// Check reports what would keep the recipe from doing what it says.
func (r Recipe) Check() error {
	switch {
	case r.Version > version:
		return fmt.Errorf("the recipe has version %d, and this Pillion reads version %d; update Pillion", r.Version, version)
	case strings.TrimSpace(r.Goal) == "":
		return errors.New(`there is no goal; write one like goal = "Cancel the membership."`)
	case slices.ContainsFunc(slices.Concat(r.Success, r.Failure), func(c config.Condition) bool { return c.Tool != "" }):
		return errors.New("success and failure are tested on a page, where there is no tool; use element, url, title or text")
	}
	for _, condition := range slices.Concat(r.Checkpoints, r.Success, r.Failure) {
		if err := condition.Check(); err != nil {
			return err
		}
	}
	return nil
}

func (r Recipe) mapPatterns(change func(string) string) Recipe {
	for _, list := range []*[]config.Condition{&r.Checkpoints, &r.Success, &r.Failure} {
		*list = slices.Clone(*list)
		for i, c := range *list {
			(*list)[i] = config.Condition{Element: change(c.Element), Tool: change(c.Tool), URL: change(c.URL), Title: change(c.Title), Text: change(c.Text)}
		}
	}
	return r
}
