package frontends

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// server puts a front end on a site, and returns the path to start from.
type server func(*testing.T, *http.ServeMux) string

type frontEnd struct {
	name  string
	serve server
	// hit matches the title of a record that the query must bring. With a count, it matches them all, and so many differ.
	query, hit string
	count      int
}

// The widgets and the generated sites all hold these recipes.
var recipes = []string{"Plum jam", "Pear cider", "Plum tart", "Apple sauce", "Dried plum", "Quince paste", "Fig roll", "Cherry pie"}

const plums = `(?i)^(plum ?jam|plum ?tart|dried ?plum)$`

var frontEnds = []frontEnd{
	{"Sphinx", manual("python3.11-doc", "python3.11/html"), "namedtuple", `collections\.namedtuple`, 0},
	{"Sphinx with Furo", manual("python-structlog-doc", "python-structlog-doc/html"), "processors", `^Processors$`, 0},
	{"MkDocs", manual("mkdocs-doc", "mkdocs/html"), "deploying", `(?i)^Deploying`, 0},
	{"Doxygen", manual("libssh-doc", "libssh-dev/html"), "ssh_connect", `ssh_connect`, 0},
	{"Javadoc", manual("libcommons-io-java-doc", "libcommons-io-java/api"), "TeeWriter", `output\.TeeWriter`, 0},
	{"gi-docgen", manual("libjson-glib-doc", "json-glib-1.0"), "generator", `Generator`, 0},
	{"rustdoc", manualAt("cargo-doc", "cargo/doc", "/syn/"), "parse_file", `parse_file`, 0},
	{"Pagefind", generated(pagefind), "plum", plums, 3},
	{"docsify", docsify, "plum", plums, 3},
	{"DataTables", widget("datatables"), "plum", plums, 3},
	{"Grid.js", widget("gridjs"), "plum", plums, 3},
	{"List.js", widget("listjs"), "plum", plums, 3},
	{"Algolia Autocomplete", widget("algolia"), "plum", plums, 3},
	{"Ninja Keys", ninjaKeys, "plum", plums, 3},
	{"Swagger UI", widget("swagger"), "Plum", plums, 3},
	{"Material for MkDocs", generated(material), "plum", plums, 3},
	{"TypeDoc", generated(typedoc), "plum", plums, 3},
	{"TiddlyWiki", generated(tiddlywiki), "plum", plums, 3},
	{"Simple-DataTables", widget("simple-datatables"), "plum", plums, 3},
	{"autoComplete.js", widget("autocomplete"), "plum", plums, 3},
}

// manual serves documentation that Debian ships ready built.
func manual(debianPackage, folder string) server { return manualAt(debianPackage, folder, "/") }

func manualAt(debianPackage, folder, start string) server {
	return func(t *testing.T, mux *http.ServeMux) string {
		root := filepath.Join("/usr/share/doc", folder)
		desktop.Need(t, root, debianPackage)
		files := http.FileServer(http.Dir(root))
		mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			// Debian compresses large indexes, and Javadoc puts "undefined" for the module of a library that has none.
			r.URL.Path = strings.Replace(r.URL.Path, "/undefined/", "/", 1)
			if _, err := os.Stat(filepath.Join(root, r.URL.Path) + ".gz"); err == nil {
				r.URL.Path += ".gz"
				w.Header().Set("Content-Encoding", "gzip")
			}
			files.ServeHTTP(w, r)
		})
		return start
	}
}

// widget serves a page of testdata, with the npm packages and the recipes.
func widget(page string) server {
	return func(_ *testing.T, mux *http.ServeMux) string {
		mux.Handle("/node_modules/", http.FileServer(http.Dir(".")))
		mux.Handle("/testdata/", http.FileServer(http.Dir(".")))
		serveText(mux, "/recipes.js", "text/javascript", fmt.Sprintf("const recipes = %q.split(',');", strings.Join(recipes, ",")))
		return "/testdata/" + page + ".html"
	}
}

func serveText(mux *http.ServeMux, path, mediaType, text string) {
	mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		fmt.Fprint(w, text)
	})
}

func slug(recipe string) string { return strings.ReplaceAll(strings.ToLower(recipe), " ", "-") }

const method = "Wash the fruit, and cook it slowly with sugar until it is done."

