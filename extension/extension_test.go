package extension

import (
	"crypto/sha256"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestIDFollowsFromTheManifestsKey(t *testing.T) {
	var manifest struct {
		Key            []byte
		ContentScripts []any               `json:"content_scripts"`
		WebAccessible  []any               `json:"web_accessible_resources"`
		Connectable    map[string][]string `json:"externally_connectable"`
	}
	raw, _ := sources.ReadFile("manifest.json")
	if err := json.Unmarshal(raw, &manifest); err != nil {
		t.Fatal(err)
	}
	var id []byte
	sum := sha256.Sum256(manifest.Key)
	for _, b := range sum[:16] {
		id = append(id, 'a'+b>>4, 'a'+b&15)
	}
	if string(id) != ID || len(manifest.ContentScripts)+len(manifest.WebAccessible) > 0 {
		t.Errorf("the id is %s; pages can reach %v and %v", id, manifest.ContentScripts, manifest.WebAccessible)
	}
	// Without this key every other extension may connect, and with an empty list the browser shows a warning.
	if len(manifest.Connectable) != 1 || !slices.Equal(manifest.Connectable["ids"], []string{ID}) {
		t.Errorf("%v may connect", manifest.Connectable)
	}
}

func TestWriteMakesAWholeFolderAndRepairsIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "extension")
	for range 2 {
		if err := Write(dir); err != nil || BuildIn(dir) != Build() {
			t.Fatalf("got build %q and %v", BuildIn(dir), err)
		}
		pages, _ := fs.Glob(os.DirFS(dir), "*.html")
		if !slices.Contains(pages, "popup.html") || !slices.Contains(pages, "approval.html") {
			t.Errorf("the pages are %v", pages)
		}
		for _, name := range append(pages, "manifest.json") {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			for _, used := range regexp.MustCompile(`[\w/]+\.(js|css|png|html)\b`).FindAllString(string(text), -1) {
				if _, err := os.Stat(filepath.Join(dir, used)); err != nil {
					t.Errorf("%s uses %v", name, err)
				}
			}
		}
		if err := os.Truncate(filepath.Join(dir, "worker.js"), 10); err != nil || BuildIn(dir) != "" {
			t.Fatalf("a damaged folder passes for whole (%v)", err)
		}
	}
}
