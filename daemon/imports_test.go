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

const (
	module = "github.com/pillion-mcp/pillion/"
	inner  = "daemon/internal/"
)

// group is a folder with everything below it. Its packages may import each other, and what is in mayImport.
type group struct {
	folder    string
	mayImport []string
}

// groups are the folders of daemon/internal, from the top down. Each may name only those after it.
// All of them may also use the libraries at the top of the repository: protocol, internal, extension and installer.
var groups = []group{
	{"cli", []string{"server", "desktop", "task", "script", "plugin", "safety", "content/render", "sandbox", "transport", "dispatch", "config"}},
	{"server", []string{"desktop", "task", "script", "collect", "plugin", "tools", "browser", "safety", "transport", "dispatch", "config"}},
	{"desktop", []string{"task/llm", "task/trajectory", "script/routine", "plugin", "safety/approvals", "safety/history", "safety/secrets", "transport", "dispatch", "config"}},
	{"task", []string{"script/routine", "browser", "safety/redact", "safety/risk", "safety/secrets", "content/render", "content/text", "transport/control", "dispatch", "config"}},
	{"script", []string{"job", "tools", "browser", "safety/approvals", "safety/redact", "safety/sites", "content/render", "content/text", "sandbox", "transport/bridge", "dispatch", "config"}},
	{"collect", []string{"job", "tools", "browser", "safety/redact", "content/records", "content/render", "dispatch"}},
	{"job", []string{"tools", "safety/gate", "dispatch"}},
	{"plugin", []string{"tools", "browser", "safety/sites", "content/text", "sandbox", "transport/control", "dispatch"}},
	{"tools", []string{"search", "browser", "safety/approvals", "safety/gate", "safety/redact", "safety/uploads", "content", "dispatch", "config"}},
	{"search", []string{"browser", "content/render", "content/text", "dispatch"}},
	{"browser", []string{"safety/gate", "content/text", "safety/sites", "content/render", "transport/bridge", "dispatch", "config"}},
	{"safety", []string{"content/render", "content/text", "dispatch", "config"}},
	{"content", []string{"dispatch"}},
	{"sandbox", nil},
	{"transport", []string{"dispatch", "config"}},
	{"dispatch", []string{"config"}},
	{"config", nil},
}

// outerGroups are all the other folders. Their paths start at the top of the repository.
var outerGroups = []group{
	{"e2e", []string{"extension", "protocol", "internal"}},
	{"daemon/cmd", []string{inner + "cli"}},
	{"daemon/plugins", []string{inner + "plugin/manifest", "internal"}},
	{"installer", []string{"extension", "protocol", "internal"}},
	{"extension", []string{"internal"}},
	{"protocol/gen", []string{"protocol", "internal"}},
	{"protocol", nil},
	{"internal", nil},
}

// importers says who may use each heavy library, so that it can be replaced in one place.
var importers = map[string][]string{
	"codeberg.org/readeck/go-readability":          {inner + "content/extract"},
	"fyne.io/systray":                              {inner + "desktop/tray"},
	"github.com/JohannesKaufmann/html-to-markdown": {inner + "content/extract"},
	"github.com/Microsoft/go-winio":                {inner + "transport/control"},
	"github.com/anthropics/anthropic-sdk-go":       {inner + "task/llm"},
	"github.com/dop251/goja":                       {inner + "sandbox"},
	"github.com/evanw/esbuild":                     {inner + "sandbox", inner + "plugin", inner + "script", "extension"},
	"github.com/go-viper/mapstructure":             {inner + "config"},
	"github.com/godbus/dbus":                       {inner + "desktop/tray", "e2e"},
	"github.com/gorilla/websocket":                 {inner + "transport/bridge"},
	"github.com/kardianos/service":                 {"installer"},
	"github.com/ledongthuc/pdf":                    {inner + "content/pdf"},
	"github.com/mark3labs/mcp-go":                  {inner + "transport/mcp", inner + "task/mcpclient"},
	"github.com/modelcontextprotocol/go-sdk":       {"e2e"},
	"github.com/openai/openai-go":                  {inner + "task/llm"},
	"github.com/santhosh-tekuri/jsonschema":        {inner + "dispatch"},
	"github.com/spf13/cobra":                       {inner + "cli"},
	"github.com/xuri/excelize":                     {inner + "content/document"},
	"github.com/zalando/go-keyring":                {inner + "safety/secrets"},
	"golang.org/x/text/encoding":                   {"internal/files"},
}

func within(folder string, parents ...string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return strings.HasPrefix(folder+"/", parent+"/") })
}

func indexOf(table []group, folder string) int {
	return slices.IndexFunc(table, func(g group) bool { return within(folder, g.folder) })
}

// allowedImports lists the project's folders that a package may import. It is empty for a package in no group.
func allowedImports(folder string) []string {
	if i := indexOf(outerGroups, folder); i >= 0 {
		return append([]string{outerGroups[i].folder}, outerGroups[i].mayImport...)
	}
	name, isInner := strings.CutPrefix(folder, inner)
	i := indexOf(groups, name)
	if !isInner || i < 0 {
		return nil
	}
	allowed := []string{"protocol", "internal", "extension", "installer", inner + groups[i].folder}
	for _, other := range groups[i].mayImport {
		allowed = append(allowed, inner+other)
	}
	if within(name, "cli/plugincmd") {
		allowed = append(allowed, "daemon/plugins") // The starter plugin, for `pillion plugin new`.
	}
	return allowed
}

func isAllowed(folder, imported string) bool {
	if own, ours := strings.CutPrefix(imported, module); ours {
		return within(own, allowedImports(folder)...)
	}
	for library, allowed := range importers {
		if within(imported, library) {
			return within(folder, allowed...)
		}
	}
	return true
}

func TestTheGroupsPointDown(t *testing.T) {
	for i, g := range groups {
		for _, other := range g.mayImport {
			if indexOf(groups, other) <= i {
				t.Errorf("%s may import %s, which is not a group below it", g.folder, other)
			}
		}
	}
}

func TestWrongImportsAreRefused(t *testing.T) {
	for folder, imported := range map[string]string{
		inner + "safety/gate": module + inner + "browser",
		inner + "tools":       module + inner + "transport/bridge",
		inner + "plugin":      "github.com/dop251/goja/parser",
		"internal/files":      module + "protocol",
	} {
		if isAllowed(folder, imported) {
			t.Errorf("%s may import %s", folder, imported)
		}
	}
}

func TestEveryImportIsAllowed(t *testing.T) {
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
		if allowedImports(path.Dir(name)) == nil {
			t.Errorf("%s is in no group; add its folder to a table in daemon/imports_test.go", name)
		}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !isAllowed(path.Dir(name), imported) {
				t.Errorf("%s imports %s, which the tables in daemon/imports_test.go do not allow", name, imported)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
