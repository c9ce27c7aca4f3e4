// Package records finds the repeated data on a page, such as the rows of its tables.
package records

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/pillion-mcp/pillion/daemon/internal/content/dom"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// Limits on a table's grid, which spans could otherwise blow up.
const (
	maxColumns = 200
	maxCells   = 500_000
)

// Table is a data table. A cell that spans several places is repeated in each.
type Table struct {
	Caption string     `json:"caption,omitempty"`
	Headers []string   `json:"headers,omitempty"`
	Rows    [][]string `json:"rows"`
}

// Tables returns the visible data tables in order. Tables that only lay out a page are left out.
func Tables(p *dom.Page) (tables []Table) {
	root := dom.CopyShown(p.Shown)
	for _, sup := range dom.All(root, dom.Tagged("sup")) {
		MarkPower(sup)
	}
	for _, n := range dom.All(root, IsDataTable) {
		tables = append(tables, ReadTable(n, CellText))
	}
	return tables
}

// CellText is a cell's words or, if it has none, those of its picture or its field.
func CellText(cell *html.Node) string {
	s := dom.Line(cell)
	if picture := dom.First(cell, dom.Tagged("img")); s == "" && picture != nil {
		return dom.Attr(picture, "alt")
	}
	if field := dom.First(cell, dom.Tagged("input")); s == "" && field != nil {
		return text.Squeeze(dom.Attr(field, "value"))
	}
	return s
}

// Parts returns the elements with the tags that belong to n and not to a table inside it.
func Parts(n *html.Node, tags ...string) (found []*html.Node) {
	for child := range n.ChildNodes() {
		if dom.Is(child, tags...) {
			found = append(found, child)
		} else if !dom.Is(child, "table") {
			found = append(found, Parts(child, tags...)...)
		}
	}
	return found
}

// IsDataTable is false for a table that only lays out a page.
func IsDataTable(n *html.Node) bool {
	if !dom.Is(n, "table") || slices.Contains([]string{"presentation", "none"}, dom.Attr(n, "role")) {
		return false
	}
	rows := Parts(n, "tr")
	if len(rows) == 0 {
		return false
	}
	if len(Parts(n, "th", "caption")) > 0 {
		return true
	}
	wide := slices.ContainsFunc(rows, func(row *html.Node) bool { return len(Parts(row, "td")) > 1 })
	return wide && len(rows) > 1 && dom.First(n, dom.Tagged("table", "h1", "h2", "h3", "pre")) == nil
}

// ReadTable reads a data table, with a function that gives the text of a cell.
func ReadTable(n *html.Node, s func(*html.Node) string) Table {
	var table Table
	if captions := Parts(n, "caption"); len(captions) > 0 {
		table.Caption = dom.Line(captions[0])
	}
	rows := Parts(n, "tr")
	grid := layOut(rows, s)
	heads := 0
	for heads < len(rows) && isHeaderRow(rows[heads]) {
		heads++
	}
	if heads == len(rows) {
		heads = min(heads, 1)
	}
	for column := range len(grid[0]) * min(heads, 1) {
		var levels []string
		for _, row := range grid[:heads] {
			levels = append(levels, row[column])
		}
		table.Headers = append(table.Headers, text.Squeeze(strings.Join(slices.Compact(levels), " ")))
	}
	table.Rows = slices.DeleteFunc(grid[heads:], func(row []string) bool { return strings.Join(row, "") == "" })
	return table
}

func isHeaderRow(row *html.Node) bool {
	filled := slices.ContainsFunc(Parts(row, "td"), func(cell *html.Node) bool { return dom.Line(cell) != "" })
	return dom.Is(row.Parent, "thead") || !filled && len(Parts(row, "th")) > 0
}

// layOut places the cells in a rectangle, as a browser does.
func layOut(rows []*html.Node, text func(*html.Node) string) [][]string {
	grid := make([][]string, len(rows))
	// above is, for each column, the text of the latest cell and the first row that it does not reach.
	type reach struct {
		text  string
		until int
	}
	var above []reach
	widest := min(maxColumns, max(maxCells/len(rows), 20))
	for y, row := range rows {
		x := 0
		for _, cell := range Parts(row, "td", "th") {
			for x < len(above) && above[x].until > y {
				x++
			}
			placed := reach{text(cell), y + span(cell, "rowspan", len(rows))}
			for end := min(x+span(cell, "colspan", 1), widest); x < end; x++ {
				if x == len(above) {
					above = append(above, placed)
				}
				above[x] = placed
			}
		}
		grid[y] = make([]string, len(above))
		for x, cell := range above {
			if cell.until > y {
				grid[y][x] = cell.text
			}
		}
	}
	for y := range grid {
		grid[y] = append(grid[y], make([]string, len(above)-len(grid[y]))...)
	}
	return grid
}

func span(cell *html.Node, name string, ifZero int) int {
	count, err := strconv.ParseUint(dom.Attr(cell, name), 10, 16)
	switch {
	case err != nil:
		return 1
	case count == 0:
		return ifZero
	default:
		return int(count)
	}
}

// Cells counts the cells of the table's rows.
func (t Table) Cells() (count int) {
	for _, row := range t.Rows {
		count += len(row)
	}
	return count
}

// MarkPower keeps a raised number apart from what it follows, so that 10⁶ does not read as 106.
func MarkPower(sup *html.Node) {
	if raisedNumber().MatchString(dom.Line(sup)) && dom.First(sup, dom.Tagged("a")) == nil {
		sup.InsertBefore(dom.TextNode("^"), sup.FirstChild)
	}
}

var raisedNumber = text.Regexp(`^[-−+]?\d`)
