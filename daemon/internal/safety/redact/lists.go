package redact

import (
	"strings"

	"github.com/pillion-mcp/pillion/daemon/internal/content/text"
)

// jsonToken is a string, which may be cut short, with the colon that makes it a name; a number; or a bracket.
var jsonToken = text.Regexp(`"((?:[^"\\\n]|\\.)*)"?(\s*:)?|\d+|[\[\]{}]`)

// jsonContainer finds the name of a list or an object.
var jsonContainer = text.Regexp(`"([^"\\]{1,80})"\s*:\s*[\[{]`)

// maskNested hides the credentials within JSON lists and objects that are named for them, such as "recovery_codes".
func maskNested(body string) string {
	var out strings.Builder
	for {
		at := jsonContainer().FindStringSubmatchIndex(body)
		if at == nil {
			return out.String() + body
		}
		name := body[at[2]:at[3]]
		out.WriteString(body[:at[1]-1])
		body = body[at[1]-1:]
		if isListed(name, "0123456789abcdef") {
			body = maskContainer(&out, name, body)
		}
	}
}

// maskContainer writes the list or object that body starts with, and returns the rest of body.
func maskContainer(out *strings.Builder, container, body string) string {
	var open []byte
	var property string
	for {
		at := jsonToken().FindStringSubmatchIndex(body)
		if at == nil {
			return body
		}
		token := body[at[0]:at[1]]
		switch first := token[0]; {
		case first == '[' || first == '{':
			open = append(open, first)
		case first == ']' || first == '}':
			open = open[:len(open)-1]
		case at[4] >= 0:
			property = body[at[2]:at[3]]
		case isNestedCredential(container, property, strings.Trim(token, `"`), open):
			token = `"` + hidden + `"`
		}
		out.WriteString(body[:at[0]] + token)
		if body = body[at[1]:]; len(open) == 0 {
			return body
		}
	}
}

// isNestedCredential takes every item of the named list itself. Deeper down, ids, names and dates stand beside the credentials.
func isNestedCredential(container, property, value string, open []byte) bool {
	isItem := !strings.Contains(string(open), "{")
	switch words := text.NameWords(property); {
	case isItem, valueWords.Matches(words...):
		return isListed(container, value)
	default:
		return isListed(property, value) && open[len(open)-1] == '['
	}
}

// valueWords name the property that holds the credential itself, in an object that describes one.
var valueWords = text.NewList("value, code, key, access, refresh")

// isListed is isCredential for a name that may be a plural. Short "tokens" are a language model's.
func isListed(name, value string) bool {
	singular, isPlural := strings.CutSuffix(strings.ToLower(name), "s")
	if isPlural && (len(value) >= 8 || !strings.HasSuffix(singular, "token")) && isCredential(name[:len(name)-1], value) {
		return true
	}
	return isCredential(name, value)
}
