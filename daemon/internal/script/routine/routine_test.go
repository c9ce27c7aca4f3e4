package routine

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/pillion-mcp/pillion/protocol"
)

// evaluate runs code in a plain interpreter, which is all that these tests need of the sandbox.
func evaluate(code string) (string, error) {
	value, err := goja.New().RunString(code)
	if err != nil {
		return "", err
	}
	return value.String(), nil
}

func asScript(module string) string {
	return strings.Replace(strings.Replace(module, "export const meta", "var meta", 1), "export default", "var run =", 1)
}

func testStore(t testing.TB) *Store {
	return &Store{folder: t.TempDir(), inspect: func(_ context.Context, code string) (json.RawMessage, error) {
		meta, err := evaluate(asScript(code) + "\n;JSON.stringify(typeof meta == 'undefined' ? null : meta)")
		return json.RawMessage(meta), err
	}}
}

const diary = `export const meta = { site: ['Diary.example', 'https://b.example/'], parameters: { subject: { type: 'string' }, copies: { type: 'integer', default: 1 } } };
export default async (page) => {};`

func TestAFileIsInForceOnceSavedAndABrokenOneHarmsNoOther(t *testing.T) {
	store := testStore(t)
	write := func(name, code string) {
		if err := os.WriteFile(filepath.Join(store.folder, name), []byte(code), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("Add-Entry.JS", "\uFEFF"+strings.ReplaceAll(diary, "\n", "\r\n"))
	problems := map[string]string{
		"export default () => {}":                                            "no meta",
		"export const meta = { site: 'a.example' }":                          "no default export",
		"export const meta = {}; export default () => {}":                    "no site",
		"export const meta = { sight: 'a' }; export default () => {}":        `unknown field "sight"`,
		"export const meta = { version: 2, x: 1 }; export default () => {}":  "newer Pillion",
		"export const meta = { site: 'a/b/c' }; export default () => {}":     "site is wrong",
		diary + "\n// \u202e":                                                "line 3: it has a control character",
		strings.Replace(diary, "{ type: 'string' }", "{ type: 'words' }", 1): "no JSON Schema",
	}
	for code, problem := range problems {
		write("broken.js", code)
		if got := store.Find(t.Context(), "broken").Problem; !strings.Contains(got, problem) {
			t.Errorf("%q: got %q, want %q", code, got, problem)
		}
		if good := store.Find(t.Context(), "add-entry"); good.Problem != "" || good.Signature() != "add-entry(copies?, subject)" || strings.Join(good.Sites, " ") != "diary.example b.example" {
			t.Fatalf("got %+v", good)
		}
	}
}

func TestReplacingOrRemovingKeepsTheLastVersion(t *testing.T) {
	store := testStore(t)
	for _, code := range []string{diary, diary + "\n// second"} {
		routine, err := store.Parse(t.Context(), "add", code)
		if err != nil || store.Save(t.Context(), routine) != nil {
			t.Fatal(err)
		}
	}
	saved := store.Find(t.Context(), "add")
	if kept, _ := os.ReadFile(store.previousPath(saved)); string(kept) != diary || !strings.HasSuffix(saved.Code, "second") {
		t.Errorf("kept %q, saved %q", kept, saved.Code)
	}
	if _, err := store.Remove(saved); err != nil || len(store.List(t.Context())) > 0 {
		t.Errorf("still there: %v", err)
	}
	if _, err := store.Parse(t.Context(), "../add", diary); err == nil {
		t.Error("a name led out of the folder")
	}
}

func TestArgumentsAreChecked(t *testing.T) {
	routine, _ := testStore(t).Parse(t.Context(), "add", diary)
	for given, want := range map[string]string{
		`{"subject": "Mon"}`:                 `{"copies":1,"subject":"Mon"}`,
		`{"Subject": 7, "copies": "3"}`:      `{"copies":3,"subject":"7"}`,
		`{}`:                                 "missing property 'subject'",
		`{"subject": "a", "copies": "many"}`: "copies: got string",
		`{"subject": "a", "colour": 1}`:      "'colour' not allowed",
	} {
		var values map[string]any
		_ = json.Unmarshal([]byte(given), &values)
		got, err := routine.arguments(values)
		if string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s, %v", given, got, err)
		}
	}
}

type args = map[string]any

func on(role, name, locator string) []protocol.Element {
	return []protocol.Element{{Role: role, Name: name, Locator: locator}}
}

func TestGenerate(t *testing.T) {
	const form = "https://www.shop.example/orders/new"
	generated, err := Generate("Order it.", []Step{
		{Tool: "browser_navigate", Arguments: args{"url": form}, URL: form, Tabs: []int{1}},
		{Tool: "browser_type", Arguments: args{"target": "e1", "text": Masked}, Elements: on("textbox", "Password", ""), URL: form},
		{Tool: "browser_type", Arguments: args{"target": "e2", "text": "Ann's lamp"}, Elements: on("textbox", "Item name *", `getByLabel("Item name *", { exact: true })`), URL: form},
		{Tool: "browser_select_option", Arguments: args{"target": "e3", "values": []any{"Fast"}}, Elements: on("combobox", "Class", ""), URL: form},
		{Tool: "browser_click", Arguments: args{"target": "e4"}, URL: form, Tabs: []int{1, 2},
			Elements: on("button", "Buy", `getByRole("row").filter({ has: getByText("Ann's lamp", { exact: true }) }).getByRole("button", { name: /^Buy\s*(\(\d+\))?$/ })`)},
		{Tool: "browser_handle_dialog", Arguments: args{"accept": true}, URL: form, Tabs: []int{1}},
		{Tool: "browser_press_key", Arguments: args{"key": "Enter"}, URL: "https://pay.example/done/812?at=now", Tabs: []int{2}},
	})
	const want = `export const meta = {
  description: 'Order it.',
  site: ['shop.example', 'pay.example'],
  parameters: {
    itemName: { type: 'string', default: 'Ann\'s lamp' },
    classValue: { type: 'string', default: 'Fast' },
  },
};

export default async (page, { itemName, classValue }) => {
  await page.goto('https://www.shop.example/orders/new');
  await page.getByRole('textbox', { name: 'Password', exact: true }).fill('{{secret:shop-example-password}}');
  await page.getByLabel('Item name *', { exact: true }).fill(itemName);
  await page.getByRole('combobox', { name: 'Class', exact: true }).selectOption(classValue);
  page.once('dialog', (dialog) => dialog.accept());
  await page.getByRole('row').filter({ has: page.getByText(itemName, { exact: true }) }).getByRole('button', { name: /^Buy\s*(\(\d+\))?$/ }).click();
  const page2 = await page.waitForEvent('popup');
  await page2.keyboard.press('Enter');
  // The job is done only if it ends as it did when it was recorded.
  await page2.waitForURL(/^[^\/]*\/\/[^\/]*\/done\/\d+\/?([?#]|$)/, { timeout: 10000 });
  return page2.url();
};
`
	if err != nil || generated.Code != want || len(generated.Secrets) != 1 {
		t.Errorf("got %v, %v\n%s", err, generated.Secrets, generated.Code)
	}
}

func TestAFieldWithNoLabelIsNamedAfterItsID(t *testing.T) {
	field := protocol.Element{Role: "textbox", Locator: "locator('#compose_to').locator('input')"}
	inputs := Inputs([]Step{{Tool: "browser_type", Arguments: map[string]any{"text": "a"}, Elements: []protocol.Element{field}}})
	if len(inputs) != 1 || inputs[0].Name != "composeTo" {
		t.Errorf("got %+v", inputs)
	}
}

func TestAnEndingMayDifferByAnIDOrADate(t *testing.T) {
	for _, c := range []struct {
		recorded, now string
		alike         bool
	}{
		{"http://a/issues/37", "https://b/issues/412?tab=1", true},
		{"http://a/issues/37", "http://a/issues/new", false},
		{"http://a/issues/37", "http://a/issues", false},
		{"http://a/2026/12/rye-bread/", "http://a/2027/01/winter-tyres/", true},
		{"http://a/?_task=mail&_mbox=INBOX", "http://a/?_task=mail&_action=compose&_id=9", false},
		{"http://a/post.php?post=4&action=edit", "http://a/post.php?post=19&action=edit", true},
		{"http://a/#/notes/a1b2", "http://a/#/notes/ff3e", true},
		{"http://a/#/notes/a1b2", "http://a/#/login", false},
	} {
		if got := regexp.MustCompile(EndingPattern(c.recorded, []string{"Rye bread"})).MatchString(c.now); got != c.alike {
			t.Errorf("%s and %s: alike is %v", c.recorded, c.now, got)
		}
	}
}

// checkStaysText runs the routine of a record that has text everywhere, on a page that only notes its calls.
func checkStaysText(t *testing.T, text string) {
	text = strings.ToValidUTF8(text, "")
	generated, err := Generate(text, []Step{
		{Tool: "browser_navigate", Arguments: args{"url": "http://a.example/"}, URL: "http://a.example/"},
		{Tool: "browser_type", Arguments: args{"target": "e1", "text": "x" + text}, Elements: on(text+"x", text, ""), URL: "http://a.example/" + text},
		{Tool: "browser_click", Arguments: args{"target": "e1", text: text}, Elements: on("link", "", text), URL: "http://a.example/" + text, Message: text},
	})
	if err != nil {
		t.Fatal(err)
	}
	filled, err := evaluate(`var filled, hacked = () => { throw 'ran' };
		const page = new Proxy(() => {}, { get: (_, name) => name == 'then' ? undefined : name == 'fill' ? (text) => { filled = text } : page, apply: () => page });
		` + strings.ReplaceAll(strings.Replace(asScript(generated.Code), "= async (", "= (", 1), "\n  await ", "\n  ") + `
		run(page, Object.fromEntries(Object.entries(meta.parameters).map(([name, { default: value }]) => [name, value]))); filled`)
	if err != nil || filled != "x"+text {
		t.Fatalf("%q gave %q, %v:\n%s", text, filled, err, generated.Code)
	}
}

func TestTextStaysTextInCode(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"'", `"`, "`", `\`, "/", "\n", "\u2028", "${", "*/", ");hacked();//", "locator(", "name: ", ")", "{", "[", "é", "😀", " ", "1"}
	for range 400 {
		text := ""
		for range 1 + random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkStaysText(t, text)
	}
}

func FuzzGenerate(f *testing.F) {
	f.Add(`getByRole("a", { name: /b/ })`)
	f.Fuzz(checkStaysText)
}

func FuzzMeta(f *testing.F) {
	f.Add(`{"site": ["a.example"], "parameters": {"a": {"type": "integer", "default": 1}}}`)
	f.Fuzz(func(t *testing.T, meta string) {
		var routine Routine
		if routine.setMeta(json.RawMessage(meta)) == nil && (len(routine.Sites) == 0 || routine.schema == nil) {
			t.Errorf("%s gave a routine with no limits", meta)
		}
	})
}
