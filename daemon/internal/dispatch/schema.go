package dispatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pillion-mcp/pillion/protocol"
)

// Limits on a call's arguments.
const (
	MaxArgumentBytes = 1 << 20
	MaxArgumentDepth = 32
)

// Schema is a compiled JSON Schema whose errors read as sentences.
type Schema struct{ compiled *jsonschema.Schema }

// CompileSchema compiles a JSON Schema. References to files and URLs are refused.
func CompileSchema(raw json.RawMessage) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	const name = "pillion:schema"
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil, err
	}
	return &Schema{compiled}, nil
}

// Validate checks a value as encoding/json decodes it, and names each place that is wrong.
func (s *Schema) Validate(value any) error {
	err := s.compiled.Validate(value)
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	faults := leafFaults(invalid, message.NewPrinter(language.English))
	return errors.New(strings.Join(faults[:min(len(faults), 5)], "; "))
}

func leafFaults(invalid *jsonschema.ValidationError, printer *message.Printer) (faults []string) {
	for _, cause := range invalid.Causes {
		faults = append(faults, leafFaults(cause, printer)...)
	}
	if len(faults) > 0 {
		return faults
	}
	fault := invalid.ErrorKind.LocalizedString(printer)
	if len(invalid.InstanceLocation) > 0 {
		fault = strings.Join(invalid.InstanceLocation, ".") + ": " + fault
	}
	return []string{fmt.Sprintf("%.200s", strings.Join(strings.Fields(fault), " "))}
}

// schemaCache compiles a tool's schema when it is first called, and again when it changes.
type schemaCache struct{ byTool sync.Map }

type cachedSchema struct {
	raw json.RawMessage
	*Schema
}

func (c *schemaCache) of(t Tool) (*Schema, error) {
	if entry, ok := c.byTool.Load(t.Name); ok && bytes.Equal(entry.(cachedSchema).raw, t.InputSchema) {
		return entry.(cachedSchema).Schema, nil
	}
	schema, err := CompileSchema(t.InputSchema)
	if err == nil {
		c.byTool.Store(t.Name, cachedSchema{t.InputSchema, schema})
	}
	return schema, err
}

// arguments returns a validated copy in plain JSON types, with aliases renamed, nulls dropped and values converted.
func (c *schemaCache) arguments(t Tool, given map[string]any) (map[string]any, error) {
	bad := func(format string, args ...any) (map[string]any, error) {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "Bad arguments for %s: %s", t.Name, fmt.Sprintf(format, args...))
	}
	raw, err := json.Marshal(given)
	if len(raw) > MaxArgumentBytes {
		return bad("they are over the limit of 1 MiB. Send less at a time.")
	}
	var arguments map[string]any
	if err := errors.Join(err, json.Unmarshal(raw, &arguments)); err != nil {
		return bad("%v.", err)
	}
	if arguments == nil {
		arguments = map[string]any{}
	}
	for name, value := range arguments {
		if value == nil && t.NullMeans != "" {
			arguments[name] = t.NullMeans
		} else if value == nil {
			delete(arguments, name)
		}
	}
	for alias, name := range t.Aliases {
		if value, used := arguments[alias]; used && name != "" && (arguments[name] == nil || arguments[name] == "") {
			arguments[name] = value
		}
		delete(arguments, alias)
	}
	schema, err := c.of(t)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInternal, "The input schema of %s is broken: %v", t.Name, err)
	}
	if depthOf(arguments) <= MaxArgumentDepth {
		err = schema.Accept(arguments)
	}
	// Accept decodes strings of JSON, which may nest further.
	if depthOf(arguments) > MaxArgumentDepth {
		return bad("they nest past the limit of %d levels. Flatten them.", MaxArgumentDepth)
	}
	if err != nil {
		return bad("%v. It takes: %s.", err, strings.Join(slices.Sorted(maps.Keys(schema.compiled.Properties)), ", "))
	}
	return arguments, nil
}

func depthOf(value any) (depth int) {
	switch typed := value.(type) {
	case map[string]any:
		for _, item := range typed {
			depth = max(depth, depthOf(item))
		}
	case []any:
		for _, item := range typed {
			depth = max(depth, depthOf(item))
		}
	default:
		return 0
	}
	return depth + 1
}
