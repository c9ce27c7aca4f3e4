package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is JSON that may have comments and trailing commas.
type JSON struct{}

// jsonFile is a parsed file, with the object that holds the entries, if it has one.
type jsonFile struct {
	root       hujson.Value
	top, table *hujson.Object
	// padded is true when a line end was added, without which a last line comment cannot be parsed.
	padded bool
}

func parseJSON(text []byte, table string) (*jsonFile, error) {
	file := &jsonFile{padded: !bytes.HasSuffix(text, []byte("\n"))}
	source := string(text)
	if file.padded {
		source += "\n"
	}
	var err error
	if file.root, err = hujson.Parse([]byte(source)); err != nil {
		// A file of nothing but blanks and comments stands for an empty object.
		blank, blankErr := hujson.Parse([]byte(strings.TrimLeft(source, "\n") + "{}" + lineEnd(text)))
		if blankErr != nil {
			return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
		}
		file.root, file.padded = blank, false
	}
	var ok bool
	if file.top, ok = file.root.Value.(*hujson.Object); !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if at := memberIndex(file.top, table); at >= 0 {
		value := file.top.Members[at].Value.Value
		if file.table, ok = value.(*hujson.Object); !ok && value.Kind() != 'n' {
			return nil, fmt.Errorf("its %q is not an object", table)
		}
	}
	return file, nil
}

// memberIndex finds the last member of that name, which is the one that JSON readers use.
func memberIndex(object *hujson.Object, name string) int {
	if object == nil {
		return -1
	}
	for i, member := range slices.Backward(object.Members) {
		if literal, ok := member.Name.Value.(hujson.Literal); ok && literal.String() == name {
			return i
		}
	}
	return -1
}

func (JSON) get(text []byte, table, name string) (Entry, error) {
	file, err := parseJSON(text, table)
	if err != nil {
		return nil, err
	}
	at := memberIndex(file.table, name)
	if at < 0 {
		return nil, nil
	}
	entry := Entry{}
	if json.Unmarshal(standard(file.table.Members[at].Value), &entry) != nil || entry == nil {
		return nil, fmt.Errorf("its %q entry is not an object", name)
	}
	return entry, nil
}

func standard(value hujson.Value) []byte {
	value = value.Clone()
	value.Minimize()
	return value.Pack()
}

func (JSON) set(text []byte, table, name string, entry Entry) ([]byte, error) {
	file, err := parseJSON(text, table)
	if err != nil {
		return nil, err
	}
	style := styleOf(file.top, lineEnd(text))
	if entry == nil {
		for at := memberIndex(file.table, name); at >= 0; at = memberIndex(file.table, name) {
			removeMember(file.table, at)
		}
	} else if err := style.put(file.top, 1, table, map[string]any{name: entry}); err != nil {
		return nil, err
	}
	edited := file.root.Pack()
	if file.padded {
		edited = edited[:len(edited)-1]
	}
	return edited, nil
}

// jsonStyle is how the file lays out its lines.
type jsonStyle struct{ newline, indent string }

func styleOf(top *hujson.Object, newline string) jsonStyle {
	if len(top.Members) > 0 {
		before := top.Members[0].Name.BeforeExtra
		if at := bytes.LastIndexByte(before, '\n'); at >= 0 && len(bytes.Trim(before[at+1:], " \t")) == 0 {
			return jsonStyle{newline, string(before[at+1:])}
		}
	}
	return jsonStyle{newline, "  "}
}

// put sets a member at the given depth. It descends into objects that exist, to keep their comments.
func (s jsonStyle) put(object *hujson.Object, depth int, name string, value any) error {
	at := memberIndex(object, name)
	if at >= 0 {
		inner, isObject := object.Members[at].Value.Value.(*hujson.Object)
		if fields, ok := value.(map[string]any); ok && isObject {
			return s.putAll(inner, depth+1, fields)
		}
	}
	fresh, err := s.render(depth, value)
	if err != nil {
		return err
	}
	if at < 0 {
		s.appendMember(object, depth, name, fresh.Value)
	} else if old := &object.Members[at].Value; !sameJSON(*old, fresh) {
		old.Value = fresh.Value
	}
	return nil
}

func sameJSON(a, b hujson.Value) bool {
	var left, right any
	return json.Unmarshal(standard(a), &left) == nil && json.Unmarshal(standard(b), &right) == nil && reflect.DeepEqual(left, right)
}

func (s jsonStyle) putAll(object *hujson.Object, depth int, fields map[string]any) error {
	const entryDepth = 3
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := s.put(object, depth, name, fields[name]); err != nil {
			return err
		}
	}
	// Remove unwanted members only inside our own entry. Those at the levels above belong to other programs.
	for at := len(object.Members) - 1; at >= 0 && depth >= entryDepth; at-- {
		if _, wanted := fields[object.Members[at].Name.Value.(hujson.Literal).String()]; !wanted {
			removeMember(object, at)
		}
	}
	return nil
}

func (s jsonStyle) render(depth int, value any) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(s.indent, depth), s.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(s.newline)))
}

func (s jsonStyle) appendMember(object *hujson.Object, depth int, name string, value hujson.ValueTrimmed) {
	// The comments before the closing brace stay after the member that they followed.
	comments := string(bytes.TrimRight(object.AfterExtra, " \t\r\n"))
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: []byte(comments + s.newline + strings.Repeat(s.indent, depth)), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	}
	object.AfterExtra = []byte(s.newline + strings.Repeat(s.indent, depth-1))
	object.Members = append(object.Members, member)
}

func removeMember(object *hujson.Object, at int) {
	gone := object.Members[at]
	object.Members = slices.Delete(object.Members, at, at+1)
	next := &object.AfterExtra
	if at < len(object.Members) {
		next = &object.Members[at].Name.BeforeExtra
	} else if at > 0 {
		// The library writes a trailing comma when the last value has anything after it.
		last := &object.Members[at-1].Value
		gone.Name.BeforeExtra = slices.Concat(last.AfterExtra, gone.Name.BeforeExtra)
		last.AfterExtra = nil
	}
	for _, extra := range []hujson.Extra{gone.Value.AfterExtra, gone.Name.BeforeExtra} {
		if comments := bytes.TrimRight(extra, " \t\r\n"); len(comments) > 0 {
			if bytes.HasPrefix(*next, []byte("\n")) || bytes.HasPrefix(*next, []byte("\r\n")) {
				extra = comments
			}
			*next = slices.Concat(extra, *next)
		}
	}
}
