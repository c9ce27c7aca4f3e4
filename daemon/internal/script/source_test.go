package script

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/evanw/esbuild/pkg/api"
)

// Each of these gives page + 1, and has MARK at one place where a comment or a new line may stand.
var forms = []string{
	"async (page) => { MARK return page + 1 }",
	"async page => MARK page + 1;",
	"(page: Page, log?: Log): number => MARK page + 1",
	"(async (page) => { MARK return page + 1 })",
	"async function (p) { MARK return p + 1 }",
	"async function title(page) { MARK return ''.title?.() ?? page + 1 };",
	"(async () => { MARK return page + 1 })();",
	"MARK return page + 1",
	"const add = (n) => n + 1; MARK return add(page)",
	"async function add(page) { return page + 1 } MARK return await add(page)",
	"const one = 1;\nexport default MARK async (page) => page + one",
}

// resultOf runs a source as the guest does, with 41 for the page.
func resultOf(t *testing.T, code string) any {
	t.Helper()
	built := api.Transform(sourceOf(code).Text, api.TransformOptions{Loader: api.LoaderTS, Format: api.FormatIIFE, GlobalName: "built"})
	if len(built.Errors) > 0 {
		t.Fatalf("%q: %s", code, built.Errors[0].Text)
	}
	promise, err := goja.New().RunString(string(built.Code) + "Promise.resolve(built.default(41)).then((value) => typeof value === 'function' ? value(41) : value)")
	if err != nil {
		t.Fatalf("%q: %v", code, err)
	}
	return promise.Export().(*goja.Promise).Result().Export()
}

func TestEveryFormRunsWithAnyCommentsAndKeepsItsLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fillers := []string{" ", "\n", "\r\n", "// old\r", "\t", "// (page) => }\n", "/* function f( \n */", "/**/"}
	filler := func() (text string) {
		for range random.IntN(4) {
			text += fillers[random.IntN(len(fillers))]
		}
		return text
	}
	for round := range 30 * len(forms) {
		start, end := []string{"", "\uFEFF"}[random.IntN(2)], []string{"", "// the end"}[random.IntN(2)]
		code := start + filler() + strings.Replace(forms[round%len(forms)], "MARK", filler()+"/*MARK*/", 1) + filler() + end
		if got := resultOf(t, code); got != int64(42) {
			t.Fatalf("%q gave %v", code, got)
		}
		lineOfMark := func(text string) int { return strings.Count(text[:strings.Index(text, "MARK")], "\n") }
		if lineOfMark(sourceOf(code).Text) != lineOfMark(code) {
			t.Fatalf("%q became %q", code, sourceOf(code).Text)
		}
	}
}

func FuzzSourceOf(f *testing.F) {
	for _, form := range forms {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, code string) {
		before, _, found := strings.Cut(sourceOf(code).Text, strings.TrimPrefix(code, "\uFEFF"))
		if !found || strings.Contains(before, "\n") {
			t.Errorf("%q became %q", code, sourceOf(code).Text)
		}
	})
}
