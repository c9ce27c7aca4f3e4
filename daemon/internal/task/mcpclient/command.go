package mcpclient

import (
	"errors"
	"strings"
	"unicode"
)

// SplitCommand splits a command line into words. Quotes keep a word together, and nothing is expanded.
// A backslash is plain, as Windows paths need, except before a space or a quote outside quotes.
func SplitCommand(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	begun := false
	for runes := []rune(line + " "); len(runes) > 0; runes = runes[1:] {
		switch r := runes[0]; {
		case quote != 0 && r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			quote, begun = r, true
		case unicode.IsSpace(r):
			if begun {
				words = append(words, word.String())
			}
			word.Reset()
			begun = false
		default:
			if r == '\\' && len(runes) > 2 && strings.ContainsRune(` "'`, runes[1]) {
				runes = runes[1:]
			}
			word.WriteRune(runes[0])
			begun = true
		}
	}
	if quote != 0 || len(words) == 0 {
		return nil, errors.New(`--server needs a command with its quotes closed, like --server "npx @playwright/mcp"`)
	}
	return words, nil
}
