package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// settingsOf lists the keys that a struct takes, and says whether it has a ",remain" map for other tables.
func settingsOf(target reflect.Type) (names []string, takesOtherTables bool) {
	if target.Kind() != reflect.Struct {
		return nil, false
	}
	for field := range target.Fields() {
		if tag := field.Tag.Get("toml"); tag == ",remain" {
			takesOtherTables = true
		} else if tag != "" && tag != "-" {
			names = append(names, tag)
		}
	}
	return names, takesOtherTables
}

// findSetting returns the setting that a key names, ignoring case, _ and -, or else "".
func findSetting(settings []string, key string) string {
	if index := slices.IndexFunc(settings, func(name string) bool { return foldKey(name) == foldKey(key) }); index >= 0 {
		return settings[index]
	}
	return ""
}

// suggest says what an unknown key was probably meant to be: a setting of another table, or a near spelling.
func (d *document) suggest(key string, settings []string) string {
	if top, _ := settingsOf(d.root); findSetting(top, key) != "" {
		return "move it to the top of the file, above the first [table]"
	}
	for table := range d.root.Fields() {
		if inner, _ := settingsOf(table.Type); findSetting(inner, key) != "" {
			return fmt.Sprintf("move it under [%s]", table.Tag.Get("toml"))
		}
	}
	if nearest := NearestName(key, settings); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the settings here are " + strings.Join(settings, ", ")
}

// NearestName returns the name that is at most two edits from the given one, ignoring case, _ and -, or else "".
func NearestName(given string, names []string) string {
	nearest, least := "", 3
	given = foldKey(given)
	for _, name := range names {
		if len(given) > len(name)+least {
			continue
		}
		if distance := editDistance(given, foldKey(name)); distance < min(least, len(name)) {
			nearest, least = name, distance
		}
	}
	return nearest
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
