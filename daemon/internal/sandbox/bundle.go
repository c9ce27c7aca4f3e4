package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxSourceBytes = 8 << 20
	// exportsName is the global that holds the bundle's exports.
	exportsName = "pluginExports"
)

// Bundle is a plugin's code as one script. The daemon keeps it, so a restart never meets a broken edit.
type Bundle struct {
	Code      string
	SourceMap string
}

type source struct{ Folder, Main string }

// unsupportedSyntax names the syntax of ES2022 that the interpreter does not have.
func unsupportedSyntax() map[string]bool {
	return map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "hashbang": false}
}

func (s source) build() (Bundle, error) {
	folder, err := filepath.EvalSymlinks(s.Folder)
	if err != nil {
		return Bundle{}, err
	}
	if _, err := os.Stat(filepath.Join(folder, s.Main)); err != nil {
		return Bundle{}, fmt.Errorf("plugin.json: main names %s, which is not in the folder", s.Main)
	}
	result := api.Build(api.BuildOptions{
		AbsWorkingDir:  folder,
		EntryPoints:    []string{"./" + s.Main},
		Outfile:        "bundle.js",
		Bundle:         true,
		Format:         api.FormatIIFE,
		GlobalName:     exportsName,
		Target:         api.ES2022,
		Supported:      unsupportedSyntax(),
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		LegalComments:  api.LegalCommentsNone,
		// A tsconfig.json could extend any file on the machine.
		TsconfigRaw: "{}",
		Plugins: []api.Plugin{{Name: "folder", Setup: func(build api.PluginBuild) {
			build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "file"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
				text, err := readSource(folder, file.Path)
				return api.OnLoadResult{Contents: &text, Loader: api.LoaderDefault}, err
			})
		}}},
	})
	if len(result.Errors) > 0 {
		return Bundle{}, buildError(result.Errors)
	}
	var bundle Bundle
	for _, file := range result.OutputFiles {
		switch filepath.Base(file.Path) {
		case "bundle.js":
			bundle.Code = string(file.Contents)
		case "bundle.js.map":
			bundle.SourceMap = string(file.Contents)
		}
	}
	return bundle, nil
}

// readSource is the only way into a bundle, so an import cannot bring in one of the user's files.
func readSource(folder, path string) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if inside, err := filepath.Rel(folder, real); err != nil || !filepath.IsLocal(inside) {
		return "", errors.New("this import is outside the plugin's folder; copy the file or install the package there")
	}
	if info, err := os.Stat(real); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return "", fmt.Errorf("%s is not a plain file of at most %d MiB", filepath.Base(path), maxSourceBytes>>20)
	}
	text, err := os.ReadFile(real)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	// The bundler would read whatever file such a comment names.
	for _, mark := range []string{"#", "@"} {
		text = bytes.ReplaceAll(text, []byte(mark+" sourceMappingURL="), []byte(mark+" sourceMappingOff="))
	}
	return string(text), err
}

func buildError(messages []api.Message) error {
	var lines []string
	for _, message := range messages[:min(len(messages), 3)] {
		line := message.Text
		if strings.HasPrefix(line, "Could not resolve") {
			line += " (a plugin has only its own folder, and none of Node's modules)"
		}
		if at := message.Location; at != nil {
			line = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, line)
		}
		lines = append(lines, line)
	}
	return errors.New(strings.Join(lines, "; "))
}
