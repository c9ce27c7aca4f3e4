package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pillion-mcp/pillion/internal/files"
)

const (
	maxSourceBytes = 8 << 20
	// exportsName is the global that holds the bundle's exports.
	exportsName = "bundleExports"
)

// Bundle is a source as one script. A caller that keeps it can restart from it, whatever has happened to the files since.
type Bundle struct {
	Code      string
	SourceMap string
}

// Source is TypeScript or JavaScript to run: the file Main in Folder with what it imports from there, or else Text.
type Source struct {
	// Kind is what errors call the source, such as "plugin".
	Kind   string
	Folder string
	// Main also names Text in errors, and its extension gives the language.
	Main string
	Text string
}

// unsupportedSyntax names the syntax of ES2022 that the interpreter does not have.
func unsupportedSyntax() map[string]bool {
	return map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "hashbang": false}
}

func (s Source) build() (Bundle, error) {
	options := api.BuildOptions{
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
	}
	if s.Folder == "" {
		// With no folder to resolve from, every import fails.
		options.Stdin = &api.StdinOptions{Contents: disableSourceMaps(s.Text), Sourcefile: s.Main, Loader: api.LoaderDefault}
	} else {
		folder, err := filepath.EvalSymlinks(s.Folder)
		if err != nil {
			return Bundle{}, err
		}
		options.AbsWorkingDir, options.EntryPoints = folder, []string{"./" + s.Main}
		options.Plugins = []api.Plugin{{Name: "folder", Setup: func(build api.PluginBuild) {
			build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: "file"}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
				text, err := s.readFile(folder, file.Path)
				return api.OnLoadResult{Contents: &text, Loader: api.LoaderDefault}, err
			})
		}}}
	}
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return Bundle{}, s.buildError(result.Errors)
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

// readFile is the only way into a bundle, so an import cannot bring in one of the user's files.
func (s Source) readFile(folder, path string) (string, error) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if inside, err := filepath.Rel(folder, real); err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("this import is outside the %s's folder; copy the file or install the package there", s.Kind)
	}
	if info, err := os.Stat(real); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return "", fmt.Errorf("%s is not a plain file of at most %d MiB", filepath.Base(path), maxSourceBytes>>20)
	}
	text, err := os.ReadFile(real)
	if err == nil {
		text, err = files.Decode(text)
	}
	return disableSourceMaps(string(text)), err
}

// disableSourceMaps breaks the comments that name a source map, because the bundler would read any file that they name.
func disableSourceMaps(text string) string {
	return strings.NewReplacer("# sourceMappingURL=", "# sourceMappingOff=", "@ sourceMappingURL=", "@ sourceMappingOff=").Replace(text)
}

func (s Source) buildError(messages []api.Message) error {
	var lines []string
	for _, message := range messages[:min(len(messages), 3)] {
		line := message.Text
		if strings.HasPrefix(line, "Could not resolve") {
			line += fmt.Sprintf(" (a %s has only its own folder, and none of Node's modules)", s.Kind)
		}
		if at := message.Location; at != nil {
			line = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, line)
		}
		lines = append(lines, line)
	}
	return errors.New(strings.Join(lines, "; "))
}
