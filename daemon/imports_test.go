// Package daemon_test keeps the project's imports pointing the way that docs/internals/architecture.md describes.
package daemon_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/pillion-mcp/pillion/"

// rows go upward. A package may import its own row and those below. Any other package in daemon/internal
// is a caller or a feature, above them all, and the command is above that.
var rows = [][]string{
	{"config", "secret"},
	{"bridge", "tool"},
	{"browser", "policy", "history", "render", "extract", "pdftext", "llm"},
}

// importers says who may use each heavy library, so that it can be replaced in one place.
var importers = map[string][]string{
	"github.com/mark3labs/mcp-go":                  {"daemon/internal/mcpserver", "daemon/internal/task"},
	"github.com/modelcontextprotocol/go-sdk":       {"e2e"},
	"github.com/gorilla/websocket":                 {"daemon/internal/bridge", "daemon/internal/plugin", "daemon/internal/trajectory"},
	"github.com/dop251/goja":                       {"daemon/internal/plugin"},
	"github.com/evanw/esbuild":                     {"daemon/internal/plugin", "extension"},
	"github.com/anthropics/anthropic-sdk-go":       {"daemon/internal/llm"},
	"github.com/openai/openai-go":                  {"daemon/internal/llm"},
	"codeberg.org/readeck/go-readability":          {"daemon/internal/extract"},
	"github.com/JohannesKaufmann/html-to-markdown": {"daemon/internal/extract"},
	"github.com/ledongthuc/pdf":                    {"daemon/internal/pdftext"},
	"github.com/zalando/go-keyring":                {"daemon/internal/secret"},
	"github.com/kardianos/service":                 {"installer"},
	"fyne.io/systray":                              {"daemon/internal/tray"},
	"github.com/spf13/cobra":                       {"daemon/cmd"},
	"github.com/santhosh-tekuri/jsonschema":        {"daemon/internal/tool"},
}

func within(folder, parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") }

func height(folder string) int {
	switch {
	case within(folder, "e2e"):
		return len(rows) + 2
	case !within(folder, "daemon"):
		return -1
	case !within(folder, "daemon/internal"):
		return len(rows) + 1
	}
	if row := slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, strings.Split(folder, "/")[2]) }); row >= 0 {
		return row
	}
	return len(rows)
}

func TestImportsPointDown(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join("..", name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checkImport(t, name, strings.Trim(spec.Path.Value, `"`))
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func checkImport(t *testing.T, file, imported string) {
	folder := path.Dir(file)
	if own, ours := strings.CutPrefix(imported, module); ours && height(own) > height(folder) {
		t.Errorf("%s imports %s, which is above it", file, own)
	}
	for library, allowed := range importers {
		if within(imported, library) && !within(folder, "e2e") && !slices.ContainsFunc(allowed, func(parent string) bool { return within(folder, parent) }) {
			t.Errorf("%s imports %s, which belongs to %s", file, library, strings.Join(allowed, " and "))
		}
	}
}
