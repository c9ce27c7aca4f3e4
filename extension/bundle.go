package extension

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pillion-mcp/pillion/internal/icon"
	"github.com/pillion-mcp/pillion/internal/version"
)

type script struct {
	entry, output string
	format        api.Format
}

// Files returns the built extension, by slash-separated path.
func Files() (map[string][]byte, error) {
	scripts := []script{{"src/worker/main.ts", "worker.js", api.FormatESModule}, {"src/page/main.ts", "page.js", api.FormatIIFE}}
	copied := map[string]string{"manifest.json": "manifest.json", "style.css": "src/ui/style.css"}
	// Each folder src/ui/NAME with an index.html is a page: NAME.html, NAME.js from main.ts, and NAME.css from style.css.
	pages, _ := fs.Glob(sources, "src/ui/*/index.html")
	for _, page := range pages {
		folder := path.Dir(page)
		name := path.Base(folder)
		scripts = append(scripts, script{folder + "/main.ts", name + ".js", api.FormatESModule})
		copied[name+".html"], copied[name+".css"] = page, folder+"/style.css"
	}
	contents := map[string][]byte{}
	for _, script := range scripts {
		code, err := bundle(script.entry, script.format)
		if err != nil {
			return nil, err
		}
		contents[script.output] = code
	}
	for output, source := range copied {
		if data, err := sources.ReadFile(source); err == nil {
			contents[output] = data
		}
	}
	contents["manifest.json"] = bytes.Replace(contents["manifest.json"], []byte("0.0.0"), []byte(manifestVersion()), 1)
	for _, size := range []int{16, 32, 48, 128} {
		contents[fmt.Sprintf("icons/%d.png", size)] = icon.PNG(size, icon.Plain)
	}
	stamp := stamp{Build: Build(), Sizes: map[string]int{}}
	for name, data := range contents {
		stamp.Sizes[name] = len(data)
	}
	var err error
	contents[stampFile], err = json.Marshal(stamp)
	return contents, err
}

// manifestVersion is the release's number alone, which is all that a manifest may hold.
func manifestVersion() string {
	if number := regexp.MustCompile(`^v?(\d+\.\d+\.\d+)`).FindStringSubmatch(version.Version); number != nil && number[1] != "0.0.0" {
		return number[1]
	}
	return "0.0.1"
}

// bundle keeps the worker's names and syntax as written: it sends some functions to pages as text,
// where a helper that the bundler added would be missing.
func bundle(entry string, format api.Format) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{entry},
		Bundle:      true,
		Format:      format,
		Target:      api.ESNext,
		// The page script is parsed anew in every document that the agent reads.
		MinifyWhitespace:  format == api.FormatIIFE,
		MinifySyntax:      format == api.FormatIIFE,
		MinifyIdentifiers: format == api.FormatIIFE,
		Define:            map[string]string{"PILLION_BUILD": strconv.Quote(Build())},
		Plugins:           []api.Plugin{{Name: "embedded", Setup: serveSources}},
	})
	if len(result.Errors) > 0 {
		messages := api.FormatMessages(result.Errors, api.FormatMessagesOptions{Kind: api.ErrorMessage})
		return nil, fmt.Errorf("cannot bundle %s:\n%s", entry, strings.Join(messages, ""))
	}
	return result.OutputFiles[0].Contents, nil
}

func serveSources(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		name := path.Join(path.Dir(args.Importer), args.Path)
		return api.OnResolveResult{Path: strings.TrimSuffix(name, ".ts") + ".ts", Namespace: "pillion"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: "."}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		source, err := sources.ReadFile(args.Path)
		return api.OnLoadResult{Contents: new(string(source)), Loader: api.LoaderTS}, err
	})
}
