package browser

import "testing"

var addresses = map[string]string{
	" https://example.com/a b?q=100% ": "https://example.com/a b?q=100%",
	"HTTP://Example.com":               "http://Example.com",
	"example.com/shop":                 "https://example.com/shop",
	"localhost:3000/x":                 "http://localhost:3000/x",
	"127.0.0.1:8080":                   "http://127.0.0.1:8080",
	`https://a.example\@b.example/`:    "https://a.example/@b.example/",
	"java\tscript:alert(1)":            "javascript:alert(1)",
	"about:blank":                      Blank,
	"not a url":                        "",
	"shop":                             "",
	"https://":                         "",
	"http:example.com":                 "",
}

func TestParseAddress(t *testing.T) {
	for written, want := range addresses {
		if got, err := ParseAddress(written); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseAddress(%q) = %q, %v; want %q", written, got, err, want)
		}
	}
}

func FuzzAParsedAddressStaysAsItIs(f *testing.F) {
	for written := range addresses {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		once, err := ParseAddress(written)
		if twice, _ := ParseAddress(once); err == nil && twice != once {
			t.Errorf("%q becomes %q, and then %q", written, once, twice)
		}
	})
}
