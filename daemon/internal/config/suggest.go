package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// suggest says what an unknown key was probably meant to be: a setting of another table, or a near spelling.
func (d *document) suggest(name string, fields []field) string {
	name = foldKey(name)
	named := func(f field) bool { return foldKey(f.name) == name }
	top, _ := fieldsOf(d.root)
	if slices.ContainsFunc(top, named) {
		return "move it to the top of the file, above the first [table]"
	}
	for _, table := range top {
		if table.value.Kind() != reflect.Struct {
			continue
		}
		if inner, _ := fieldsOf(table.value); slices.ContainsFunc(inner, named) {
			return fmt.Sprintf("move it under [%s]", table.name)
		}
	}
	var names []string
	nearest, least := "", 3
	for _, known := range fields {
		names = append(names, known.name)
		if distance := editDistance(name, foldKey(known.name)); distance < least {
			nearest, least = known.name, distance
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the settings here are " + strings.Join(names, ", ")
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
