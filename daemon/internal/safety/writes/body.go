package writes

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	maxFields = 2000
	maxDepth  = 8
)

// field is one named value of a query or a body. A nested one is named by its path, as in "user.email".
type field struct {
	name, value string
	// depth is 0 for a field of the query, of a form, or of the outermost JSON object.
	depth int
}

// parseBody lists a body's fields. It goes by what the body is, since pages often send JSON or a form as
// text/plain. Any other text is one field with no name. A body that is cut short gives the fields before the cut.
func parseBody(contentType string, body []byte) []field {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	trimmed := bytes.TrimSpace(body)
	switch {
	case len(trimmed) == 0:
		return nil
	case strings.HasPrefix(mediaType, "multipart/"):
		return parseMultipart(body, parameters["boundary"])
	case strings.HasSuffix(mediaType, "graphql"):
		return []field{{name: "query", value: string(trimmed)}}
	case trimmed[0] == '{' || trimmed[0] == '[':
		return parseJSON(trimmed)
	}
	name, _, hasValue := bytes.Cut(trimmed, []byte("="))
	if mediaType == "application/x-www-form-urlencoded" || hasValue && !bytes.ContainsAny(name, " \t\r\n<") {
		return parseForm(string(trimmed))
	}
	return []field{{value: string(trimmed)}}
}

// parseForm keeps the order of the fields, and a value with a stray % or ; as it is written.
func parseForm(form string) (fields []field) {
	unescape := func(s string) string {
		if plain, err := url.QueryUnescape(s); err == nil {
			return plain
		}
		return s
	}
	for pair := range strings.SplitSeq(form, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" && len(fields) < maxFields {
			fields = append(fields, field{name: unescape(name), value: unescape(value)})
		}
	}
	return fields
}

func parseMultipart(body []byte, boundary string) (fields []field) {
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for len(fields) < maxFields {
		part, err := parts.NextRawPart()
		if err != nil {
			break
		}
		value := part.FileName()
		if value == "" {
			content, _ := io.ReadAll(part)
			value = string(content)
		}
		fields = append(fields, field{name: part.FormName(), value: value})
		// GraphQL's uploads carry their operations as JSON in one part.
		if part.FormName() == "operations" {
			fields = append(fields, parseJSON([]byte(value))...)
		}
	}
	return fields[:min(len(fields), maxFields)]
}

// parseJSON reads token by token, so that a body which is cut short still gives its first fields.
// The items of an array share its name, and so the calls of a batch are all at depth 0.
func parseJSON(body []byte) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var read func(path []string, nesting int) bool
	read = func(path []string, nesting int) bool {
		token, err := decoder.Token()
		if err != nil || len(fields) >= maxFields {
			return false
		}
		opening, isNested := token.(json.Delim)
		if !isNested {
			fields = append(fields, field{strings.Join(path, "."), scalar(token), max(len(path)-1, 0)})
			return true
		}
		for decoder.More() {
			inner := path
			if opening == '{' {
				key, err := decoder.Token()
				if err != nil {
					return false
				}
				inner = append(slices.Clip(path), scalar(key))
			}
			if nesting >= maxDepth && decoder.Decode(new(json.RawMessage)) != nil || nesting < maxDepth && !read(inner, nesting+1) {
				return false
			}
		}
		_, err = decoder.Token()
		return err == nil
	}
	read(nil, 0)
	return fields
}

func scalar(token json.Token) string {
	switch value := token.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}
