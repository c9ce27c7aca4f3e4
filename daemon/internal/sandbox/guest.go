package sandbox

import (
	"embed"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// guest holds the code that gives a plugin its API. It is a convenience, and enforces nothing.
//
//go:embed guest/*.ts
var guest embed.FS

func buildGuest() (string, error) {
	embedded := func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, func(file api.OnResolveArgs) (api.OnResolveResult, error) {
			return api.OnResolveResult{Path: path.Join("guest", file.Path+".ts"), Namespace: "guest"}, nil
		})
		build.OnLoad(api.OnLoadOptions{Filter: "."}, func(file api.OnLoadArgs) (api.OnLoadResult, error) {
			text, err := guest.ReadFile(file.Path)
			return api.OnLoadResult{Contents: new(string(text)), Loader: api.LoaderTS}, err
		})
	}
	result := api.Build(api.BuildOptions{
		EntryPoints: []string{"main"},
		Bundle:      true,
		Format:      api.FormatIIFE,
		GlobalName:  "guest",
		Target:      api.ES2022,
		Supported:   unsupportedSyntax(),
		Plugins:     []api.Plugin{{Name: "guest", Setup: embedded}},
	})
	if len(result.Errors) > 0 {
		return "", buildError(result.Errors)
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
