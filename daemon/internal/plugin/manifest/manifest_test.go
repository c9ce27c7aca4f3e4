package manifest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func with(fields string) []byte {
	return []byte(`{"name": "sample", "version": "1.0.0", "main": "main.ts",` + "\n" + fields + `}`)
}

func parsed(t *testing.T, fields string) *Manifest {
	t.Helper()
	m, err := Parse(with(fields))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMistakesAreNamed(t *testing.T) {
	for fields, pattern := range map[string]string{
		`"permissions": [],`:                                   `plugin.json:2: .*no comma after the last`,
		`"permissions": "route"`:                               `plugin.json:2: permissions has a JSON string where a list`,
		`"name": "../up"`:                                      `not a plugin name`,
		`"name": "a/b"`:                                        `not a plugin name`,
		`"name": "directory"`:                                  `setting of \[plugins\]`,
		`"version": "1.0"`:                                     `three numbers`,
		`"main": "..\\main.ts"`:                                `inside the plugin's folder`,
		`"manifestVersion": 2`:                                 `update Pillion`,
		`"compatibility": "newish"`:                            `compatibility: "newish" is not a range`,
		`"dependencies": [{"version": "1"}]`:                   `dependencies: "" is not a plugin name`,
		`"permissions": ["network"]`:                           `"network" is not a permission; use tools:NAME`,
		`"permissions": ["routes"]`:                            `"routes" is not a permission`,
		`"permissions": ["tools:*_click"]`:                     `followed by \*`,
		`"permissions": ["fetch:*"]`:                           `give a host`,
		`"permissions": ["fetch:*.0.1"]`:                       `only before a domain name`,
		`"permissions": ["fetch:https://example.com"]`:         `no scheme or path`,
		`"permissions": ["secrets:*"]`:                         `one secret`,
		`"permissions": ["files:read:notes"]`:                  `full path`,
		`"permissions": ["files:read:~/notes/../.."]`:          `without \.\.`,
		`"sites": ["example.com/shop"]`:                        `not a host`,
		`"sites": ["a.test"], "permissions": ["trajectories"]`: `cannot narrow`,
		`"provides": {"gadgets": []}`:                          `"gadgets" is not one of`,
		`"configuration": {"schema": {"type": "word"}}`:        `not a JSON Schema`,
	} {
		if _, err := Parse(with(fields)); err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want %s", fields, err, pattern)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	folder := t.TempDir()
	text := "\uFEFF{\r\n\"Name\": \" Sample \", \"version\": \"v1.0.0\", \"main\": \"src\\\\main.ts\", \"permisions\": [],\r\n" +
		`"author": {"name": "Somebody"}, "permissions": [" Tools: Browser_Click ", "FETCH:Bücher.example.:8080"], "sites": ["*.Example.com"]}` + "\r\n"
	if err := os.WriteFile(filepath.Join(folder, FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := Read(folder)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintln(m.Name, m.Version, m.Main, m.Permissions, m.Sites, m.Warnings)
	want := "sample 1.0.0 src/main.ts [tools:browser_click fetch:xn--bcher-kva.example:8080] [example.com] [plugin.json: the key \"permisions\" is ignored; check its spelling]\n"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestFetchPermissionsAreExact(t *testing.T) {
	m := parsed(t, `"permissions": ["fetch:example.com", "fetch:*.example.org", "fetch:localhost:8080", "fetch:[::1]:81"]`)
	for endpoint, allowed := range map[string]bool{
		"example.com 443": true, "EXAMPLE.com. 80": true, "www.example.com 443": false, "example.com.other.test 443": false,
		"a.b.example.org 443": true, "example.org 443": false, "notexample.org 443": false,
		"localhost 8080": true, "localhost 8081": false, "::1 81": true, " 80": false,
	} {
		if host, port, _ := strings.Cut(endpoint, " "); m.AllowsFetch(host, port) != allowed {
			t.Errorf("%s: want %v", endpoint, allowed)
		}
	}
}

func TestWiderSitesAreAskedFor(t *testing.T) {
	granted := Access{Sites: []string{"example.com"}}
	for sites, want := range map[string]string{
		"shop.example.com":        "[]",
		"example.com example.org": "[the site example.org]",
		"":                        "[every site (it was limited to example.com)]",
	} {
		if got := fmt.Sprint(Access{Sites: strings.Fields(sites)}.NotGranted(granted)); got != want {
			t.Errorf("%q: got %s", sites, got)
		}
	}
}

func TestOptionsGetNestedDefaults(t *testing.T) {
	m := parsed(t, `"configuration": {"schema": {"properties": {"on": {"default": false}, "any": true,
		"retry": {"default": {}, "properties": {"times": {"type": "integer", "default": 2}, "pause": {"default": 1}}}}}}`)
	given := map[string]any{"retry": map[string]any{"times": int64(5)}}
	options, err := m.Options(given)
	if got := fmt.Sprint(options, given); err != nil || got != "map[on:false retry:map[pause:1 times:5]] map[retry:map[times:5]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCompatibility(t *testing.T) {
	m := parsed(t, `"compatibility": "^1.2.0"`)
	for version, fits := range map[string]bool{"1.3.0": true, "1.2.0-rc.1": true, "dev": true, "1.1.9": false, "2.0.0": false} {
		if (m.CheckCompatibility(version) == nil) != fits {
			t.Errorf("%s: want %v", version, fits)
		}
	}
}

func TestOrderOnRandomGraphs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var all []*Manifest
		for n := range 6 {
			m := &Manifest{Name: fmt.Sprint(n)}
			for range random.IntN(3) {
				m.Dependencies = append(m.Dependencies, Dependency{Name: fmt.Sprint(random.IntN(6)), Optional: random.IntN(2) == 0})
			}
			all = append(all, m)
		}
		ordered, cycles := Order(all)
		if len(ordered) != len(all) {
			t.Fatalf("%d of %d plugins were ordered", len(ordered), len(all))
		}
		for place, m := range ordered {
			for _, d := range m.Dependencies {
				earlier := slices.ContainsFunc(ordered[:place], func(other *Manifest) bool { return other.Name == d.Name })
				if !d.Optional && !earlier && cycles[m.Name] == nil {
					t.Fatalf("%s comes before its dependency %s, and is in no cycle", m.Name, d.Name)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(with(`"permissions": ["tools:*", "fetch:*.example.com:80", "files:read:~/a", "route"], "sites": ["[::1]"]`))
	f.Add(with(`"configuration": {"schema": {"properties": {"a": {"default": 1}}}}, "dependencies": [{"name": "b"}]`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := Parse(text)
		if err != nil {
			return
		}
		if !filepath.IsLocal(m.Name) || filepath.Base(m.Name) != m.Name {
			t.Errorf("the name %q is not one folder", m.Name)
		}
		again := Access{slices.Clone(m.Permissions), slices.Clone(m.Sites)}
		if err := again.clean(); err != nil || !reflect.DeepEqual(again, m.Access) || len(m.NotGranted(m.Access)) > 0 || len(m.NotGranted(Access{})) != len(m.Permissions) {
			t.Errorf("%+v is not in its final form: %+v, %v", m.Access, again, err)
		}
	})
}
