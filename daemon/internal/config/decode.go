package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
)

// located is a parsed TOML value with its key as the file spells it. mapstructure does not tell a hook
// where it is, so convert wraps each child of a table or a list in one.
type located struct {
	key   keyPath
	value any
}

// decode fills in a struct from parsed TOML. Of several errors, it returns the one whose key sorts first.
func (d *document) decode(values map[string]any, into any) error {
	var first error
	var firstKey keyPath
	report := func(key keyPath, err error) {
		if first == nil || slices.Compare(key, firstKey) < 0 {
			first, firstKey = err, key
		}
	}
	conditions := map[*Condition]keyPath{}
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: into, TagName: "toml", ZeroFields: true,
		DecodeHook: func(from, to reflect.Value) (any, error) {
			at, isValue := from.Interface().(located)
			if !isValue || to.Kind() == reflect.Pointer {
				return from.Interface(), nil // A map's key, or a pointer, whose element comes here next.
			}
			if condition, ok := to.Addr().Interface().(*Condition); ok {
				conditions[condition] = at.key
			}
			converted, err := d.convert(at, to.Type(), report)
			if err != nil {
				report(at.key, d.errorAt(at.key, "%s %v", at.key, err))
				return nil, nil
			}
			return converted, nil
		},
	})
	if err == nil {
		err = decoder.Decode(located{value: values})
	}
	if err := cmp.Or(first, err); err != nil {
		return err
	}
	for condition, key := range conditions {
		if err := condition.Check(); err != nil {
			report(key, d.errorAt(key, "%s: %v", key, err))
		}
	}
	return first
}

// convert makes a value fit its target where only one meaning is possible. Its error is to follow the key's name.
func (d *document) convert(at located, target reflect.Type, report func(keyPath, error)) (any, error) {
	table, isTable := at.value.(map[string]any)
	items, isList := at.value.([]any)
	switch kind := target.Kind(); {
	case kind == reflect.Interface:
		return at.value, nil
	case target == reflect.TypeFor[Duration]():
		return parseDuration(fmt.Sprint(at.value))
	case kind == reflect.Slice && !isList:
		return []located{at}, nil
	case kind == reflect.Slice:
		list := make([]located, len(items))
		for i, item := range items {
			list[i] = located{at.key.with(strconv.Itoa(i)), item}
		}
		return list, nil
	case (kind == reflect.Struct || kind == reflect.Map) && isTable:
		return d.matchKeys(at.key, table, target, report), nil
	case kind == reflect.Struct || kind == reflect.Map:
		return nil, fmt.Errorf("is a table; write [%s] on a line of its own, with its settings below", at.key)
	case isTable || isList:
		return nil, errors.New("takes one value, not a list or a table")
	}
	return parseScalar(strings.TrimSpace(fmt.Sprint(at.value)), target.Kind())
}

// matchKeys respells a table's keys as the target's settings, and reports those that are unknown or repeated.
func (d *document) matchKeys(parent keyPath, table map[string]any, target reflect.Type, report func(keyPath, error)) map[string]located {
	settings, takesOtherTables := settingsOf(target)
	matched := map[string]located{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key, setting := parent.with(name), findSetting(settings, name)
		_, isTable := table[name].(map[string]any)
		switch earlier, repeated := matched[setting]; {
		case setting == "" && (target.Kind() == reflect.Map || isTable && takesOtherTables):
			matched[name] = located{key, table[name]}
		case setting == "":
			report(key, d.errorAt(key, "there is no setting %q; %s", key, d.suggest(name, settings)))
		case repeated:
			report(key, d.errorAt(key, "%q and %q are the same setting; keep only one", earlier.key[len(parent)], name))
		default:
			matched[setting] = located{key, table[name]}
		}
	}
	return matched
}

// parseScalar is used in place of mapstructure's weak typing, which would read "" as 0 and refuse "yes".
func parseScalar(text string, kind reflect.Kind) (any, error) {
	var value any = text
	var err error
	var fix string
	switch kind {
	case reflect.Bool:
		value, err = strconv.ParseBool(map[string]string{"true": "1", "yes": "1", "on": "1", "false": "0", "no": "0", "off": "0"}[strings.ToLower(text)])
		fix = "true or false"
	case reflect.Int:
		value, err = strconv.Atoi(text)
		fix = "a whole number"
	case reflect.Float64:
		value, err = strconv.ParseFloat(text, 64)
		fix = "a number, like 0.8"
	}
	if err != nil {
		return nil, fmt.Errorf("is %.40q; write %s", text, fix)
	}
	return value, nil
}

func parseDuration(written string) (Duration, error) {
	text := strings.ToLower(strings.Join(strings.Fields(written), ""))
	for _, unit := range []string{"seconds", "second", "secs", "sec", "minutes", "minute", "mins", "min", "hours", "hour"} {
		if number, found := strings.CutSuffix(text, unit); found {
			text = number + unit[:1]
			break
		}
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return Duration{}, fmt.Errorf(`is %.40q, which is not a length of time; write it with its unit, like "45s" or "2m"`, written)
	}
	return Duration{parsed}, nil
}
