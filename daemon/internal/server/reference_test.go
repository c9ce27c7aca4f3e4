package server

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/daemon/internal/tools"
	"github.com/pillion-mcp/pillion/daemon/internal/transport/mcp"
	"github.com/pillion-mcp/pillion/internal/files"
)

var update = flag.Bool("update", false, "write the golden schemas and docs/reference/tools.md")

const referenceHead = `# Tools

<!-- Generated from the tools by make generate. -->

Each page tool also takes ` + "`tab`" + `, an id from ` + "`browser_tabs`" + `. Required arguments are bold. Tools with Playwright MCP's
names take its arguments, with ` + "`ref`, `startRef`, `endRef` and `element`" + ` too. [Pages and actions](actions.md) explains targets
and replies; see also [auto-search](search.md), [reading](reading.md) and [tasks](tasks.md).
`

func golden(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := files.Write(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is out of date. If the change is meant, and breaks no caller, run make generate", path)
	}
}

type property struct {
	Type        any
	Description string
	Enum        []any
	Default     any
	Items       *property
	Properties  map[string]property
	Required    []string
}

func (p property) kind() string {
	switch {
	case len(p.Enum) > 0:
		return "`" + strings.ReplaceAll(strings.Trim(fmt.Sprint(p.Enum), "[]"), " ", "`, `") + "`"
	case p.Items != nil:
		return "list of " + p.Items.kind()
	case len(p.Properties) > 0:
		return "{" + strings.Join(slices.Sorted(maps.Keys(p.Properties)), ", ") + "}"
	}
	return fmt.Sprint(p.Type)
}

func referenceEntry(t *testing.T, each dispatch.Tool) string {
	var schema property
	if err := json.Unmarshal(each.InputSchema, &schema); err != nil {
		t.Fatal(err)
	}
	entry := fmt.Sprintf("\n### %s\n\n%s\n", each.Name, each.Description)
	delete(schema.Properties, "tab")
	if len(schema.Properties) > 0 {
		entry += "\n| Argument | Takes | Notes |\n|---|---|---|\n"
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		argument, label := schema.Properties[name], "`"+name+"`"
		if slices.Contains(schema.Required, name) {
			label = "**" + label + "**"
		}
		if argument.Default != nil {
			argument.Description += fmt.Sprintf(" (default %v)", argument.Default)
		}
		entry += fmt.Sprintf("| %s | %s | %s |\n", label, argument.kind(), strings.TrimSpace(argument.Description))
	}
	return entry
}

func TestSchemasAndTheReferenceAreCurrent(t *testing.T) {
	all := BuiltInTools()
	reference := referenceHead
	for _, toolset := range []string{dispatch.SetRead, dispatch.SetAct, dispatch.SetDebug, dispatch.SetTasks} {
		reference += "\n## The `" + toolset + "` toolset\n"
		for _, each := range all {
			if each.Toolset == toolset {
				reference += referenceEntry(t, each)
				listed, _ := json.MarshalIndent(mcp.Describe(each), "", "  ")
				golden(t, filepath.Join("testdata", "tools", each.Name+".json"), string(listed)+"\n")
			}
		}
	}
	golden(t, "../../../docs/reference/tools.md", reference)
	if released, _ := os.ReadDir("testdata/tools"); len(released) != len(all) {
		t.Errorf("there are %d golden schemas and %d tools; a released tool must stay", len(released), len(all))
	}
}

func TestTheDefaultToolListIsSmall(t *testing.T) {
	size := 0
	for _, each := range tools.All(&tools.Deps{}) {
		if each.Unlisted {
			continue
		}
		listed, _ := json.Marshal(mcp.Describe(each))
		size += len(listed) + 1
	}
	if t.Log(size, "bytes"); size >= 18_000 {
		t.Errorf("tools/list has %d bytes, and every conversation pays for them", size)
	}
}
