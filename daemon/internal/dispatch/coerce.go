package dispatch

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
)

// clientArgument is added to every tool's schema by Gemini CLI, which then passes it on.
const clientArgument = "wait_for_previous"

// maxExactNumber is where a JSON number starts to lose digits.
const maxExactNumber = 1 << 53

// Accept converts arguments in place from the forms that models send to those that the schema asks for, and
// validates them. A value that the schema takes as it is never changes. The error suggests a name for a misspelt one.
func (s *Schema) Accept(arguments map[string]any) error {
	if propertyOf(s.compiled, clientArgument) == nil {
		delete(arguments, clientArgument)
	}
	if s.compiled.Validate(arguments) == nil {
		return nil
	}
	converted := coerceObject(s.compiled, arguments, 0)
	clear(arguments)
	maps.Copy(arguments, converted)
	err := s.Validate(arguments)
	if err == nil {
		return nil
	}
	if hints := misspellings(s.compiled, arguments); len(hints) > 0 {
		return fmt.Errorf("%w (did you mean %s?)", err, strings.Join(hints[:min(len(hints), 5)], ", and "))
	}
	return err
}

// coerce returns the first reading of a value that the schema takes. If there is none, it returns the one
// whose faults are the most useful to name.
func coerce(schema *jsonschema.Schema, value any, depth int) (result any, ok bool) {
	if schema == nil || schema.Validate(value) == nil {
		return value, true
	}
	result = value
	if depth > MaxArgumentDepth {
		return result, false
	}
	for _, part := range partsOf(schema) {
		for _, kind := range typesOf(part) {
			reading, converts := convert(part, kind, value, depth+1)
			if converts && schema.Validate(reading) == nil {
				return reading, true
			}
			if converts {
				result = reading
			}
		}
	}
	return result, false
}

// partsOf lists a schema with those that it refers to or combines.
func partsOf(schema *jsonschema.Schema) []*jsonschema.Schema {
	parts := []*jsonschema.Schema{schema}
	for i := 0; i < len(parts); i++ {
		for _, inner := range slices.Concat([]*jsonschema.Schema{parts[i].Ref}, parts[i].AllOf, parts[i].AnyOf, parts[i].OneOf) {
			if inner != nil && !slices.Contains(parts, inner) {
				parts = append(parts, inner)
			}
		}
	}
	return parts
}

func typesOf(schema *jsonschema.Schema) []string {
	switch {
	case schema.Enum != nil:
		return []string{"enum"}
	case schema.Types != nil:
		return schema.Types.ToStrings()
	case schema.Properties != nil:
		return []string{"object"}
	}
	return nil
}

func convert(schema *jsonschema.Schema, kind string, value any, depth int) (any, bool) {
	written, isScalar := asText(value)
	word := strings.ToLower(strings.TrimSpace(written))
	switch kind {
	case "string":
		return written, isScalar
	case "boolean":
		truth, err := strconv.ParseBool(word)
		return truth, err == nil
	case "number", "integer":
		var number float64
		err := json.Unmarshal([]byte(word), &number)
		return number, err == nil && word != "null" && math.Abs(number) < maxExactNumber
	case "enum":
		for _, choice := range schema.Enum.Values {
			if name, ok := asText(choice); ok && isScalar && strings.EqualFold(name, word) {
				return choice, true
			}
		}
	case "object":
		if object, ok := decoded[map[string]any](value); ok {
			return coerceObject(schema, object, depth), true
		}
	case "array":
		return coerceList(schema, value, depth)
	}
	return nil, false
}

// asText writes a scalar as a model would have quoted it. It refuses a number that may have lost digits on its way.
func asText(value any) (string, bool) {
	switch typed := value.(type) {
	case string:
		return typed, true
	case bool:
		return strconv.FormatBool(typed), true
	case float64:
		if math.Abs(typed) < maxExactNumber {
			return strconv.FormatFloat(typed, 'f', -1, 64), true
		}
	}
	return "", false
}

// decoded returns a list or an object, which may have come as a string of JSON.
func decoded[Value any](value any) (Value, bool) {
	if written, isString := value.(string); isString && json.Unmarshal([]byte(written), &value) != nil {
		value = nil
	}
	typed, ok := value.(Value)
	return typed, ok
}

// coerceList takes a single item for a list of one, unless it looks like a list in broken JSON.
func coerceList(schema *jsonschema.Schema, value any, depth int) (any, bool) {
	items, isList := decoded[[]any](value)
	if !isList {
		if written, _ := value.(string); isBlank(value) || strings.HasPrefix(strings.TrimSpace(written), "[") {
			return nil, false
		}
		items = []any{value}
	}
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i], _ = coerce(itemsOf(schema), item, depth)
	}
	return converted, true
}

func coerceObject(schema *jsonschema.Schema, object map[string]any, depth int) map[string]any {
	converted := make(map[string]any, len(object))
	for name, value := range object {
		property := propertyOf(schema, name)
		if property == nil && name == clientArgument && schema.AdditionalProperties == false {
			continue
		}
		if property == nil {
			property, _ = schema.AdditionalProperties.(*jsonschema.Schema)
		}
		reading, ok := coerce(property, value, depth)
		if ok || !isBlank(value) || slices.Contains(schema.Required, name) {
			converted[name] = reading
		}
	}
	return converted
}

// isBlank is true for what models send in place of an option that they mean to leave out.
func isBlank(value any) bool {
	switch typed := value.(type) {
	case string:
		return slices.Contains([]string{"", "0", "null"}, strings.TrimSpace(typed))
	case []any:
		return len(typed) == 0
	case map[string]any:
		return len(typed) == 0
	}
	return value == nil || value == 0.0
}

func propertyOf(schema *jsonschema.Schema, name string) *jsonschema.Schema {
	for _, part := range partsOf(schema) {
		if property := part.Properties[name]; property != nil {
			return property
		}
	}
	return nil
}

func itemsOf(schema *jsonschema.Schema) *jsonschema.Schema {
	if items, ok := schema.Items.(*jsonschema.Schema); ok {
		return items
	}
	return schema.Items2020
}

// misspellings pairs each undeclared name in a value with the unused declared one that is nearest to it.
func misspellings(schema *jsonschema.Schema, value any) (hints []string) {
	if schema == nil {
		return nil
	}
	switch typed := value.(type) {
	case []any:
		for _, item := range typed {
			hints = append(hints, misspellings(itemsOf(schema), item)...)
		}
	case map[string]any:
		unused := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool { return typed[name] != nil })
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			if property := propertyOf(schema, name); property != nil {
				hints = append(hints, misspellings(property, typed[name])...)
			} else if meant := meantName(name, unused, schema.Required); meant != "" {
				hints = append(hints, fmt.Sprintf("%q for %.40q", meant, name))
			}
		}
	}
	return slices.Compact(hints)
}

// meantName prefers a near spelling, then a name that contains or is part of the given one, then the one required name that is missing.
func meantName(given string, unused, required []string) string {
	if nearest := config.NearestName(given, unused); nearest != "" {
		return nearest
	}
	for _, name := range unused {
		if a, b := strings.ToLower(given), strings.ToLower(name); min(len(a), len(b)) >= 4 && (strings.Contains(a, b) || strings.Contains(b, a)) {
			return name
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(required), func(name string) bool { return !slices.Contains(unused, name) }); len(missing) == 1 {
		return missing[0]
	}
	return ""
}
