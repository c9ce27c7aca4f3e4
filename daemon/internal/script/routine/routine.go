// Package routine keeps the user's routines: scripts with parameters, one to a file. It offers them on their
// sites, runs them, and writes new ones from recorded steps.
package routine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/daemon/internal/content/render"
	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
	"github.com/pillion-mcp/pillion/daemon/internal/dispatch"
	"github.com/pillion-mcp/pillion/protocol"
)

// Version is the format of a routine's meta. A file that names none is of this one.
const Version = 1

var (
	validName      = text.Regexp(`^[\pL\pN][\pL\pN_-]{0,59}$`)
	validParameter = text.Regexp(`^[\pL_$][\pL\pN_$-]{0,59}$`)
)

// Routine is one file.
type Routine struct {
	Name        string   `json:"name"`
	Path        string   `json:"path"`
	Description string   `json:"description,omitempty"`
	Sites       []string `json:"sites,omitempty"`
	// Parameters holds a JSON Schema for each.
	Parameters map[string]map[string]any `json:"parameters,omitempty"`
	// Problem says why the routine cannot run.
	Problem string `json:"problem,omitempty"`
	Code    string `json:"-"`
	Hash    string `json:"hash"`
	schema  *dispatch.Schema
}

// NormalName checks a routine's name, which is also its file's.
func NormalName(name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	if !validName().MatchString(name) {
		return "", protocol.Errorf(protocol.CodeBadArgument, "%s cannot name a routine. Use up to 60 letters, digits and hyphens, such as add-entry.", render.Quote(render.Clip(name, 80)))
	}
	return name, nil
}

// setMeta takes in what the file exports as meta.
func (r *Routine) setMeta(raw json.RawMessage) error {
	var meta *struct {
		Version     int
		Description string
		Site        any
		Parameters  map[string]map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	const shape = "write export const meta = { description: '…', site: 'example.com', parameters: { subject: { type: 'string' } } }"
	switch err := decoder.Decode(&meta); {
	case meta != nil && meta.Version > Version:
		return fmt.Errorf("it is of version %d, from a newer Pillion; upgrade Pillion", meta.Version)
	case err != nil:
		return fmt.Errorf("its meta is wrong (%s); %s", strings.TrimPrefix(err.Error(), "json: "), shape)
	case meta == nil:
		return errors.New("it has no meta; " + shape)
	}
	sites, isList := meta.Site.([]any)
	if !isList && meta.Site != nil {
		sites = []any{meta.Site}
	}
	if len(sites) == 0 {
		return errors.New("its meta names no site; " + shape)
	}
	for _, site := range sites {
		host, err := config.NormalHost(fmt.Sprint(site))
		if err != nil {
			return fmt.Errorf("its site is wrong: %w", err)
		}
		r.Sites = append(r.Sites, host)
	}
	r.Description, r.Parameters = render.Clip(render.Line(strings.TrimSpace(meta.Description)), 300), meta.Parameters
	return r.compileSchema()
}

func (r *Routine) compileSchema() error {
	required := []string{}
	properties := map[string]any{}
	for name, schema := range r.Parameters {
		if !validParameter().MatchString(name) {
			return fmt.Errorf("%s cannot name a parameter; use letters and digits", render.Quote(render.Clip(name, 80)))
		}
		if properties[name] = schema; schema["default"] == nil {
			required = append(required, name)
		}
	}
	slices.Sort(required)
	raw, err := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false})
	if err == nil {
		r.schema, err = dispatch.CompileSchema(raw)
	}
	if err != nil {
		return fmt.Errorf("a parameter is no JSON Schema: %s", render.Clip(render.Line(err.Error()), 300))
	}
	return nil
}

// Signature is how a reply names the routine, such as add-entry(subject, date?).
func (r *Routine) Signature() string {
	names := slices.Sorted(maps.Keys(r.Parameters))
	for i, name := range names {
		if r.Parameters[name]["default"] != nil {
			names[i] += "?"
		}
	}
	return r.Name + "(" + strings.Join(names, ", ") + ")"
}

// arguments checks values against the parameters, and adds the defaults. A name may be in any letter case, and a
// value that is not text may come as its JSON, as it does from a shell.
func (r *Routine) arguments(given map[string]any) (json.RawMessage, error) {
	values := map[string]any{}
	for name, schema := range r.Parameters {
		if schema["default"] != nil {
			values[name] = schema["default"]
		}
	}
	for name, value := range given {
		for declared := range r.Parameters {
			if r.Parameters[name] == nil && strings.EqualFold(declared, name) {
				name = declared
			}
		}
		if value != nil {
			values[name] = value
		}
	}
	if err := r.schema.Accept(values); err != nil {
		return nil, protocol.Errorf(protocol.CodeBadArgument, "Bad arguments for %s: %v. Nothing was done. %s", r.Signature(), err, r.Description)
	}
	return json.Marshal(values)
}
