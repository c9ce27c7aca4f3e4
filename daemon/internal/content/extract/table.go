package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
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
func (p *Page) Tables() (tables []Table) {
	root := copyShown(p.shown)
	for _, sup := range all(root, tagged("sup")) {
		markPower(sup)
	}
	for _, n := range all(root, isDataTable) {
		tables = append(tables, readTable(n, cellText))
	}
	return tables
}

// cellText is a cell's words or, if it has none, those of its picture or its field.
func cellText(cell *html.Node) string {
	text := line(cell)
	if picture := first(cell, tagged("img")); text == "" && picture != nil {
		return attr(picture, "alt")
	}
	if field := first(cell, tagged("input")); text == "" && field != nil {
		return squeeze(attr(field, "value"))
	}
	return text
}

// parts returns the elements with the tags that belong to n and not to a table inside it.
func parts(n *html.Node, tags ...string) (found []*html.Node) {
	for child := range n.ChildNodes() {
		if is(child, tags...) {
			found = append(found, child)
		} else if !is(child, "table") {
			found = append(found, parts(child, tags...)...)
		}
	}
	return found
}

func isDataTable(n *html.Node) bool {
	if !is(n, "table") || slices.Contains([]string{"presentation", "none"}, attr(n, "role")) {
		return false
	}
	rows := parts(n, "tr")
	if len(rows) == 0 {
		return false
	}
	if len(parts(n, "th", "caption")) > 0 {
		return true
	}
	wide := slices.ContainsFunc(rows, func(row *html.Node) bool { return len(parts(row, "td")) > 1 })
	return wide && len(rows) > 1 && first(n, tagged("table", "h1", "h2", "h3", "pre")) == nil
}

func readTable(n *html.Node, text func(*html.Node) string) Table {
	var table Table
	if captions := parts(n, "caption"); len(captions) > 0 {
		table.Caption = line(captions[0])
	}
	rows := parts(n, "tr")
	grid := layOut(rows, text)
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
		table.Headers = append(table.Headers, squeeze(strings.Join(slices.Compact(levels), " ")))
	}
	table.Rows = slices.DeleteFunc(grid[heads:], func(row []string) bool { return strings.Join(row, "") == "" })
	return table
}

func isHeaderRow(row *html.Node) bool {
	filled := slices.ContainsFunc(parts(row, "td"), func(cell *html.Node) bool { return line(cell) != "" })
	return is(row.Parent, "thead") || !filled && len(parts(row, "th")) > 0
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
		for _, cell := range parts(row, "td", "th") {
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
	count, err := strconv.ParseUint(attr(cell, name), 10, 16)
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
