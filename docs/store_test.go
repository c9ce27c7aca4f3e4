package docs_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheListingJustifiesEachPermission(t *testing.T) {
	var manifest struct {
		Permissions []string
		Hosts       []string `json:"host_permissions"`
	}
	raw, _ := os.ReadFile("../extension/manifest.json")
	if err := json.Unmarshal(raw, &manifest); err != nil {
		t.Fatal(err)
	}
	listing := prose(t, "internals/web-store.md")
	for _, permission := range slices.Concat(manifest.Permissions, manifest.Hosts) {
		if !strings.Contains(listing, "| `"+permission+"` |") {
			t.Errorf("internals/web-store.md does not say why the extension needs %s", permission)
		}
	}
}