func docsify(t *testing.T, mux *http.ServeMux) string {
	var menu strings.Builder
	for _, recipe := range recipes {
		fmt.Fprintf(&menu, "- [%s](%s.md)\n", recipe, slug(recipe))
		serveText(mux, "/book/"+slug(recipe)+".md", "text/markdown", "# "+recipe+"\n\n"+method)
	}
	serveText(mux, "/book/_sidebar.md", "text/markdown", menu.String())
	serveText(mux, "/book/README.md", "text/markdown", "# Kitchen\n\nWhat we make in autumn.")
	return widget("docsify")(t, mux)
}

func ninjaKeys(t *testing.T, mux *http.ServeMux) string {
	built := api.Build(api.BuildOptions{EntryPoints: []string{"node_modules/ninja-keys/dist/ninja-keys.js"}, Bundle: true})
	if len(built.Errors) > 0 {
		t.Fatal(built.Errors)
	}
	serveText(mux, "/ninja-keys.js", "text/javascript", string(built.OutputFiles[0].Contents))
	return widget("ninja-keys")(t, mux)
}

// generated serves what a generator makes of the recipes. It writes its input under root, and its site to root/site.
func generated(prepare func(t *testing.T, root string) *exec.Cmd) server {
	return func(t *testing.T, mux *http.ServeMux) string {
		root := t.TempDir()
		if output, err := prepare(t, root).CombinedOutput(); err != nil {
			t.Fatalf("cannot build the site: %v\n%s", err, output)
		}
		mux.Handle("/", http.FileServer(http.Dir(filepath.Join(root, "site"))))
		return "/"
	}
}

func pagefind(t *testing.T, root string) *exec.Cmd {
	for _, recipe := range recipes {
		desktop.WriteFile(t, filepath.Join(root, "site", slug(recipe)+".html"), `<html lang="en"><body><h1>`+recipe+`</h1><p>`+method)
	}
	desktop.WriteFile(t, filepath.Join(root, "site", "index.html"), `<!doctype html><html lang="en"><body><h1>Kitchen</h1><div id="find"></div>
		<link rel="stylesheet" href="/pagefind/pagefind-ui.css"><script src="/pagefind/pagefind-ui.js"></script>
		<script>new PagefindUI({ element: '#find' })</script>`)
	return exec.Command("node_modules/.bin/pagefind", "--site", filepath.Join(root, "site"))
}

func material(t *testing.T, root string) *exec.Cmd {
	desktop.Need(t, "mkdocs", "mkdocs mkdocs-material")
	for _, recipe := range recipes {
		desktop.WriteFile(t, filepath.Join(root, "docs", slug(recipe)+".md"), "# "+recipe+"\n\n"+method)
	}
	desktop.WriteFile(t, filepath.Join(root, "docs", "index.md"), "# Kitchen\n\nWhat we make in autumn.")
	settings := desktop.WriteFile(t, filepath.Join(root, "mkdocs.yml"), "site_name: Kitchen\ntheme: {name: material, font: false}\n")
	return exec.Command("mkdocs", "build", "--config-file", settings)
}

func typedoc(t *testing.T, root string) *exec.Cmd {
	var source strings.Builder
	for _, recipe := range recipes {
		fmt.Fprintf(&source, "/** %s */\nexport function %s(): void {}\n", method, strings.ReplaceAll(recipe, " ", ""))
	}
	entry := desktop.WriteFile(t, filepath.Join(root, "index.ts"), source.String())
	settings := desktop.WriteFile(t, filepath.Join(root, "tsconfig.json"), `{"compilerOptions": {"lib": ["es5"], "types": []}}`)
	return exec.Command("node_modules/.bin/typedoc", entry, "--tsconfig", settings, "--name", "Kitchen", "--readme", "none",
		"--skipErrorChecking", "--disableSources", "--out", filepath.Join(root, "site"))
}

func tiddlywiki(t *testing.T, root string) *exec.Cmd {
	for _, recipe := range recipes {
		desktop.WriteFile(t, filepath.Join(root, "tiddlers", slug(recipe)+".tid"), "title: "+recipe+"\n\n"+method)
	}
	desktop.WriteFile(t, filepath.Join(root, "tiddlywiki.info"), `{"themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"]}`)
	return exec.Command("node_modules/.bin/tiddlywiki", root, "--output", filepath.Join(root, "site"),
		"--render", "$:/core/save/all", "index.html", "text/plain")
}
