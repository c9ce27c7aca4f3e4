package manifest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
)

func (m *Manifest) checkSchema() error {
	if len(m.Configuration.Schema) == 0 {
		return nil
	}
	if _, err := dispatch.CompileSchema(m.Configuration.Schema); err != nil {
		return fmt.Errorf("configuration.schema is not a JSON Schema: %s", SchemaError(err))
	}
	return nil
}

// SchemaError puts the reason why a schema did not compile on one line.
func SchemaError(err error) string {
	text := err.Error()
	if _, places, listed := strings.Cut(text, "\n"); listed {
		text = places
	}
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(text), " "))
}

// Options fills in the schema's defaults, and checks the user's options against it.
func (m *Manifest) Options(given map[string]any) (map[string]any, error) {
	options, err := m.options(given)
	if err != nil {
		return nil, fmt.Errorf("its options are wrong (%w); set them under [plugins.%s.options] in config.toml", err, m.Name)
	}
	return options, nil
}

func (m *Manifest) options(given map[string]any) (map[string]any, error) {
	options := map[string]any{}
	if len(given) > 0 {
		// Through JSON, TOML's integers and dates become what the schema and the plugin expect.
		raw, err := json.Marshal(given)
		if err == nil {
			err = json.Unmarshal(raw, &options)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(m.Configuration.Schema) == 0 {
		return options, nil
	}
	schema, err := dispatch.CompileSchema(m.Configuration.Schema)
	if err != nil {
		return nil, err
	}
	FillDefaults(m.Configuration.Schema, options)
	return options, schema.Validate(options)
}

// FillDefaults gives values the defaults of an object's schema, in nested objects too.
// A key that differs from the schema's only in letter case takes the schema's spelling.
func FillDefaults(schema json.RawMessage, values map[string]any) {
	var object struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(schema, &object) // A schema may be just true or false.
	for name, property := range object.Properties {
		for key, value := range values {
			if _, spelt := values[name]; !spelt && object.Properties[key] == nil && strings.EqualFold(key, name) {
				values[name] = value
				delete(values, key)
			}
		}
		var field struct{ Default any }
		if _ = json.Unmarshal(property, &field); values[name] == nil && field.Default != nil {
			values[name] = field.Default
		}
		if nested, ok := values[name].(map[string]any); ok {
			FillDefaults(property, nested)
		}
	}
}
