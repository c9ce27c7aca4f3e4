package records

import (
	"reflect"
	"strings"
	"testing"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
)

func pageOf(markup string) *dom.Page {
	return dom.NewPage("https://shop.example/items/desk", []dom.Frame{{HTML: markup}})
}

func TestTables(t *testing.T) {
	got := Tables(pageOf(`<table><caption>Sales</caption>
		<thead><tr><th rowspan="2">Town</th><th colspan="2">Units</th></tr><tr><th>May</th><th>June</th></tr></thead>
		<tbody><span><tr><th rowspan="0">Ely</th><td>1</td><td><img alt="none"></td></tr></span><tr><td colspan="2">3</td></tr><tr hidden=""><td>9</td></tr></tbody></table>
		<table role="presentation"><tr><th>a</th></tr></table>`))
	want := []Table{{"Sales", []string{"Town", "Units May", "Units June"}, [][]string{{"Ely", "1", "none"}, {"Ely", "3", "3"}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	wide := Tables(pageOf("<table>" + strings.Repeat(`<tr><td colspan="60000" rowspan="60000">a</td><td>b</td></tr>`, 50) + "</table>"))
	if cells := wide[0].Cells(); cells > 50*maxColumns {
		t.Errorf("spans made %d cells", cells)
	}
}
