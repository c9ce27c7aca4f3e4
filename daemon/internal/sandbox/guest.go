package sandbox

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// ownFiles hold the globals that every script gets, and the functions through which a runtime makes requests.
//
//go:embed guest/*.ts
var ownFiles embed.FS

// Runtime is trusted TypeScript that runs before a bundle and gives it its API, as text by path.
//
// Its guest/main.ts exports receive(request, answer), which gets each request of Process.Run as JSON and
// calls answer once with JSON. It finds the bundle's exports in the global bundleExports, and may import
// its own files and those in sandbox/guest by their relative paths.
type Runtime map[string]string

// ReadRuntime reads a runtime from embedded files.
func ReadRuntime(embedded embed.FS) Runtime {
	runtime := Runtime{}
	_ = fs.WalkDir(embedded, ".", func(name string, _ fs.DirEntry, _ error) error {
		if text, err := embedded.ReadFile(name); err == nil {
			runtime[name] = string(text)
		}
		return nil
	})
	return runtime
}

func (r Runtime) build() (string, error) {
	const ownFolder = "sandbox/guest/"
	all := maps.Clone(r)
	for name, text := range ReadRuntime(ownFiles) {
		all[ownFolder+path.Base(name)] = text
	}
	inMemory := func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, func(file api.OnResolveArgs) (api.OnResolveResult, error) {
			name := path.Join(path.Dir(file.Importer), file.Path+".ts")
			if strings.Contains(name, ownFolder) {
				name = ownFolder + path.Base(name)
			}
			if _, found := all[name]; !found {
				return api.OnResolveResult{}, fmt.Errorf("the runtime has no file %s", name)
			}
			return api.OnResolveResult{Path: name, Namespace: "guest"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "."}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
			return api.OnLoadResult{Contents: new(all[file.Path]), Loader: api.LoaderTS}, nil
		})
	}
	result := api.Build(api.BuildOptions{
		Stdin:      &api.StdinOptions{Contents: "import 'sandbox/guest/globals'; export * from 'guest/main';"},
		Bundle:     true,
		Format:     api.FormatIIFE,
		GlobalName: "guest",
		Target:     api.ES2022,
		Supported:  unsupportedSyntax(),
		Plugins:    []api.Plugin{{Name: "guest", Setup: inMemory}},
	})
	if len(result.Errors) > 0 {
		return "", Source{}.buildError(result.Errors)
	}
	return string(result.OutputFiles[0].Contents), nil
}

// parseURL gives the guest's URL class its parts.
func parseURL(address, base string) (map[string]string, error) {
	parsed, err := url.Parse(base)
	if err == nil {
		parsed, err = parsed.Parse(strings.TrimSpace(address))
	}
	if err != nil || !parsed.IsAbs() {
		return nil, fmt.Errorf("%.200q is not a URL", address)
	}
	pathname := parsed.Opaque + parsed.EscapedPath()
	if pathname == "" {
		pathname = "/"
	}
	return map[string]string{
		"scheme": parsed.Scheme, "host": strings.ToLower(parsed.Host), "port": parsed.Port(),
		"pathname": pathname, "query": parsed.RawQuery, "fragment": parsed.EscapedFragment(),
	}, nil
}
