package leaks

import (
	"reflect"
	"strings"
)

// TextOf returns all the strings within a value, one a line.
func TextOf(value any) string {
	var all strings.Builder
	writeStrings(&all, reflect.ValueOf(value))
	return all.String()
}

func writeStrings(all *strings.Builder, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		all.WriteString(value.String())
		all.WriteByte('\n')
	case reflect.Pointer, reflect.Interface:
		writeStrings(all, value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			writeStrings(all, value.Field(i))
		}
	case reflect.Map:
		for entries := value.MapRange(); entries.Next(); {
			writeStrings(all, entries.Value())
		}
	case reflect.Slice:
		for i := 0; i < value.Len() && value.Type().Elem().Kind() != reflect.Uint8; i++ {
			writeStrings(all, value.Index(i))
		}
	default:
	}
}
