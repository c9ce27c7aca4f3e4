// Package manifest reads plugin.json, and answers what a plugin may do and when it loads.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pillion-mcp/pillion/internal/files"
)

// FileName is the manifest's name in a plugin's folder.
const FileName = "plugin.json"

const format = 1

// Manifest is a plugin.json that has passed its checks.
type Manifest struct {
	Format        int          `json:"manifestVersion"`
	Name          string       `json:"name"`
	Version       string       `json:"version"`
	Main          string       `json:"main"`
	Description   string       `json:"description"`
	Author        any          `json:"author"` // A name, or an object as in package.json.
	Compatibility string       `json:"compatibility"`
	Dependencies  []Dependency `json:"dependencies"`
	Provides      Provides     `json:"provides"`
	Configuration struct {
		Schema json.RawMessage `json:"schema"`
	} `json:"configuration"`
	Access
	// Warnings name the keys that mean nothing here.
	Warnings []string `json:"-"`
}

// Dependency is another plugin that must be loaded first.
type Dependency struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Optional bool   `json:"optional"`
}

// Read reads and checks the manifest in a plugin's folder.
func Read(folder string) (*Manifest, error) {
	text, err := files.ReadText(filepath.Join(folder, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; name a plugin's folder, or make one with `pillion plugin new`", folder, FileName)
	}
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse checks the text of a manifest.
func Parse(text []byte) (*Manifest, error) {
	var m Manifest
	if err := DecodeJSON(FileName, text, &m); err != nil {
		return nil, err
	}
	for _, check := range []func() error{m.checkIdentity, m.checkRanges, m.clean, m.Provides.check, m.checkSchema} {
		if err := check(); err != nil {
			return nil, fmt.Errorf("%s: %w", FileName, err)
		}
	}
	m.Warnings = unknownKeys(text)
	return &m, nil
}

// DecodeJSON decodes a file that a person wrote, and names the line of a mistake.
func DecodeJSON(name string, text []byte, into any) error {
	line := func(offset int64) int {
		return 1 + bytes.Count(text[:max(0, min(int(offset)-1, len(text)))], []byte("\n"))
	}
	err := json.Unmarshal(text, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: %w; JSON takes straight double quotes, no comments, and no comma after the last item", name, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		place := strings.TrimPrefix(wrong.Field, "Access.")
		if place == "" {
			place = "the file"
		}
		return fmt.Errorf("%s:%d: %s has a JSON %s where %s belongs", name, line(wrong.Offset), place, wrong.Value, shapeOf(wrong))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func shapeOf(wrong *json.UnmarshalTypeError) string {
	switch wrong.Type.Kind().String() {
	case "string":
		return "text in quotes"
	case "slice":
		return "a list in [ ]"
	case "struct", "map":
		return "an object in { }"
	case "bool":
		return "true or false"
	}
	return "a whole number"
}

// CheckName refuses a name that is unfit for a folder, a route or a table of config.toml.
func CheckName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if name == "" || len(name) > 64 || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"0123456789-_") != "" {
		return fmt.Errorf("%.80q is not a plugin name; use up to 64 letters, digits, - and _, starting with a letter", name)
	}
	if name == "directory" || name == "auto_load" {
		return fmt.Errorf("%q is a setting of [plugins]; choose another name", name)
	}
	return nil
}

// CleanName ignores letter case and stray spaces in a plugin's name.
func CleanName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func (m *Manifest) checkIdentity() error {
	if m.Format > format {
		return fmt.Errorf("manifestVersion is %d, and this Pillion reads up to %d; update Pillion", m.Format, format)
	}
	m.Name, m.Version = CleanName(m.Name), strings.TrimPrefix(strings.TrimSpace(m.Version), "v")
	m.Main = strings.ReplaceAll(strings.TrimSpace(m.Main), `\`, "/")
	if err := CheckName(m.Name); err != nil {
		return fmt.Errorf("name: %w", err)
	}
	if _, err := semver.StrictNewVersion(m.Version); err != nil {
		return fmt.Errorf("version: %.40q is not a semantic version; write three numbers, such as \"1.0.0\"", m.Version)
	}
	if !filepath.IsLocal(m.Main) {
		return fmt.Errorf("main: %.80q is not a file inside the plugin's folder; write one such as \"main.ts\"", m.Main)
	}
	return nil
}

func (m *Manifest) checkRanges() error {
	if _, err := parseRange(m.Compatibility); err != nil {
		return fmt.Errorf("compatibility: %w", err)
	}
	for i := range m.Dependencies {
		dependency := &m.Dependencies[i]
		dependency.Name = CleanName(dependency.Name)
		_, err := parseRange(dependency.Version)
		if err := errors.Join(CheckName(dependency.Name), err); err != nil {
			return fmt.Errorf("dependencies: %w", err)
		}
	}
	return nil
}

func parseRange(text string) (*semver.Constraints, error) {
	if text = strings.TrimSpace(text); text == "" {
		text = "*"
	}
	constraints, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("%.80q is not a range of versions; write one such as \"^1.2.0\" or \">=0.1.0\"", text)
	}
	return constraints, nil
}

// inRange treats a pre-release as the release that it leads to. A build with no number fits every range.
func inRange(version, wanted string) bool {
	parsed, err := semver.NewVersion(version)
	if err != nil {
		return true
	}
	constraints, err := parseRange(wanted)
	return err == nil && (constraints.Check(parsed) || constraints.Check(semver.New(parsed.Major(), parsed.Minor(), parsed.Patch(), "", "")))
}

// CheckCompatibility refuses a version of Pillion that the plugin was not written for.
func (m *Manifest) CheckCompatibility(pillion string) error {
	if !inRange(pillion, m.Compatibility) {
		return fmt.Errorf("its compatibility asks for Pillion %s, and this is %s; update the plugin or Pillion", m.Compatibility, pillion)
	}
	return nil
}

func unknownKeys(text []byte) (warnings []string) {
	checkInstalled := strings.Fields(`manifestversion name version main description author compatibility dependencies provides
		configuration permissions sites $schema license homepage repository keywords`)
	var all map[string]json.RawMessage
	_ = json.Unmarshal(text, &all) // It has been decoded once already.
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if !slices.Contains(checkInstalled, strings.ToLower(key)) {
			warnings = append(warnings, fmt.Sprintf("%s: the key %.40q is ignored; check its spelling", FileName, key))
		}
	}
	return warnings
}
