package search

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/protocol"
)

func TestMemoryIsBoundedAndOutlivesTheDaemon(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sites.json")
	memory, worked := NewMemory(path), pattern{Strategy: protocol.SearchByOpener, Key: "k"}
	memory.loaded = true
	for n := range maxSites {
		memory.entries = append(memory.entries, entry{Site: fmt.Sprint("site", n), pattern: worked})
	}
	memory.remember("site0", worked)
	memory.remember("new", worked)
	memory.forget("site2")

	again := NewMemory(path)
	for site, want := range map[string]bool{"site0": true, "site1": false, "site2": false, "site3": true, "new": true} {
		if got, known := again.recall(site); known != want || known && got != worked {
			t.Errorf("%s: got %v, %v", site, got, known)
		}
	}
}

func TestMemoryStartsAfreshFromAFileThatItCannotRead(t *testing.T) {
	for _, content := range []string{"", "{", `{"version": 99, "data": [{"site": "a", "strategy": "box"}]}`, `{"version": 1, "data": [{"site": "a"}, 3]}`} {
		path := filepath.Join(t.TempDir(), "sites.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		memory := NewMemory(path)
		if _, known := memory.recall("a"); known {
			t.Errorf("%q was trusted", content)
		}
		memory.remember("b", pattern{Strategy: protocol.SearchByBox})
		if _, known := NewMemory(path).recall("b"); !known {
			t.Errorf("%q was not replaced", content)
		}
	}
}

func TestSameSite(t *testing.T) {
	for _, each := range []struct {
		address, page string
		want          bool
	}{
		{"https://search.example.co.uk/?q=a", "http://www.example.co.uk/", true},
		{"https://other.co.uk/", "https://example.co.uk/", false},
		{"https://a.github.io/", "https://b.github.io/", false},
		{"http://10.0.0.1/", "http://127.0.0.1/", false},
		{"http://localhost:81/", "http://localhost:82/", true},
		{"javascript://example.com/%0Aalert(1)", "https://example.com/", false},
	} {
		if got := sameSite(each.address, each.page); got != each.want {
			t.Errorf("sameSite(%q, %q) = %v", each.address, each.page, got)
		}
	}
}

func TestCarries(t *testing.T) {
	for address, want := range map[string]bool{
		"https://a.test/s?q=Red+Cello": true, "https://a.test/find/red-cello/": true, "https://a.test/#/q/red%20cello": true,
		"https://red.cello/": false, "https://a.test/?q=bored+cellos": false, "about:blank": false,
	} {
		if got := hasQuery(address, "red cello"); got != want {
			t.Errorf("hasQuery(%q) = %v", address, got)
		}
	}
}

// checkFill holds that a query comes back whole from every part of an address, and changes no other part.
func checkFill(t *testing.T, query string) {
	address := fill("https://a.test/s/{query}?q={query}&page=1#{query}", query)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host != "a.test" || parsed.Path != "/s/"+query || parsed.Fragment != query ||
		!reflect.DeepEqual(parsed.Query(), url.Values{"q": {query}, "page": {"1"}}) {
		t.Fatalf("%q became %s (%v)", query, address, err)
	}
	if utf8.ValidString(query) && strings.TrimSpace(text.Spaced(query)) != "" && !hasQuery(address, query) {
		t.Fatalf("%s does not carry %q", address, query)
	}
}

func TestFillKeepsAnyQuery(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune("ab &=?#/%+{}\"'é検\\;")
	for range 500 {
		query := make([]rune, 1+random.IntN(12))
		for i := range query {
			query[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkFill(t, string(query))
	}
}

func FuzzFill(f *testing.F) {
	f.Add("R&B + soul #1")
	f.Fuzz(checkFill)
}

func TestFiltersReadsEveryKindOfValue(t *testing.T) {
	got := Filters(map[string]any{
		"size": []any{"S", 42.0}, "price": map[string]any{"min": 9.5, "max": 2e6}, "new": true, "city": " Oslo ", "unset": nil,
	})
	want := []Filter{
		{"city", []string{"Oslo"}}, {"new", []string{"true"}},
		{"price max", []string{"2000000"}}, {"price min", []string{"9.5"}}, {"size", []string{"S", "42"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAsksFor(t *testing.T) {
	for address, want := range map[string]bool{
		"https://a.test/s?x=1&q=Red+Cello": true, "https://a.test/#/find?term=red%20cello": true, "https://a.test/wiki/Red_cello": false,
		"https://a.test/p?highlight=red+cello": false, "https://a.test/s?q=red+cello+case": false, "https://a.test/?q=%zz": false,
	} {
		if got := asksFor(address, "red cello"); got != want {
			t.Errorf("asksFor(%q) = %v", address, got)
		}
	}
}

func TestArrivedAt(t *testing.T) {
	const site = "https://a.test"
	for _, each := range []struct {
		hit, address string
		want         bool
	}{
		{"/jam#method", "/jam?h=plum", true}, {"/?id=3", "/?id=3#top", true}, {"/#/jam", "/#/jam", true},
		{"/#/jam", "/#/search", false}, {"/view?id=3", "/view?q=plum", false}, {"/jam", "/search", false},
	} {
		if got := arrivedAt(site+each.hit, site+each.address, site+"/"); got != each.want {
			t.Errorf("arrivedAt(%q, %q) = %v", each.hit, each.address, got)
		}
	}
}

func TestMemoryOpensTheFirstFormat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sites.json")
	stored := `{"version": 1, "data": [{"site": "a.test", "strategy": "declared_url", "key": "k1", "address": "https://a.test/?q={query}"}]}`
	if err := os.WriteFile(path, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, _ := NewMemory(path).recall("a.test"); got != (pattern{protocol.SearchByAddress, "k1", "https://a.test/?q={query}"}) {
		t.Errorf("got %+v", got)
	}
}
