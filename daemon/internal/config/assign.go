package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// assign puts a parsed TOML value into target, converting where only one meaning is possible.
func (d *document) assign(key keyPath, value any, target reflect.Value) error {
	if duration, ok := target.Addr().Interface().(*Duration); ok {
		return d.assignDuration(key, value, duration)
	}
	switch target.Kind() {
	case reflect.Interface:
		target.Set(reflect.ValueOf(value))
		return nil
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.assign(key, value, target.Elem())
	case reflect.Slice:
		return d.assignList(key, value, target)
	case reflect.Struct, reflect.Map:
		table, ok := value.(map[string]any)
		if !ok {
			return d.errorAt(key, "%s is a table; write [%[1]s] on a line of its own, with its settings below", key)
		}
		if target.Kind() == reflect.Struct {
			return d.assignStruct(key, table, target)
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if err := d.assignEntry(key, name, table[name], target); err != nil {
				return err
			}
		}
		return nil
	default:
		return d.assignScalar(key, value, target)
	}
}

func (d *document) assignDuration(key keyPath, value any, target *Duration) error {
	text := strings.ToLower(strings.Join(strings.Fields(fmt.Sprint(value)), ""))
	for _, unit := range []string{"seconds", "second", "secs", "sec", "minutes", "minute", "mins", "min", "hours", "hour"} {
		if number, found := strings.CutSuffix(text, unit); found {
			text = number + unit[:1]
			break
		}
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return d.errorAt(key, `%s is %.40q, which is not a length of time; write it with its unit, like "45s" or "2m"`, key, fmt.Sprint(value))
	}
	target.Duration = parsed
	return nil
}

// assignList takes one value as a list of one.
func (d *document) assignList(key keyPath, value any, target reflect.Value) error {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		itemKey := key
		if ok {
			itemKey = key.with(strconv.Itoa(i))
		}
		if err := d.assign(itemKey, item, target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) assignEntry(key keyPath, name string, value any, target reflect.Value) error {
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	entry := reflect.New(target.Type().Elem()).Elem()
	if err := d.assign(key.with(name), value, entry); err != nil {
		return err
	}
	target.SetMapIndex(reflect.ValueOf(name), entry)
	return nil
}

func (d *document) assignStruct(key keyPath, table map[string]any, target reflect.Value) error {
	fields, others := fieldsOf(target)
	taken := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		var err error
		_, isTable := table[name].(map[string]any)
		index := slices.IndexFunc(fields, func(f field) bool { return foldKey(f.name) == foldKey(name) })
		switch first, twice := taken[foldKey(name)]; {
		case twice:
			err = d.errorAt(key.with(name), "%q and %q are the same setting; keep only one", first, name)
		case index >= 0:
			taken[foldKey(name)] = name
			err = d.assign(key.with(name), table[name], fields[index].value)
		case isTable && others.IsValid():
			err = d.assignEntry(key, name, table[name], others)
		default:
			err = d.errorAt(key.with(name), "there is no setting %q; %s", key.with(name), d.suggest(name, fields))
		}
		if err != nil {
			return err
		}
	}
	if condition, ok := target.Interface().(Condition); ok {
		if err := condition.Check(); err != nil {
			return d.errorAt(key, "%s: %v", key, err)
		}
	}
	return nil
}

func (d *document) assignScalar(key keyPath, value any, target reflect.Value) error {
	switch value.(type) {
	case []any, map[string]any:
		return d.errorAt(key, "%s takes one value, not a list or a table", key)
	}
	text := strings.TrimSpace(fmt.Sprint(value))
	switch {
	case target.Kind() == reflect.String:
		target.SetString(text)
	case target.Kind() == reflect.Bool:
		truth, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]
		if !known {
			return d.errorAt(key, "%s is %.40q; write true or false", key, text)
		}
		target.SetBool(truth)
	case target.CanInt():
		number, err := strconv.ParseInt(text, 10, target.Type().Bits())
		if err != nil {
			return d.errorAt(key, "%s is %.40q; write a whole number", key, text)
		}
		target.SetInt(number)
	case target.CanFloat():
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return d.errorAt(key, "%s is %.40q; write a number, like 0.8", key, text)
		}
		target.SetFloat(number)
	default:
		return d.errorAt(key, "%s cannot be set in a file", key)
	}
	return nil
}

type field struct {
	name  string
	value reflect.Value
}

// fieldsOf lists a struct's settings. The map tagged ",others" takes the tables that have no field.
func fieldsOf(target reflect.Value) (fields []field, others reflect.Value) {
	for _, declared := range reflect.VisibleFields(target.Type()) {
		name, option, _ := strings.Cut(declared.Tag.Get("toml"), ",")
		if !declared.IsExported() || declared.Anonymous || name == "-" {
			continue
		}
		value := target.FieldByIndex(declared.Index)
		switch {
		case option == "others":
			others = value
		case name == "":
			fields = append(fields, field{strings.ToLower(declared.Name), value})
		default:
			fields = append(fields, field{name, value})
		}
	}
	return fields, others
}
