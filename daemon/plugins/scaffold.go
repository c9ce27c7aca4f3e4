// Package plugins holds the example plugins and the API's types, and starts new plugins from the starter example.
package plugins

import (
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/plugin/manifest"
	"github.com/pillion-mcp/pillion/internal/files"
)

//go:embed pillion.d.ts starter
var embedded embed.FS

const tsconfig = `{
  "compilerOptions": {
    "strict": true,
    "noEmit": true,
    "target": "ES2022",
    "lib": ["ES2022"],
    "types": [],
    "module": "ESNext",
    "moduleResolution": "bundler"
  }
}
`

// Scaffold writes a working plugin into a new or empty folder, and names it after the folder.
func Scaffold(folder string) (name string, err error) {
	name = manifest.CleanName(filepath.Base(folder))
	if err := manifest.CheckName(name); err != nil {
		return "", err
	}
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return "", fmt.Errorf("%s already has files in it; choose another name", folder)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	toolPrefix := fmt.Sprintf("%.50s_", strings.ReplaceAll(name, "-", "_"))
	rename := strings.NewReplacer("starter_", toolPrefix, "starter", name, "'../pillion'", "'./pillion'")
	for _, source := range []string{"pillion.d.ts", "starter/plugin.json", "starter/main.ts", "starter/plugin.test.json"} {
		text, err := embedded.ReadFile(source)
		if err == nil {
			err = files.Write(filepath.Join(folder, path.Base(source)), []byte(rename.Replace(string(text))), 0o644)
		}
		if err != nil {
			return "", err
		}
	}
	return name, files.Write(filepath.Join(folder, "tsconfig.json"), []byte(tsconfig), 0o644)
}
