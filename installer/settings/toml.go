package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML is TOML, where an entry is a table of its own.
type TOML struct{}

// splitTOML decodes a file into the entry and everything else.
func splitTOML(text []byte, table, name string) (entry Entry, rest map[string]any, err error) {
	if err := toml.Unmarshal(text, &rest); err != nil {
		where := ""
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			where = fmt.Sprintf("line %d: ", line)
		}
		return nil, nil, fmt.Errorf("it is not valid TOML: %s%s", where, strings.TrimPrefix(err.Error(), "toml: "))
	}
	entries, isTable := rest[table].(map[string]any)
	entry, isEntry := entries[name].(map[string]any)
	if (rest[table] != nil && !isTable) || (entries[name] != nil && !isEntry) {
		return nil, nil, fmt.Errorf("its %s.%s is not a table", table, name)
	}
	if delete(entries, name); len(entries) == 0 {
		delete(rest, table)
	}
	return entry, rest, nil
}

func (TOML) get(text []byte, table, name string) (Entry, error) {
	entry, _, err := splitTOML(text, table, name)
	return entry, err
}

func (TOML) set(text []byte, table, name string, entry Entry) ([]byte, error) {
	_, before, _ := splitTOML(text, table, name)
	edited, newline := withoutTable(text, table, name), lineEnd(text)
	if entry != nil {
		for len(edited) > 0 && !bytes.HasSuffix(edited, []byte(newline+newline)) {
			edited = append(edited, newline...)
		}
		edited = fmt.Appendf(edited, "[%s.%s]%s", table, name, newline)
		for _, pair := range tomlPairs(entry) {
			edited = append(edited, pair+newline...)
		}
	}
	written, after, err := splitTOML(edited, table, name)
	if err != nil || fmt.Sprint(before) != fmt.Sprint(after) || fmt.Sprint(written) != fmt.Sprint(entry) {
		return nil, fmt.Errorf("its %s is written inline; give each server a [%s.NAME] table", table, table)
	}
	return edited, nil
}

// withoutTable drops the statements that define table.name, but not the comments among them.
func withoutTable(text []byte, table, name string) []byte {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var kept []byte
	var header []string
	from, dropping := 0, false
	for parser.NextExpression() {
		statement := parser.Expression()
		path, offset := keyOf(statement)
		switch statement.Kind {
		case unstable.Table, unstable.ArrayTable:
			header = path
		case unstable.KeyValue:
			path = slices.Concat(header, path)
		}
		start := bytes.LastIndexByte(text[:offset], '\n') + 1
		if !dropping {
			kept = append(kept, text[from:start]...)
		}
		from, dropping = start, len(path) >= 2 && path[0] == table && path[1] == name
	}
	if dropping {
		return kept
	}
	return append(kept, text[from:]...)
}

func keyOf(statement *unstable.Node) (path []string, offset uint32) {
	if statement.Kind == unstable.Comment {
		return nil, statement.Raw.Offset
	}
	for keys := statement.Key(); keys.Next(); {
		path, offset = append(path, string(keys.Node().Data)), keys.Node().Raw.Offset
	}
	return path, offset
}

func tomlPairs(table map[string]any) (pairs []string) {
	bare := regexp.MustCompile(`^[\w-]+$`)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		value := tomlValue(table[key])
		if !bare.MatchString(key) {
			key = tomlValue(key)
		}
		pairs = append(pairs, key+" = "+value)
	}
	return pairs
}

func tomlValue(value any) string {
	if table, ok := value.(map[string]any); ok {
		return "{ " + strings.Join(tomlPairs(table), ", ") + " }"
	}
	// JSON spells strings, numbers, truth values and lists of them as TOML does.
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The caller reads the result back.
	return strings.TrimSpace(text.String())
}
