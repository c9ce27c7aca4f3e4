package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/pillion-mcp/pillion/e2e/desktop"
)

// openWidget bundles a page of real widgets and opens it. holds compares the widgets' own state.
// The source may end in a query or a fragment, which the page's address gets.
func openWidget(t *testing.T, source string) (agent *desktop.Agent, holds func(want string)) {
	t.Helper()
	variant := ""
	if at := strings.IndexAny(source, "?#"); at >= 0 {
		source, variant = source[:at], source[at:]
	}
	built := api.Build(api.BuildOptions{
		EntryPoints: []string{filepath.Join("testdata", "widgets", source)},
		Bundle:      true,
		Outdir:      t.TempDir(),
		EntryNames:  "widget",
		JSX:         api.JSXAutomatic,
		Write:       true,
		Define:      map[string]string{"process.env.NODE_ENV": `"production"`},
	})
	if len(built.Errors) > 0 {
		t.Fatalf("cannot bundle %s (run npm ci): %s", source, built.Errors[0].Text)
	}
	agent = desktop.Shared(t).Agent(t)
	agent.Site.Mux.Handle("/built/", http.StripPrefix("/built", http.FileServer(http.Dir(filepath.Dir(built.OutputFiles[0].Path)))))
	agent.Site.Mux.Handle("/npm/", http.StripPrefix("/npm", http.FileServer(http.Dir(filepath.Join("..", "node_modules")))))
	agent.Must("browser_navigate", desktop.Args{"url": agent.Site.Page(`<link rel="stylesheet" href="/built/widget.css"><div id="app"></div><script src="/built/widget.js"></script>`) + variant})
	return agent, func(want string) {
		t.Helper()
		if got := agent.Must("browser_evaluate", desktop.Args{"function": "() => state()"}).Outcome.Data; got != want {
			t.Errorf("the widget holds %q, want %q", got, want)
		}
	}
}

func choose(agent *desktop.Agent, pattern string, values ...string) desktop.Reply {
	return agent.Call("browser_select_option", desktop.Args{"target": agent.Ref(pattern), "values": values})
}

func TestMaterialUI(t *testing.T) {
	agent, holds := openWidget(t, "mui.jsx")
	choose(agent, `combobox "Seat`, "Window").Match(`It holds "Window"`)
	choose(agent, `combobox "City"`, "Parma").Match(`It holds "Parma"`)
	agent.Type(`textbox "Code"`, "ab1").Match(`Warning: the field holds "AB1"`)
	agent.Click(`checkbox "Meal"`).Match(`\+ checkbox "Meal" \[checked\]`)
	holds("Window|Parma|AB1|true")

	suggested := agent.Type(`combobox "City"`, "Osl").Match(`Suggestions: 1 option`)
	agent.Must("browser_click", desktop.Args{"target": suggested.Ref(`\+ option "Oslo"`)})
	holds("Window|Oslo|AB1|true")
	choose(agent, `combobox "Seat`, "Roof").Match(`no option "Roof".*"Aisle", "Window"`)
}

func TestQuill(t *testing.T) {
	agent, holds := openWidget(t, "quill.js")
	for _, text := range []string{"Dear all,\nsee you at 5 👋", "One line"} {
		agent.Type(`textbox`, text).Match(`It holds`).Lacks(`Warning`)
		holds(text)
	}
}

func TestFlatpickr(t *testing.T) {
	agent, holds := openWidget(t, "flatpickr.js")
	agent.Type(`textbox "Arrival"`, "2027-03-09").Match(`read-only`)
	calendar := agent.Click(`textbox "Arrival"`)
	agent.Must("browser_click", desktop.Args{"target": calendar.Ref(`"March 9, 2027"`)}).Match(`2027-03-09`)
	agent.Must("browser_type", desktop.Args{"target": "#typed", "text": "2027-04-02", "submit": true})
	holds("2027-03-09|2027-04-02")
}

func TestSortable(t *testing.T) {
	agent, holds := openWidget(t, "sortable.js")
	agent.Must("browser_drag", desktop.Args{"startTarget": "#native-a", "endTarget": "#native-c"}).Match(`\+ .*Task a`)
	agent.Must("browser_drag", desktop.Args{"startTarget": "#pointer-c", "endTarget": "#pointer-a"})
	agent.Must("browser_drag", desktop.Args{"startTarget": "#held-a", "endTarget": "#held-b"}).Match(`It is now item 2 of 3`)
	holds("bca|cab|bac")
}

func TestShoelace(t *testing.T) {
	agent, holds := openWidget(t, "shoelace.js")
	agent.Must("browser_fill_form", desktop.Args{"fields": []desktop.Args{
		{"target": "sl-input", "type": "textbox", "value": "Ada"},
		{"target": agent.Ref(`switch "Alerts"`), "type": "checkbox", "value": "true"},
		{"target": agent.Ref(`combobox "Size"`), "type": "combobox", "value": "Large"},
	}}).Lacks(`Warning`)
	holds("Ada|true|l")
	agent.Click(`button "Save"`)
	agent.Site.Heard("saved")
}

func TestInputMask(t *testing.T) {
	agent, holds := openWidget(t, "imask.js")
	agent.Type(`textbox "Phone"`, "5551234567").Match(`holds "\(555\) 123-4567"`)
	holds("5551234567")
}
