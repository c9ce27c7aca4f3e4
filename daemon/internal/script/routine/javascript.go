package routine

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// A page's text and a user's values become code only through these functions.

// The grammar of the locators that the page script writes.
const (
	stringToken = `"(?:[^"\\]|\\.)*"`
	// countedName is the regular expression for a name such as "Inbox (3)".
	countedName = `/\^(?:[^\\/\[\]()*+?{}|\n]|\\[[:punct:]])*\\s\*\(\\\(\\d\+\\\)\)\?\$/`
	options     = `(?:, \{ (?:exact: true|name: ` + stringToken + `, exact: true|name: ` + countedName + `) \})?`
	finding     = `(?:getBy(?:Role|Label|Text|TestId)|locator)\(` + stringToken + options + `\)`
	narrowing   = `filter\(\{ (?:visible: true|has: ` + finding + `) \}\)|nth\((?:0|[1-9]\d*)\)|contentFrame\(\)`
)

var (
	plainProperty  = text.Regexp(`^[A-Za-z]\w*$`)
	writtenLocator = text.Regexp(`^` + finding + `(?:\.(?:` + finding + `|` + narrowing + `))*$`)
	locatorPart    = text.Regexp(stringToken + `|` + countedName + `|has: `)
)

func isInvisible(r rune) bool { return !unicode.IsPrint(r) && r <= 0xFFFF }

// literal writes a JSON value as JavaScript.
func literal(value any) string {
	var parts []string
	switch typed := value.(type) {
	case string:
		var out strings.Builder
		for _, r := range typed {
			switch {
			case r == '\'' || r == '\\':
				out.WriteString(`\` + string(r))
			case r == '\n':
				out.WriteString(`\n`)
			case isInvisible(r):
				fmt.Fprintf(&out, `\u%04x`, r)
			default:
				out.WriteRune(r)
			}
		}
		return "'" + out.String() + "'"
	case []string:
		for _, item := range typed {
			parts = append(parts, literal(item))
		}
	case []any:
		for _, item := range typed {
			parts = append(parts, literal(item))
		}
	case map[string]any:
		for _, key := range sortedKeys(typed) {
			parts = append(parts, propertyName(key)+": "+literal(typed[key]))
		}
		if len(parts) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	default:
		return jsonText(value)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func jsonText(value any) string {
	raw, _ := json.Marshal(value) // Steps come from JSON.
	return string(raw)
}

func propertyName(key string) string {
	if plainProperty().MatchString(key) {
		return key
	}
	return literal(key)
}

// regExpLiteral writes a pattern in the syntax that Go and JavaScript share.
func regExpLiteral(pattern string) string {
	var out strings.Builder
	isEscaped := false
	for _, r := range pattern {
		switch {
		case r == '/' && !isEscaped:
			out.WriteString(`\/`)
		case isInvisible(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		isEscaped = r == '\\' && !isEscaped
	}
	return "/" + out.String() + "/"
}

// rewriteLocator turns a recorded locator into code, with each string as code gives it, and the locators inside it on page.
// A record is a file that anybody may have written, so anything outside the grammar is passed on as text.
func rewriteLocator(written, page string, code func(text string) string) string {
	if !writtenLocator().MatchString(written) {
		return "locator(" + literal(written) + ")"
	}
	return locatorPart().ReplaceAllStringFunc(written, func(part string) string {
		switch part[0] {
		case '"':
			_ = json.Unmarshal([]byte(part), &part) // A bad escape leaves the text as it was written.
			return code(part)
		case '/':
			return regExpLiteral(part[1 : len(part)-1])
		}
		return part + page + "."
	})
}
