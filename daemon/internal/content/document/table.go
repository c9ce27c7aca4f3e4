package document

import (
	"encoding/csv"
	"slices"
	"strings"
)

// csvTable writes CSV as a table. Text that cannot be parsed stays as it is, so that nothing is lost.
func csvTable(text string) string {
	separators := ",;\t|"
	// Excel lets a first line name the separator.
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == len("sep=,") && strings.EqualFold(first[:4], "sep=") {
		separators, text = first[4:], rest
	}
	var best [][]string
	for _, separator := range separators {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord = separator, -1
		if rows, err := reader.ReadAll(); err == nil && fit(rows) > fit(best) {
			best = rows
		}
	}
	if best == nil {
		return text
	}
	return markdownTable(best)
}

// fit is how well a separator splits a file: the number of rows that have the commonest width, and then that width.
// A decimal comma splits the rows of figures but not the heading, and so loses.
func fit(rows [][]string) (best float64) {
	counts := map[int]int{}
	for _, row := range rows {
		if width := len(row); width > 1 {
			counts[width]++
			best = max(best, float64(counts[width])+1-1/float64(width))
		}
	}
	return best
}

var inCell = strings.NewReplacer(`\`, `\\`, "|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")

// markdownTable takes the first row for the head, and makes it as wide as the widest.
func markdownTable(rows [][]string) string {
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	var table strings.Builder
	for i, row := range rows {
		if i == 0 {
			row = slices.Concat(row, make([]string, width-len(row)))
		}
		table.WriteString("|")
		for _, cell := range row {
			table.WriteString(" " + inCell.Replace(strings.TrimSpace(cell)) + " |")
		}
		if table.WriteString("\n"); i == 0 {
			table.WriteString("|" + strings.Repeat(" --- |", width) + "\n")
		}
	}
	return strings.TrimSuffix(table.String(), "\n")
}
